import { type RawBuilder, sql } from 'kysely';
import type { Content, ScannedFile } from '../files/file.ts';
import type { IndexerContext } from '../indexer.ts';
import { type NewSegment, selectScannedFiles } from '../sync/segments.ts';
import { chooseMerges, FAN_IN, isFull, packFiles } from './merge-policy.ts';

/** A caller waits while a segment is rebuilt, so those of documents are this much smaller than a repository's. */
const SMALLER_BY = 4;
const MIN_WEIGHT = 512;
/** More than there are small segments of one classification, unless deletions have left many. */
const MERGE_CANDIDATES = 4 * FAN_IN;

export interface Replacement {
  retired: string[];
  made: NewSegment[];
}

/** What all the documents of a segment have in common. */
type SegmentClass = Pick<Required<NewSegment>, 'classification' | 'content_kind'>;

export interface Arrival extends SegmentClass {
  file: ScannedFile;
  content: Content | undefined;
}

function weigh({ text }: ScannedFile): number {
  return Math.max(MIN_WEIGHT, text?.length ?? 0);
}

function weighAll(files: readonly ScannedFile[]): number {
  return files.reduce((sum, file) => sum + weigh(file), 0);
}

/** A segment made of stored files, or none if there are none. */
export async function segmentOf(
  context: IndexerContext,
  { classification, content_kind }: SegmentClass,
  files: ScannedFile[],
  contents: Content[] = [],
): Promise<NewSegment[]> {
  if (files.length === 0) return [];
  const built = await context.documentThreads.run('indexFiles', files, { owner: context.turnOwner });
  return [{ ...built, contents, classification, content_kind, weight: weighAll(files), fingerprint: null }];
}

/**
 * The segments after some documents leave and others arrive. A document that changes does both. Arrivals start a
 * segment of their own, and a segment is rewritten only when a document leaves it or it is merged. So the cost depends
 * on the change, and not on how many documents the space has.
 */
export async function replaceInSegments(
  context: IndexerContext,
  sourceId: string,
  leaving: readonly string[],
  arrivals: readonly Arrival[],
): Promise<Replacement> {
  const { db, settings } = context;
  const maxWeight = Math.ceil(settings.segmentBytes / SMALLER_BY);
  const live = db
    .selectFrom('segments')
    .select(['id', 'classification', 'content_kind', 'weight'])
    .where('source_id', '=', sourceId)
    .where('live', '=', true);
  const gone = new Set(leaving);
  const retired: string[] = [];
  const planned: [SegmentClass, ScannedFile[]][] = [];
  async function takeApart(id: string): Promise<ScannedFile[]> {
    retired.push(id);
    return (await selectScannedFiles(db).where('segment_id', '=', id).execute()).filter(
      ({ stamp }) => !gone.has(stamp),
    );
  }

  for (const segment of await live.where(holds(sourceId, leaving)).execute())
    planned.push([segment, await takeApart(segment.id)]);

  const contents = new Map(arrivals.map(({ file, content }) => [file, content]));
  const nameOf = ({ classification, content_kind }: SegmentClass): string => `${classification} ${content_kind}`;
  for (const [name, common] of new Map(arrivals.map((arrival) => [nameOf(arrival), arrival]))) {
    const files = arrivals.filter((arrival) => nameOf(arrival) === name).map(({ file }) => file);
    const groups = packFiles(files, weigh, maxWeight);
    const last = groups.at(-1) ?? [];
    if (!isFull(weighAll(last), maxWeight)) {
      const lightest = await live
        .where('classification', '=', common.classification)
        .where('content_kind', 'is not distinct from', common.content_kind)
        .orderBy('weight')
        .limit(MERGE_CANDIDATES)
        .execute();
      const candidates = lightest.filter(({ id }) => !retired.includes(id));
      for (const { id } of chooseMerges(weighAll(last), candidates, maxWeight)) last.push(...(await takeApart(id)));
    }
    for (const group of groups) planned.push([common, group]);
  }
  const made: NewSegment[] = [];
  // No more at once than there are threads, so that another space's write gets its turn.
  const atOnce = context.documentThreads.size;
  while (planned.length > 0) {
    const building = planned.splice(0, atOnce).map(([common, files]) =>
      segmentOf(
        context,
        common,
        files,
        files.flatMap((file) => contents.get(file) ?? []),
      ),
    );
    made.push(...(await Promise.all(building)).flat());
  }
  return { retired, made };
}

/** Whether a segment has any of the documents. A document's stamp is its id. */
export function holds(sourceId: string, documentIds: readonly string[]): RawBuilder<boolean> {
  return sql`id = any(array(
    select segment_id from segment_files where source_id = ${sourceId} and stamp = any(${documentIds}::text[])))`;
}
