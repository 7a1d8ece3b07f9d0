import { FileMask, openSegment, type Ranking, rankPassages, type Segment } from '@keystone/search';
import { readPart } from './cache/part-file.ts';
import { filterOf, type Narrowing } from './filters.ts';

export interface StoredSearch {
  readonly query: string;
  /** `path` is that of the segment's `words` part in the disk cache. */
  readonly segments: readonly { path: string; visible: Uint8Array | undefined; isDiscussion: boolean }[];
  readonly limit: number;
  readonly narrowing: Narrowing;
  readonly explain: boolean | undefined;
}

/** Ranking remembers a corpus's statistics by the identity of its segments. */
const opened = new WeakMap<Uint8Array, Segment>();

function segmentAt(path: string): Segment {
  const bytes = readPart(path);
  const segment = opened.get(bytes) ?? openSegment(bytes);
  opened.set(bytes, segment);
  return segment;
}

/** Runs in a worker thread, which maps the same files as the answering thread does. */
export function rankStored({ segments, narrowing, ...request }: StoredSearch): Ranking {
  return rankPassages({
    ...request,
    filter: filterOf(narrowing),
    segments: segments.map(({ path, visible, isDiscussion }) => ({
      segment: segmentAt(path),
      visible: visible && new FileMask(visible),
      isDiscussion,
    })),
  });
}
