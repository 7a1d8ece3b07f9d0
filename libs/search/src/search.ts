import type { Chunk } from './chunking/chunk-file.ts';
import type { Hit } from './hit.ts';
import type { Meaning } from './meaning/similarity.ts';
import { analyse, type Query } from './query/analyse.ts';
import { forDiscussions, wantedBy } from './query/discussion.ts';
import type { Ranked } from './ranking/candidate.ts';
import { rankDiscussions, withDiscussions } from './ranking/discussions.ts';
import { type FileFilter, fileFilter } from './ranking/file-filter.ts';
import { type RankRequest, rank } from './ranking/rank.ts';
import { withWholeFunction } from './ranking/whole-function.ts';
import type { FileMask } from './segment/file-mask.ts';
import type { Segment } from './segment/segment.ts';

export interface SearchRequest<Origin> {
  readonly query: string;
  /** Everything that the caller may read, and nothing else: ranking statistics are summed over the visible files. */
  readonly segments: readonly {
    readonly segment: Segment;
    readonly origin: Origin;
    readonly visible?: FileMask | undefined;
    /** Its visible files are issues or reviews, which are ranked apart from the rest. */
    readonly isDiscussion?: boolean | undefined;
    /** Of a merged segment: the origin of its files from `firstFile` on, in the order of the files. */
    readonly members?: readonly { readonly origin: Origin; readonly firstFile: number }[] | undefined;
  }[];
  readonly limit: number;
  /** Gitignore-style patterns of the files to search; `!pattern` leaves files out. */
  readonly path?: string | readonly string[] | undefined;
  readonly language?: string | undefined;
  /** Stands in for `path` and `language`. */
  readonly filter?: FileFilter | undefined;
  readonly explain?: boolean | undefined;
  readonly meaning?: Meaning | undefined;
  /** The whole texts of these files, in the same order. Called at most once. */
  loadTexts(files: WantedFile<Origin>[]): Promise<readonly string[]>;
}

interface WantedFile<Origin> {
  origin: Origin;
  contentId: string;
  /** Its number in its segment, or in its member of a merged one. */
  number: number;
}

type RankingRequest = Omit<SearchRequest<unknown>, 'segments' | 'loadTexts'> & {
  readonly segments: readonly Omit<SearchRequest<unknown>['segments'][number], 'origin'>[];
};

/** The best passages without their text. It is plain data, so it can be made in another thread. */
export interface Ranking {
  readonly query: Query;
  readonly passages: readonly Pick<Found, 'searched' | 'file' | 'span' | 'score' | 'parts' | 'weak'>[];
}

/** The best passages, best first. Only passages equal in path, lines and text are left in the order of `segments`. */
export function search<Origin>(request: SearchRequest<Origin>): Promise<Hit<Origin>[]> {
  return withTexts(rankPassages(request), request);
}

/** The first half of `search`, and nearly all of its cost. */
export function rankPassages(request: RankingRequest): Ranking {
  const query = analyse(request.query);
  const passages = rankAll(query, request).map(({ searched, file, span, score, parts, weak }) => ({
    searched,
    file,
    span,
    score,
    parts,
    weak,
  }));
  return { query, passages };
}

/** The second half of `search`, given the same segments. */
export async function withTexts<Origin>(
  { query, passages }: Ranking,
  request: Pick<SearchRequest<Origin>, 'segments' | 'loadTexts'>,
): Promise<Hit<Origin>[]> {
  if (passages.length === 0) return [];

  const files: WantedFile<Origin>[] = [];
  const places = new Map<string, number>();
  const found = passages.map((passage) => {
    const key = `${passage.searched}/${passage.file}`;
    const {
      segment,
      members,
      origin: own,
    } = request.segments[passage.searched] as SearchRequest<Origin>['segments'][number];
    const { origin, firstFile } = members?.findLast((one) => one.firstFile <= passage.file) ?? {
      origin: own,
      firstFile: 0,
    };
    const contentId = segment.contentId(passage.file);
    const place = places.get(key) ?? files.push({ origin, contentId, number: passage.file - firstFile }) - 1;
    places.set(key, place);
    return { passage, segment, place, origin, contentId };
  });
  const texts = await request.loadTexts(files);

  return found.flatMap(({ passage: { file, span, score, parts, weak }, segment, place, origin, contentId }) => {
    const { start, end, ...lines } = span;
    const text = texts[place] ?? '';
    // The file was deleted between ranking and loading.
    if (text.length < end) return [];
    const wholeLines = (start === 0 || text[start - 1] === '\n') && (end === text.length || text[end] === '\n');
    return {
      origin,
      path: segment.path(file),
      contentId,
      ...lines,
      text: text.slice(start, end),
      query,
      score,
      ...(wholeLines ? {} : { partial: true as const }),
      ...(weak ? { weak } : {}),
      ...(parts === undefined ? {} : { parts }),
    };
  });
}

/** `searched` is the place of its segment in the request. */
type Found = Ranked & { span: Chunk; searched: number };

function rankAll(query: Query, request: RankingRequest): Found[] {
  const files = partOf(request, query, false);
  const ofFiles = { request: files.request, ranked: files.found(rank(files.request)) };
  if (!request.segments.some(({ isDiscussion }) => isDiscussion)) return ofFiles.ranked;
  const text = request.query.trim();
  const discussions = partOf(request, forDiscussions(text, query), true);
  const { ranked, isNamed } = rankDiscussions(discussions.request);
  const ofDiscussions = { request: discussions.request, ranked: discussions.found(ranked), isNamed };
  return withDiscussions(ofFiles, ofDiscussions, wantedBy(text, query)).slice(0, request.limit);
}

/** The search of the discussions alone, or of all else. */
function partOf(
  { segments, limit, filter, path, language, meaning, explain = false }: RankingRequest,
  query: Query,
  ofDiscussions: boolean,
): { request: RankRequest; found(ranked: Ranked[]): Found[] } {
  const own = <Value>(values: readonly Value[]): Value[] =>
    values.filter((_, index) => (segments[index]?.isDiscussion ?? false) === ofDiscussions);
  const places = own([...segments.keys()]);
  return {
    request: {
      ...{ query, limit, explain, filter: filter ?? fileFilter(path, language) },
      segments: own(segments).map(({ segment }) => segment),
      visible: own(segments).map(({ visible }) => visible),
      meaning: meaning && { query: meaning.query, vectors: own(meaning.vectors) },
    },
    found: (ranked) =>
      withWholeFunction(ranked).map((one) => ({ searched: places[one.segmentIndex] as number, ...one })),
  };
}
