import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { countMiss, type MissCause } from './metrics.ts';
import { type FileState, isUnchanged, stateOf } from './open-part.ts';
import { isSound, TEMPORARY_SUFFIX } from './part-file.ts';

/** A file that a request was given this recently may be about to be opened, so it is not removed to make room. */
const IN_USE_MS = 60_000;
const REMEMBERED_LOSSES = 100_000;
const FILES_PER_TURN = 200;

interface CachedFile {
  readonly size: number;
  usedAt: number;
  /** As it was when this process wrote or checked it. Undefined if it has done neither. */
  readonly state?: FileState | undefined;
}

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

  /** The path of a sound copy, if there is one. A file that this process did not write is read whole once, to tell. */
  async find(name: string): Promise<string | undefined> {
    const path = join(this.#folder, name);
    const known = this.#files.get(name);
    if (known?.state && isUnchanged(path, known.state)) {
      known.usedAt = Date.now();
      return path;
    }
    const state = stateOf(path);
    if (state && (await isSound(path))) return this.#note(name);
    // Another process may have removed or replaced it meanwhile.
    if (state && isUnchanged(path, state)) await this.discard(name);
    else this.#files.delete(name);
    return undefined;
  }

  /** The path of a copy that may be damaged or gone, for a reader that checks what it reads. */
  unchecked(name: string): string | undefined {
    this.touch(name);
    return this.has(name) ? join(this.#folder, name) : undefined;
  }

  /** Removes a damaged file. It counts as a miss now, since not every one is fetched again by a request. */
  discard(name: string): Promise<void> {
    countMiss(name, 'damaged');
    return this.#lose(name, 'damaged');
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
  async put(name: string, bytes: number, write: (path: string) => Promise<void>): Promise<string> {
    try {
      const refusal = this.refusal(bytes);
      if (refusal) throw refusal;
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await write(join(this.#folder, name));
      return this.#note(name);
    } catch (error) {
      this.#lost.set(name, 'unwritable');
      throw error;
    }
  }

  #note(name: string): string {
    const path = join(this.#folder, name);
    const stats = stateOf(path);
    const state = stats && { ino: stats.ino, size: stats.size, mtimeMs: stats.mtimeMs };
    this.#files.set(name, { size: state?.size ?? 0, usedAt: Date.now(), state });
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
      // A volume that is mounted here has a folder of its own, `lost+found`.
      if (stats?.isFile()) this.#files.set(name, { size: stats.size, usedAt: stats.ctimeMs });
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

  #lose(name: string, cause: MissCause): Promise<void> {
    this.#lost.set(name, cause);
    return this.remove([name]);
  }

  get bytes(): number {
    let bytes = 0;
    for (const { size } of this.#files.values()) bytes += size;
    return bytes;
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
      await this.#lose(name, 'evicted');
      removed.push(name);
      excess -= file.size;
      isFull = lacksRoom();
    }
    return removed;
  }
}
