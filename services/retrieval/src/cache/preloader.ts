import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '@keystone/runtime';
import { Threads } from '@keystone/runtime/threads';
import { INDEX_FORMAT } from '@keystone/search';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import type { FinderTasks } from '../finder.worker.ts';
import type { DiskCache } from './disk-cache.ts';
import { type Mergeable, planMerges } from './merge-plan.ts';
import { MERGED_SUFFIX } from './merged-part.ts';
import { filling } from './metrics.ts';
import type { SegmentCache } from './segment-cache.ts';

/** A request fetches a source with less text than this in about half a second, so it is left until one does. */
const LARGE_SOURCE_BYTES = 32 * 1024 * 1024;
/** In the order that they matter to a first request, after `words`. */
const OTHER_PARTS = ['files', 'ngrams', 'text', 'symbols'];
/** Nothing is fetched unasked beyond this share of the disk cache, so that it never pushes out what is in use. */
const UNASKED_SHARE = 0.75;
/** Nor so as to leave the database less room than this to grow in. */
const LEFT_FREE_BYTES = 1024 * 1024 * 1024;
/** After each fetch it rests for this share of the time taken, since the embedded database runs one query at a time. */
const REST_SHARE = 0.5;

interface Parts {
  readonly db: Db;
  readonly disk: DiskCache;
  readonly segments: SegmentCache;
  /** The most bytes of `words` parts in one merge. */
  readonly mergeBytes: number;
}

/** Fills the disk cache with large sources before anyone asks for them, and merges the word indexes of their segments. */
export class Preloader {
  readonly #parts: Parts;
  /** The version of each source's segments when it was last looked at. */
  #seen = new Map<string, string>();
  #stopped = false;
  #running: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  run(): Promise<void> {
    const running = this.#stopped ? Promise.resolve() : this.#catchUp();
    this.#running = running.catch(() => undefined).then(() => filling.set(0));
    return running;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
  }

  async #catchUp(): Promise<void> {
    const { db, disk } = this.#parts;
    await this.#mergeWanted();
    const sources = await db
      .selectFrom('sources')
      .select(['id', 'segments_version'])
      .where('hidden', '=', false)
      .execute();
    const changed = sources.flatMap(({ id, segments_version }) => (this.#seen.get(id) === segments_version ? [] : id));
    // A source that fails is left to the requests that need it, and is not tried again and again.
    this.#seen = new Map(sources.map(({ id, segments_version }) => [id, segments_version]));
    if (changed.length === 0) return;
    const { rows: large } = await sql<{ id: string }>`
      select source_id as id from segments where source_id = any(${changed}::text[]) and live
      group by source_id having sum(weight) >= ${LARGE_SOURCE_BYTES} order by sum(weight) desc`.execute(db);
    if (large.length === 0) return;
    filling.set(1);
    await disk.list();
    for (const { id } of large) await this.#merge(id, false);
    for (const { id } of large) await this.#fetchOthers(id);
  }

  async #mergeWanted(): Promise<void> {
    const { wanted } = this.#parts.segments.merges;
    for (const id of [...wanted]) await this.#merge(id, true).finally(() => wanted.delete(id));
  }

  #hasRoom(bytes: number): boolean {
    const { disk } = this.#parts;
    return disk.bytes + bytes <= disk.maxBytes * UNASKED_SHARE && !disk.refusal(bytes + LEFT_FREE_BYTES);
  }

  async #live(sourceId: string): Promise<Mergeable[]> {
    const { rows } = await sql<Mergeable>`
      select id, octet_length(data) as bytes, concat_ws(' ', classification, content_kind, pooled) as "group"
      from segments where source_id = ${sourceId} and live and format = ${INDEX_FORMAT} order by id`.execute(
      this.#parts.db,
    );
    return rows;
  }

  async #merge(sourceId: string, isAskedFor: boolean): Promise<void> {
    // No request waits behind a merge on this thread, and its memory is freed when it ends.
    const threads = new Threads<FinderTasks>('finder.worker.js', 1, 'background');
    await this.#mergeOn(threads, sourceId, isAskedFor).finally(() => threads.stop());
  }

  async #mergeOn(threads: Threads<FinderTasks>, sourceId: string, isAskedFor: boolean): Promise<void> {
    const { disk, segments, mergeBytes } = this.#parts;
    const { merges } = segments;
    const { make, drop } = planMerges(await this.#live(sourceId), merges.all, mergeBytes);
    for (const ids of make) {
      const isNeeded = isAskedFor || drop.length > 0;
      if (isNeeded ? disk.refusal(2 * mergeBytes) : !this.#hasRoom(2 * mergeBytes)) return;
      const parts: [string, string][] = [];
      for (const id of ids) {
        if (this.#stopped) return;
        const path = await this.#fetch(id, 'words');
        if (path) parts.push([id, path]);
      }
      if (parts.length === 0) continue;
      const name = sha256(parts.map(([id]) => id).join()).slice(0, 32) + MERGED_SUFFIX;
      await disk.put(name, mergeBytes, (path) => threads.run('mergeWords', { path, parts }));
      await merges.open(name);
      segments.close(ids, 'words');
    }
    // A merge that was made again of the same members has the name of the one that it replaced.
    await merges.remove(drop.filter((merge) => merges.all.includes(merge)));
  }

  async #fetchOthers(sourceId: string): Promise<void> {
    const live = await this.#live(sourceId);
    for (const part of OTHER_PARTS) {
      for (const { id, bytes } of live) {
        if (this.#parts.disk.has(`${id}.${part}`)) continue;
        if (this.#stopped || !this.#hasRoom(bytes)) return;
        await this.#fetch(id, part);
        await this.#mergeWanted();
      }
    }
  }

  async #fetch(id: string, part: string): Promise<string | undefined> {
    const { disk, segments } = this.#parts;
    const [started, wasThere] = [performance.now(), disk.has(`${id}.${part}`)];
    const path = await segments.preload(id, part);
    if (!wasThere) await sleep((performance.now() - started) * REST_SHARE);
    return path;
  }
}
