import { rankPassages } from '@keystone/search';
import type { Merge } from './merges.ts';
import { readAhead } from './open-part.ts';

/** Those of about two gigabytes of index, which bounds how much longer a start takes. */
const MAX_MERGES = 32;
const QUERIES = ['readFile', 'Where is the size of the list checked?', 'error: cannot open the file', 'memory limit'];

/**
 * Spares the first request on a large index what no later one pays for: loading the dictionaries, and running the ranking
 * before it has been compiled. The results go nowhere.
 */
export function warmUp(merges: readonly Merge[]): void {
  const segments = merges.slice(0, MAX_MERGES).map(({ segment }) => ({ segment }));
  if (segments.length === 0) return;
  for (const { segment } of segments) {
    const { slots, terms, files } = segment.tables;
    for (const table of [slots, terms, files]) readAhead(table);
  }
  for (const query of QUERIES) {
    rankPassages({ query, segments, limit: 30 });
  }
}
