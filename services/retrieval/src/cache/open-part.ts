// Reads a cached part in place. The system loads the pages that are touched, and shares them between threads.
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import type Koffi from 'koffi';
import { LRUCache } from 'lru-cache';
import { LARGE_BYTES, TRAILER_BYTES } from './part-file.ts';

/** How long a thread keeps a part whose file has been removed. */
const FORGET_MS = 5000;
/** The parts that one thread keeps open. Each is a mapping, or a copy of a small file. */
const MOST_OPEN = 8192;
/** A query reads a few words here and there of these, so reading ahead would only push other pages out of memory. */
const READ_AT_RANDOM = /\.(?:words|merged|ngrams)$/;

/** The same on Linux and macOS. The mapping is private, so a stray write cannot reach the file. */
const PROT_READ_WRITE = 3;
const MAP_PRIVATE = 2;
const MAP_FAILED = 2n ** 64n - 1n;
const MADV_RANDOM = 1;
const MADV_WILLNEED = 3;
/** Advice starts at a page, which on Apple's processors is this large. Linux may ignore advice beyond the second size. */
const ADVICE = { alignment: 16 * 1024, mostBytes: 128 * 1024 };

export type FileState = Pick<Stats, 'ino' | 'size' | 'mtimeMs'>;

export interface OpenPart {
  /** Aligned for any typed array. */
  readonly bytes: Uint8Array;
  /** Undefined if the bytes are in the process's own memory. */
  readonly mapped?: FileState & { readonly path: string };
}

type MapFile = (descriptor: number, size: number, atRandom: boolean) => ArrayBuffer | undefined;

const advisers = new WeakMap<ArrayBufferLike, (offset: number, length: number) => void>();

function loadMmap(): MapFile {
  if (process.platform === 'win32') return () => undefined;
  const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
  const libc = koffi.load(null);
  const mmap = libc.func('void *mmap(void *address, size_t size, int protection, int flags, int fd, int64_t offset)');
  const madvise = libc.func('int madvise(void *address, size_t size, int advice)');
  const munmap = libc.func('int munmap(void *address, size_t size)');
  // Every view holds its buffer, so nothing can read a mapping once the buffer has been collected.
  const mappings = new FinalizationRegistry<[bigint, number]>(([address, size]) => munmap(address, size));
  return (descriptor, size, atRandom) => {
    const address: bigint = mmap(null, size, PROT_READ_WRITE, MAP_PRIVATE, descriptor, 0);
    if (address === MAP_FAILED) return undefined;
    if (atRandom) madvise(address, size, MADV_RANDOM);
    const buffer = koffi.view(address, size);
    mappings.register(buffer, [address, size]);
    advisers.set(buffer, (offset, length) => madvise(address + BigInt(offset), length, MADV_WILLNEED));
    return buffer;
  };
}

let mapFile: MapFile | undefined;

/** A reader of the `whole` part gets a copy, which one read fills. */
export function openPart(path: string, { whole = false } = {}): OpenPart {
  const descriptor = openSync(path, 'r');
  try {
    const { ino, size, mtimeMs } = fstatSync(descriptor);
    mapFile ??= loadMmap();
    const mapping = whole || size < LARGE_BYTES ? undefined : mapFile(descriptor, size, READ_AT_RANDOM.test(path));
    const bytes = new Uint8Array(mapping ?? new Uint8Array(readFileSync(descriptor)).buffer, 0, size - TRAILER_BYTES);
    return { bytes, mapped: mapping && { path, ino, size, mtimeMs } };
  } finally {
    closeSync(descriptor);
  }
}

/** Has the system start to load this stretch of a mapped part. */
export function readAhead({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
  const [advise, end] = [advisers.get(buffer), byteOffset + byteLength];
  for (let at = byteOffset - (byteOffset % ADVICE.alignment); advise && at < end; at += ADVICE.mostBytes)
    advise(at, Math.min(ADVICE.mostBytes, end - at));
}

export function stateOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isUnchanged(path: string, { ino, size, mtimeMs }: FileState): boolean {
  const now = stateOf(path);
  return now?.ino === ino && now.size === size && now.mtimeMs === mtimeMs;
}

/** Each request asks this first, since reading the mapping of a file that was cut short ends the process. */
export function isReadable({ mapped }: OpenPart): boolean {
  return !mapped || isUnchanged(mapped.path, mapped);
}

const opened = new LRUCache<string, OpenPart>({ max: MOST_OPEN });
/** A task reads one part many times running, and checks it once. */
let latest: { path: string; bytes: Uint8Array } | undefined;

/** For a worker thread, given a path from the caches. It gives the same object until the file is changed or removed. */
export function readPart(path: string): Uint8Array {
  if (latest?.path === path) return latest.bytes;
  const known = opened.get(path);
  const part = known && isReadable(known) ? known : openPart(path);
  if (opened.size === 0) setTimeout(forgetRemoved, FORGET_MS).unref();
  opened.set(path, part);
  if (!latest) queueMicrotask(() => (latest = undefined));
  latest = { path, bytes: part.bytes };
  return part.bytes;
}

function forgetRemoved(): void {
  for (const folder of new Set([...opened.keys()].map(dirname))) {
    const present = new Set(namesIn(folder));
    for (const path of [...opened.keys()])
      if (dirname(path) === folder && !present.has(basename(path))) opened.delete(path);
  }
  if (opened.size > 0) setTimeout(forgetRemoved, FORGET_MS).unref();
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
