import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type FileState, isUnchanged, stateOf } from './open-part.ts';
import { checkPartFile, type PartFile, TEMPORARY_SUFFIX } from './part-file.ts';

/** A file that a request was given this recently may be about to be opened, so it is not removed to make room. */
const IN_USE_MS = 60_000;
const REMEMBERED_LOSSES = 100_000;
const FILES_PER_TURN = 200;

interface CachedFile extends PartFile {
  usedAt: number;
  /** As it was when this process wrote or checked it. Undefined if it has done neither. */
  readonly state?: FileState | undefined;
}

/** Why the cache lacks a part: it never had it, removed it to make room, found it damaged, or could not write it. */
export type MissCause = 'new' | 'evicted' | 'damaged' | 'unwritable';

/** Copies of segments' parts, in files named `<segment id>.<part>`. Several processes may share the folder. */
export class DiskCache {
  readonly maxBytes: number;
  readonly refusal: (bytes: number) => Error | undefined;
  readonly #folder: string;
  readonly #files = new Map<string, CachedFile>();
  readonly #lost = new LRUCache<string, MissCause>({ maxSize: REMEMBERED_LOSSES, sizeCalculation: () => 1 });

  /** `refusal` gives an error if writing that much would eat into the disk's reserve. */
  constructor(folder: string, maxBytes: number, refusal: (bytes: number) => Error | undefined) {
    this.refusal = refusal;
    this.#folder = folder;
    this.maxBytes = maxBytes;
  }

  /** The path of a sound copy, if there is one. */
  async find(name: string): Promise<string | undefined> {
    const path = join(this.#folder, name);
    const known = this.#files.get(name);
    if (known?.state && isUnchanged(path, known.state)) {
      known.usedAt = Date.now();
      return path;
    }
    if (stateOf(path) === undefined) {
      this.#files.delete(name);
      return undefined;
    }
    const file = await checkPartFile(path);
    if (file) return this.#note(name, file);
    await this.#lose([name], 'damaged');
    return undefined;
  }

  /** Whether the folder had it when last looked at. */
  has(name: string): boolean {
    return this.#files.has(name);
  }

  whyMissing(name: string): MissCause {
    return this.#lost.get(name) ?? 'new';
  }

  /** Notes a use of a copy that is already open. */
  touch(name: string): void {
    const file = this.#files.get(name);
    if (file) file.usedAt = Date.now();
  }

  /** `write` makes the file with `writePartFile`, on any thread. */
  async put(name: string, bytes: number, write: (path: string) => Promise<PartFile>): Promise<string> {
    try {
      const refusal = this.refusal(bytes);
      if (refusal) throw refusal;
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      return this.#note(name, await write(join(this.#folder, name)));
    } catch (error) {
      this.#lost.set(name, 'unwritable');
      throw error;
    }
  }

  #note(name: string, file: PartFile): string {
    const path = join(this.#folder, name);
    const stats = stateOf(path);
    const state = stats && { ino: stats.ino, size: stats.size, mtimeMs: stats.mtimeMs };
    this.#files.set(name, { ...file, usedAt: Date.now(), state });
    this.#lost.delete(name);
    return path;
  }

  /** The names in the folder, which include those left by an earlier run or by another process. */
  async list(): Promise<string[]> {
    const started = Date.now();
    const names = new Set(await readdir(this.#folder).catch(() => []));
    for (const [name, { usedAt }] of this.#files) if (usedAt < started && !names.has(name)) this.#files.delete(name);
    for (const name of names) {
      if (this.#files.has(name)) continue;
      const stats = stateOf(join(this.#folder, name));
      if (stats) this.#files.set(name, { size: stats.size, usedAt: stats.ctimeMs, verified: false });
      if (this.#files.size % FILES_PER_TURN === 0) await nextTurn();
    }
    return [...this.#files.keys()];
  }

  async remove(names: readonly string[]): Promise<void> {
    for (const name of names) {
      this.#files.delete(name);
      await rm(join(this.#folder, name), { force: true });
    }
  }

  #lose(names: readonly string[], cause: MissCause): Promise<void> {
    for (const name of names) this.#lost.set(name, cause);
    return this.remove(names);
  }

  get bytes(): number {
    let bytes = 0;
    for (const { size } of this.#files.values()) bytes += size;
    return bytes;
  }

  /** Verifies about this many bytes of the files that are in use on trust. Removes the damaged, and returns their names. */
  async verify(bytes: number): Promise<string[]> {
    const damaged: string[] = [];
    let left = bytes;
    for (const [name, file] of this.#files) {
      if (left <= 0) break;
      if (file.verified || !file.state) continue;
      left -= file.size;
      const isSound = await checkPartFile(join(this.#folder, name), true);
      if (this.#files.get(name) !== file) continue;
      if (isSound) this.#files.set(name, { ...file, verified: true });
      else damaged.push(name);
    }
    await this.#lose(damaged, 'damaged');
    return damaged;
  }

  /**
   * Removes what a crash left half written, then the least recently used until the rest fit and the disk has its reserve.
   * Returns their names.
   */
  async trim(now = Date.now()): Promise<string[]> {
    let excess = this.bytes - this.maxBytes;
    const lacksRoom = (): boolean => excess > 0 || this.refusal(0) !== undefined;
    let isFull = lacksRoom();
    const isIdle = ({ usedAt }: CachedFile): boolean => usedAt < now - IN_USE_MS;
    const idle = [...this.#files].filter(([name, file]) => isIdle(file) && (isFull || name.endsWith(TEMPORARY_SUFFIX)));
    const removed: string[] = [];
    for (const [name, file] of idle.sort(([, a], [, b]) => a.usedAt - b.usedAt)) {
      // A request may have taken it while the last one was being removed.
      if (!isIdle(this.#files.get(name) ?? file) || !(isFull || name.endsWith(TEMPORARY_SUFFIX))) continue;
      await this.#lose([name], 'evicted');
      removed.push(name);
      excess -= file.size;
      isFull = lacksRoom();
    }
    return removed;
  }
}
