import { looksLikeInjection } from '@keystone/dlp';
import { INDEX_FORMAT, pack, search } from '@keystone/search';
import type { Db } from '../context.ts';
import { loadSources } from '../scope/sources.ts';
import { readAhead } from './open-part.ts';
import type { SegmentCache } from './segment-cache.ts';

/** Those of about two gigabytes of index, which bounds how much longer a start takes. */
const MAX_MERGES = 32;
const MAX_UNMERGED = 256;
const QUERIES = ['readFile', 'Where is the size of the list checked?', 'error: cannot open the file', 'memory limit'];
/** Stands in for every file, so that no content is read. */
const TEXT = 'const size = readFile(path).length; // The limit is checked here.\n'.repeat(1000);

/**
 * Spares the first request on a large index what no later one pays for: loading the dictionaries, the lists of
 * segments and those too small to merge, and running code that has yet to be compiled. The results go nowhere.
 */
export async function warmUp(db: Db, cache: SegmentCache): Promise<void> {
  const merges = cache.merges.all.slice(0, MAX_MERGES);
  if (merges.length === 0) return;
  const segments = merges.map(({ segment }) => ({ segment, origin: undefined }));
  for (const { segment } of segments) {
    const { slots, terms, files } = segment.tables;
    for (const table of [slots, terms, files]) readAhead(table);
  }
  const spaces = await db
    .selectFrom('segments')
    .innerJoin('sources', 'sources.id', 'segments.source_id')
    .select('space_id as id')
    .distinct()
    .where(
      'segments.id',
      'in',
      merges.map(({ members }) => members[0]?.id ?? ''),
    )
    .execute();
  const listed = (await loadSources({ db }, spaces)).flatMap((source) => source.segments);
  const unmerged = listed.filter(({ id, format }) => format === INDEX_FORMAT && !cache.merges.of(id));
  for (const segment of await cache.get(unmerged.slice(0, MAX_UNMERGED).map(({ id }) => id)))
    if (segment) segments.push({ segment, origin: undefined });
  for (const query of QUERIES) {
    const hits = await search({ query, segments, limit: 30, loadTexts: async (files) => files.map(() => TEXT) });
    looksLikeInjection(pack(hits, { budget: 2048, preamble: '', header: () => query }).context);
  }
}
