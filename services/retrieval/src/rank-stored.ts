import { FileMask, type Ranking, rankPassages, type Segment } from '@keystone/search';
import { openWords } from './cache/merged-part.ts';
import { readPart } from './cache/open-part.ts';
import { filterOf, type Narrowing } from './filters.ts';

export interface StoredSearch {
  readonly query: string;
  /** `path` is that of the `words` or `merged` part in the disk cache. */
  readonly segments: readonly { path: string; visible: Uint8Array | undefined; isDiscussion: boolean }[];
  readonly limit: number;
  readonly narrowing: Narrowing;
  readonly explain: boolean | undefined;
}

/** Ranking remembers a corpus's statistics by the identity of its segments. */
const opened = new WeakMap<Uint8Array, Segment>();

function segmentAt(path: string): Segment | undefined {
  try {
    const bytes = readPart(path);
    const segment = opened.get(bytes) ?? openWords(path, bytes);
    opened.set(bytes, segment);
    return segment;
  } catch {
    return undefined;
  }
}

/**
 * Runs in a worker thread, which maps the same files as the answering thread does. Undefined if one has gone meanwhile,
 * as a merge does when it is replaced.
 */
export function rankStored({ segments, narrowing, ...request }: StoredSearch): Ranking | undefined {
  const found = segments.map(({ path }) => segmentAt(path));
  if (found.includes(undefined)) return undefined;
  return rankPassages({
    ...request,
    filter: filterOf(narrowing),
    segments: segments.map(({ visible, isDiscussion }, place) => ({
      segment: found[place] as Segment,
      visible: visible && new FileMask(visible),
      isDiscussion,
    })),
  });
}
