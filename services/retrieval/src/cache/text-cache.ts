import { prepared } from '@keystone/db';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import { FileText } from '../file-text.ts';
import { BatchCache } from './batch-cache.ts';
import type { SegmentCache } from './segment-cache.ts';

export interface WantedText {
  readonly source: { readonly id: string; readonly index_version: number };
  readonly contentId: string;
  /** A file of a segment that has this text, and the DLP policy that it was scanned under, if those are known. */
  readonly at?: { readonly segmentId: string; readonly number: number; readonly dlpVersion: string } | undefined;
}

interface Held {
  readonly source: WantedText['source'];
  readonly file: FileText;
}

/** Beside the text, which takes two bytes a character unless it is all Latin-1. */
const ENTRY_BYTES = 512;

const keyOf = ({ source, contentId }: WantedText): string => `${source.id}/${contentId}`;

interface Row {
  place: number;
  text: string;
  locators: FileText['locators'] | null;
  dlp_version: string | null;
}

/** Any file with this text will do for the version, since a scan ends only when its policy finds nothing more. */
const selectTexts = prepared(
  (_: Db, sourceIds: string[], contentIds: string[]) => sql<Row>`
    select place, text, locators,
      (select dlp_version from segment_files f where f.source_id = wanted.source_id and f.content_id = wanted.id limit 1)
    from unnest((select ${sourceIds}::text[]), (select ${contentIds}::text[])) with ordinality as wanted (source_id, id, place),
      lateral (select text, locators from contents c where c.source_id = wanted.source_id and c.id = wanted.id offset 0) found`,
);

/** The whole text of files, by content: from memory, from their segments' text on disk, or from the database. */
export class TextCache {
  readonly #db: Db;
  readonly #segments: Pick<SegmentCache, 'cachedText'>;
  readonly #cache: BatchCache<Held>;

  constructor(db: Db, segments: Pick<SegmentCache, 'cachedText'>, maxBytes: number) {
    this.#db = db;
    this.#segments = segments;
    this.#cache = new BatchCache(maxBytes, ({ file }) => file.text.length * 2 + ENTRY_BYTES);
  }

  /** Undefined stands for a file that was deleted a moment ago. */
  async get(wanted: readonly WantedText[]): Promise<(FileText | undefined)[]> {
    return (await this.#cache.get(wanted, keyOf, (missing) => this.#load(missing))).map((held) => held?.file);
  }

  async #load(wanted: readonly WantedText[]): Promise<Map<string, Held>> {
    const loaded = new Map<string, Held>();
    const hold = (one: WantedText, file: FileText): void => {
      loaded.set(keyOf(one), { source: { id: one.source.id, index_version: one.source.index_version }, file });
    };
    const rest: WantedText[] = [];
    for (const one of wanted) {
      const file = await this.#fromDisk(one);
      if (file) hold(one, file);
      else rest.push(one);
    }
    if (rest.length === 0) return loaded;
    const sourceIds = rest.map(({ source }) => source.id);
    const contentIds = rest.map(({ contentId }) => contentId);
    for (const { place, text, locators, dlp_version } of await selectTexts(this.#db, sourceIds, contentIds))
      hold(rest[place - 1] as WantedText, new FileText(text, locators ?? [], dlp_version ?? undefined));
    return loaded;
  }

  async #fromDisk({ at }: WantedText): Promise<FileText | undefined> {
    const stored = at && (await this.#segments.cachedText(at.segmentId, at.number));
    return stored && new FileText(stored.text, stored.locators ?? [], at?.dlpVersion);
  }

  /** Drops the files of every source that has changed or gone, since any of them may be what was deleted. */
  async evictRetired(): Promise<number> {
    const entries = this.#cache.entries();
    if (entries.length === 0) return 0;
    const ids = [...new Set(entries.map(([, { source }]) => source.id))];
    const rows = await this.#db
      .selectFrom('sources')
      .select(['id', 'index_version'])
      .where(sql<boolean>`id = any(${ids}::text[])`)
      .execute();
    const current = new Map(rows.map(({ id, index_version }) => [id, index_version]));
    return this.#cache.evict(
      entries.filter(([, { source }]) => current.get(source.id) !== source.index_version).map(([key]) => key),
    );
  }
}
