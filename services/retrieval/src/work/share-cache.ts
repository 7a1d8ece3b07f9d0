import type { OpenShare } from '@keystone/contracts';
import { sha256 } from '@keystone/runtime';
import type { Threads } from '@keystone/runtime/threads';
import { openSegment, type Segment } from '@keystone/search';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Db } from '../context.ts';
import { FileText } from '../file-text.ts';
import type { FinderTasks } from '../finder.worker.ts';

export interface IndexedFile {
  path: string;
  contentId: string;
  segment: Segment;
  file: FileText;
}

/** How long a revoked share's text can stay in memory. No request reaches it meanwhile. */
const IDLE_MS = 60_000;

/** Shared files are small and in no space's index, so each is indexed here, alone, when it is first searched. */
export class ShareCache {
  readonly #db: Db;
  readonly #files: LRUCache<string, IndexedFile>;

  constructor(db: Db, maxSize: number) {
    this.#db = db;
    this.#files = new LRUCache({ maxSize, ttl: IDLE_MS, ttlAutopurge: true, updateAgeOnGet: true });
  }

  /** Undefined if the file has been deleted since it was listed. */
  async get(
    { threads, turnOwner }: { threads: Threads<FinderTasks>; turnOwner?: string | undefined },
    { id, path, stamp }: OpenShare['files'][number],
  ): Promise<IndexedFile | undefined> {
    const known = this.#files.get(stamp);
    if (known?.path === path) return known;
    const row = await this.#db
      .selectFrom('work_records')
      .select(sql<string>`body->>'content'`.as('text'))
      .where('id', '=', id)
      .executeTakeFirst();
    if (!row) return undefined;
    const { text } = row;
    const contentId = sha256(text);
    const data = await threads.run('buildSegment', [{ path, contentId, text }], { owner: turnOwner });
    const indexed = { path, contentId, segment: openSegment(data), file: new FileText(text, []) };
    this.#files.set(stamp, indexed, { size: data.length + 2 * text.length });
    return indexed;
  }
}
