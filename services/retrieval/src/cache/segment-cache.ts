import { hasCode, KeystoneError } from '@keystone/contracts';
import { openSegment, type Segment, type SegmentEntry } from '@keystone/search';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Context } from '../context.ts';
import { BatchCache } from './batch-cache.ts';
import { DERIVED_PARTS, parseEntries } from './derived-parts.ts';
import type { DiskCache } from './disk-cache.ts';
import { MERGED_SUFFIX } from './merged-part.ts';
import { Merges } from './merges.ts';
import { countMiss, diskBytes, diskLimit } from './metrics.ts';
import { isReadable, type OpenPart, openPart } from './open-part.ts';
import { LARGE_BYTES, writePartFile } from './part-file.ts';
import { readText, type StoredText } from './text-part.ts';

/** Each is held whole in memory while it is fetched. */
const PARTS_AT_ONCE = 8;
/** What an open part costs beside its bytes. */
const ENTRY_BYTES = 1024;
/** To try the disk again, a part must be read from the database again, which is too much for every request. */
const UNWRITTEN = { max: 10_000, ttl: 10_000 };

interface DecodedPart extends OpenPart {
  /** What `bytes` decode to, for the parts that are read on this thread. */
  words?: Segment;
  files?: SegmentEntry[];
}

/** A part on disk, or in memory if the disk would not take it. */
type Fetched = { path: string } | { bytes: Uint8Array; error: unknown } | undefined;

function pathOf(fetched: Fetched): string | undefined {
  if (fetched && 'error' in fetched) throw fetched.error;
  return fetched?.path;
}

/** A request may fetch parts for seconds before it opens the first, whose file can go meanwhile. */
function openFetched(path: string, name: string): OpenPart {
  try {
    return openPart(path, { whole: name === 'files' });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT' ? new KeystoneError('context.index.changed') : error;
  }
}

const segmentOf = (key: string): string => key.slice(0, key.indexOf('.'));

/**
 * Segments' parts, from memory, the disk cache or the database. A part never changes, so a copy is right for as long as
 * a request's scope lists its segment. Results are in the order of `ids`, with undefined where the segment lacks the
 * part or was deleted a moment ago.
 */
export class SegmentCache {
  readonly merges: Merges;
  readonly #context: Pick<Context, 'db' | 'log'>;
  readonly #disk: DiskCache;
  readonly #open: BatchCache<DecodedPart>;
  readonly #fetching = new Map<string, Promise<Fetched>>();
  readonly #unwritten = new LRUCache<string, { error: unknown }>(UNWRITTEN);

  constructor(context: Pick<Context, 'db' | 'log'>, disk: DiskCache, maxBytes: number) {
    this.#context = context;
    this.#disk = disk;
    this.merges = new Merges(disk);
    diskLimit.set(disk.maxBytes);
    this.#open = new BatchCache(
      maxBytes,
      ({ bytes, mapped, files }) =>
        (mapped ? LARGE_BYTES : bytes.length) + (files ? bytes.length * 2 : 0) + ENTRY_BYTES,
    );
  }

  /** The word indexes. */
  async get(ids: readonly string[]): Promise<(Segment | undefined)[]> {
    return (await this.#opened(ids, 'words')).map((part) => part?.words);
  }

  /** Every file of each segment by its number, skipped files included. */
  async files(ids: readonly string[]): Promise<(readonly SegmentEntry[] | undefined)[]> {
    return (await this.#opened(ids, 'files')).map((part) => part?.files);
  }

  async part(ids: readonly string[], name: string): Promise<(Uint8Array | undefined)[]> {
    return (await this.#opened(ids, name)).map((part) => part?.bytes);
  }

  /** Files that a worker thread can open with `readPart`, for the next minute. Rejects if the disk will not take one. */
  async paths(ids: readonly string[], name: string): Promise<(string | undefined)[]> {
    for (const key of ids.map((id) => `${id}.${name}`)) {
      const unwritten = this.#unwritten.get(key);
      if (unwritten && !this.#disk.has(key)) throw unwritten.error;
    }
    return (await this.#fetchAll(ids, name)).map(pathOf);
  }

  /** As `paths`, when no request is waiting. */
  async preload(id: string, name: string): Promise<string | undefined> {
    return pathOf(await this.#fetchOnce(id, name, false));
  }

  /** The text of one file of a segment, if the disk cache already has a sound copy. */
  async cachedText(id: string, file: number): Promise<StoredText | undefined> {
    const path = this.#disk.unchecked(`${id}.text`);
    if (!path) return undefined;
    try {
      const text = readText(path, file);
      if (!text) await this.#disk.discard(`${id}.text`);
      return text;
    } catch {
      // The file went a moment ago.
      return undefined;
    }
  }

  #opened(ids: readonly string[], name: string): Promise<(DecodedPart | undefined)[]> {
    const keys = ids.map((id) => `${id}.${name}`);
    for (const key of keys) {
      this.#disk.touch(key);
      const part = this.#open.peek(key);
      if (part && !isReadable(part)) this.#open.evict([key]);
    }
    return this.#open.get(keys, String, async (missing) => {
      const opened = new Map<string, DecodedPart>();
      for (const [index, fetched] of (await this.#fetchAll(missing.map(segmentOf), name)).entries()) {
        if (!fetched) continue;
        const part = 'path' in fetched ? openFetched(fetched.path, name) : { bytes: fetched.bytes };
        opened.set(missing[index] as string, {
          ...part,
          words: name === 'words' ? openSegment(part.bytes, { verified: true }) : undefined,
          files: name === 'files' ? parseEntries(part.bytes) : undefined,
        });
      }
      return opened;
    });
  }

  async #fetchAll(ids: readonly string[], name: string): Promise<Fetched[]> {
    const fetched: Fetched[] = [];
    for (let start = 0; start < ids.length; start += PARTS_AT_ONCE) {
      const some = ids.slice(start, start + PARTS_AT_ONCE).map((id) => this.#fetchOnce(id, name, true));
      fetched.push(...(await Promise.all(some)));
    }
    return fetched;
  }

  #fetchOnce(id: string, name: string, isAwaited: boolean): Promise<Fetched> {
    const key = `${id}.${name}`;
    const fetching =
      this.#fetching.get(key) ?? this.#fetch(id, name, isAwaited).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    return fetching;
  }

  async #fetch(id: string, name: string, isAwaited: boolean): Promise<Fetched> {
    const key = `${id}.${name}`;
    const path = await this.#disk.find(key);
    if (path) return { path };
    const stored = await this.#read(id, name);
    if (!stored) return undefined;
    // This throws for a damaged index, which is not checked again once it is cached.
    if (name === 'words') openSegment(stored);
    const cause = this.#disk.whyMissing(key);
    if (isAwaited && cause !== 'damaged') countMiss(key, cause);
    try {
      return { path: await this.#disk.put(key, stored.length, (path) => writePartFile(path, stored)) };
    } catch (error) {
      this.#unwritten.set(key, { error });
      // A full disk is logged once, where it is found.
      if (!hasCode(error, 'storage.full'))
        this.#context.log.warn({ err: error }, 'the disk cache could not be written');
      // The copy is aligned for typed arrays, as a file's bytes are.
      return { bytes: new Uint8Array(stored), error };
    }
  }

  async #read(id: string, name: string): Promise<Uint8Array | undefined> {
    const { db } = this.#context;
    const derive = DERIVED_PARTS[name];
    if (derive) return derive(db, id);
    const query =
      name === 'words'
        ? db.selectFrom('segments').select('data').where('id', '=', id)
        : db.selectFrom('segment_parts').select('data').where('segment_id', '=', id).where('name', '=', name);
    return (await query.executeTakeFirst())?.data;
  }

  /** Drops the parts of deleted segments, and keeps the disk cache within its size. Returns how many left memory. */
  async evictRetired(): Promise<number> {
    const [disk, { merges }] = [this.#disk, this];
    const names = await disk.list();
    await merges.refresh(names);
    const [onDisk, merged] = [names.filter((name) => !name.includes(MERGED_SUFFIX)), merges.all];
    const inMemory = this.#open.entries().map(([key]) => key);
    const members = merged.flatMap((merge) => merge.members.map(({ id }) => id));
    const { unused, deleted } = await this.#notLive([
      ...new Set([...[...onDisk, ...inMemory].map(segmentOf), ...members]),
    ]);
    // A request in flight may still hold the path of a retired segment, so its files stay until its row goes.
    await disk.remove(onDisk.filter((key) => deleted.has(segmentOf(key))));
    await merges.remove(merged.filter((merge) => merge.members.some(({ id }) => deleted.has(id))));
    // A file takes up its space for as long as it is mapped.
    this.#close(await disk.trim());
    diskBytes.set(disk.bytes);
    const forgotten = merged.length - merges.all.length;
    return Math.max(0, forgotten) + this.#open.evict(inMemory.filter((key) => unused.has(segmentOf(key))));
  }

  async #notLive(ids: readonly string[]): Promise<{ unused: Set<string>; deleted: Set<string> }> {
    if (ids.length === 0) return { unused: new Set(), deleted: new Set() };
    const { rows } = await sql<{ id: string; retired: boolean }>`
      select held.id, segments.id is not null as retired
      from unnest(${ids}::text[]) as held (id) left join segments using (id)
      where live is not true`.execute(this.#context.db);
    const deleted = new Set(rows.flatMap(({ id, retired }) => (retired ? [] : id)));
    return { unused: new Set(rows.map(({ id }) => id)), deleted };
  }

  /** Frees the memory of parts that a merge now stands in for. */
  close(ids: readonly string[], name: string): void {
    this.#close(ids.map((id) => `${id}.${name}`));
  }

  #close(keys: readonly string[]): void {
    this.#open.evict(keys);
    this.merges.forget(keys);
  }
}
