import type { Classification, DocumentKind } from '@keystone/contracts';
import { sharedRead } from '@keystone/db';
import { FileMask } from '@keystone/search';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Call, Db } from '../context.ts';

export interface SegmentRow {
  readonly id: string;
  readonly classification: Classification;
  readonly format: number;
  /** The DLP policy that all its files were scanned under, or null if they differ. */
  readonly dlp_version: string | null;
  /** The kind of all its documents. Null for `docs`, and for files. */
  readonly kind?: DocumentKind | null;
  /** Above 0 if any of its files may have a reader list. */
  readonly readers_version?: number;
  /** Without it, all its files are visible. */
  readonly visible?: FileMask;
}

/** A source at one ref. */
export interface SourceRow {
  readonly id: string;
  readonly space_id: string;
  readonly kind: 'git' | 'folder' | 'documents';
  readonly repo_key: string | null;
  readonly repo_url: string | null;
  readonly classification: Classification;
  readonly status: 'queued' | 'indexing' | 'ready' | 'failed';
  /** The branch or tag. A folder has none. */
  readonly ref: string | null;
  readonly isDefaultRef: boolean;
  readonly commit: string | null;
  readonly synced: boolean;
  readonly stale: boolean;
  readonly hidden: boolean;
  readonly index_version: number;
  /** Changes whenever one of its reader lists changes or lapses. */
  readonly lists_state: string | null;
  /** The caller has lost some of its documents, because their reader lists lapsed. */
  readonly lapsed?: boolean;
  readonly segments: readonly SegmentRow[];
}

/** `version` names the source and the state of its segments. They are null if the caller has that version. */
type ReadRow = Omit<SourceRow, 'segments'> & { version: string; segments: SourceRow['segments'] | null };

/** One statement, so that a source's commit and its segments are of the same snapshot. */
const selectSources = sharedRead(
  (_: Db, spaceIds: string[], known: string[]) => sql<ReadRow>`
    select id, space_id, kind, repo_key, classification, status, commit, hidden, index_version,
      case when indexed_url <> url then indexed_repo_url else repo_url end as repo_url,
      indexed_ref as ref, true as "isDefaultRef", synced_at is not null as synced,
      -- A sync that is long overdue means that no indexer is running.
      stale_since is not null or coalesce(kind <> 'documents' and next_sync_at < now() - interval '1 hour', false) as stale,
      case when lists_version > 0 then lists_version || '.' || (
        select count(*) from reader_lists where source_id = sources.id and expires_at <= now()) end as lists_state,
      id || ' ' || segments_version as version,
      case when id || ' ' || segments_version <> all((select ${known}::text[])::text[]) then (
        select coalesce(json_agg(listed), '[]')
        from (
          select id, classification, content_kind as kind, format, dlp_version, readers_version from segments
          where source_id = sources.id and live and not pooled) listed) end as segments
    from unnest((select ${spaceIds}::text[])) as wanted (space_id)
    join sources using (space_id)
    order by kind = 'documents', created_at, id`,
);

/** A shorter list costs less to read than to ask about. */
const LONG_LIST = 16;
const REMEMBERED_SEGMENTS = 200_000;

type Lists = Map<string, SourceRow['segments']>;

/** For each space, its long lists of segments by version. Every request still reads which version is the current one. */
const listsBySpace = new LRUCache<string, Lists>({
  maxSize: REMEMBERED_SEGMENTS,
  sizeCalculation: (lists) => [...lists.values()].reduce((sum, { length }) => sum + length, 1),
});

/** Oldest first, which settles ties. Documents come last, since a hidden one may have been the first. */
export async function loadSources({ db }: Pick<Call, 'db'>, spaces: readonly { id: string }[]): Promise<SourceRow[]> {
  const spaceIds = spaces.map(({ id }) => id);
  const known: Lists = new Map(spaceIds.flatMap((id) => [...(listsBySpace.get(id) ?? [])]));
  const read = await selectSources(db, spaceIds, [...known.keys()]);
  const rows = read.map((row) => ({
    ...row,
    segments: row.segments ?? (known.get(row.version) as SourceRow['segments']),
  }));
  const long = rows.filter(({ segments }) => segments.length >= LONG_LIST);
  for (const changed of new Set(long.flatMap(({ space_id, version }) => (known.has(version) ? [] : space_id)))) {
    const ofSpace = long.filter(({ space_id }) => space_id === changed);
    listsBySpace.set(changed, new Map(ofSpace.map(({ version, segments }) => [version, segments])));
  }
  return rows;
}

/** The indexed refs of these sources, each source's default first. A hidden source has none. */
export async function loadRefs(
  db: Db,
  sourceIds: readonly string[],
): Promise<{ source_id: string; name: string; commit: string }[]> {
  const { rows } = await sql<{ source_id: string; name: string; commit: string }>`
    select id as source_id, listed.name, listed.commit
    from sources, lateral (
      select 0 as place, coalesce(indexed_ref, 'HEAD') collate "C" as name, commit
      union all select 1, ref, commit from snapshots where source_id = sources.id) listed
    where id = any(${sourceIds}::text[]) and not hidden and listed.commit is not null
    order by id, place, name`.execute(db);
  return rows;
}

/** Git's own default for a short id. */
const COMMIT_ID = /^[\da-f]{7,64}$/i;

interface StoredSnapshot {
  ref: string;
  commit: string;
  segments: (Omit<SegmentRow, 'visible'> & { mask: string | null })[];
}

/** The source at a branch, tag or commit, or undefined if that is not indexed. A name comes before a commit id. */
export async function loadSnapshot(db: Db, source: SourceRow, ref: string): Promise<SourceRow | undefined> {
  if (source.hidden || source.commit === null) return undefined;
  if (ref === 'HEAD' || ref === source.ref) return source;
  const commitPrefix = COMMIT_ID.test(ref) ? ref.toLowerCase() : null;
  const { rows } = await sql<StoredSnapshot & { named: boolean }>`
    select ref, commit, named,
      (select coalesce(json_agg(listed), '[]') from (
        select id, classification, format, dlp_version, encode(visible, 'base64') as mask
        from snapshot_segments held join segments on id = segment_id
        where held.source_id = found.source_id and held.ref = found.ref) listed) as segments
    from (
      select source_id, ref, commit, ${ref} in (ref, full_ref collate "C") as named from snapshots
      where source_id = ${source.id} and (${ref} in (ref, full_ref collate "C") or starts_with(commit, ${commitPrefix}))
      order by named desc, ref limit 1) found`.execute(db);
  const [found] = rows;
  const meansDefault =
    ref.replace(/^refs\/(?:heads|tags)\//, '') === source.ref ||
    (commitPrefix !== null && source.commit.startsWith(commitPrefix));
  if (meansDefault && !found?.named) return source;
  if (!found) return undefined;
  const segments = found.segments.map(({ mask, ...segment }) =>
    mask === null ? segment : { ...segment, visible: new FileMask(Buffer.from(mask, 'base64')) },
  );
  return { ...source, ref: found.ref, isDefaultRef: false, commit: found.commit, segments };
}
