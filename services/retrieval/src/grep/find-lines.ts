import { KeystoneError, MAX_COUNTED } from '@keystone/contracts';
import { candidateFiles, type FileFilter, ngramQuery, type Pattern } from '@keystone/search';
import type { RetrievalCall } from '../call.ts';
import { comparePositions, type Position } from '../exploring/listing.ts';
import { grepPosition } from '../kinds.ts';
import { compareText, present, type Scope, type ScopeFile } from '../scope/scope.ts';
import { pathOrder } from './path-order.ts';
import type { FileToScan, Scan, Scanned, ShownLine } from './scan-files.ts';

export interface Search extends Pick<Scan, 'pattern' | 'contextLines'> {
  /** What is counted and paged. */
  readonly unit: 'lines' | 'files';
  readonly after: Position | undefined;
  readonly limit: number;
}

export interface Found {
  /** The files of this page. Together they hold one more of `unit` than the limit, if there is one. */
  readonly files: { file: ScopeFile; matches: number; shown: ShownLine[] }[];
  /** It passes `MAX_COUNTED` only where counting stopped. */
  counted: number;
  /** Files that a stricter DLP policy withholds, and that the indexer has yet to list so. */
  withheld: number;
}

/** A turn starts small, since a cold cache has to fetch the text of each segment in it. */
const FIRST_TURN_FILES = 32;
const MAX_TURN_FILES = 2048;
const SEGMENTS_PER_STEP = 500;
/** Sorting more files than this costs more than the trip to a thread. */
const MAX_SORTED_HERE = 1000;

/** The visible files that may hold a match, by source and then by path. */
export async function candidates(
  call: RetrievalCall,
  scope: Scope,
  pattern: Pattern,
  filter: FileFilter | undefined,
): Promise<ScopeFile[]> {
  const query = ngramQuery(pattern);
  const [entries, ngrams] = await Promise.all([
    scope.entries(scope.segments),
    query === undefined ? [] : scope.part(scope.segments, 'ngrams'),
  ]);
  const files: ScopeFile[] = [];
  for (let from = 0; from < scope.segments.length; from += SEGMENTS_PER_STEP) {
    await call.inTurn(() => {
      for (const [offset, origin] of scope.segments.slice(from, from + SEGMENTS_PER_STEP).entries()) {
        const listed = entries[from + offset] ?? [];
        // A stale index is of text that today's policy would redact otherwise.
        const part = origin.stale ? undefined : ngrams[from + offset];
        for (const number of query && part ? candidateFiles(part, query) : listed.keys()) {
          const { path = '', contentId = null, reason = null } = listed[number] ?? {};
          if (contentId === null || origin.visible?.has(number) === false || filter?.(path) === false) continue;
          files.push({ origin, number, path, contentId, reason });
        }
      }
    });
  }
  return inOrder(call, scope, files);
}

async function inOrder({ threads, turnOwner }: RetrievalCall, scope: Scope, files: ScopeFile[]): Promise<ScopeFile[]> {
  const positions = [...new Set(scope.segments.map(grepPosition))].sort(compareText);
  const groupAt = new Map(positions.map((position, group) => [position, group]));
  const groupOf = new Map(scope.segments.map((segment) => [segment, groupAt.get(grepPosition(segment))]));
  const paths = {
    groups: new Uint32Array(files.map(({ origin }) => groupOf.get(origin) as number)),
    paths: files.map(({ path }) => path).join('\0'),
  };
  const order =
    files.length > MAX_SORTED_HERE ? await threads.run('pathOrder', paths, { owner: turnOwner }) : pathOrder(paths);
  return Array.from(order, (place) => files[place] as ScopeFile);
}

/** Scans the files in order, in a worker thread, until the page is full and the count is done or at its limit. */
export async function findLines(call: RetrievalCall, scope: Scope, files: ScopeFile[], search: Search): Promise<Found> {
  const { pattern, contextLines, unit, after, limit } = search;
  const placeOf = ({ origin, path }: ScopeFile): number =>
    after ? comparePositions([grepPosition(origin), path], after.slice(0, 2)) : 1;
  const shownUpTo = (file: ScopeFile): number => {
    const place = placeOf(file);
    return place > 0 ? 0 : place < 0 ? Infinity : Number(after?.[2] ?? Infinity);
  };

  const found: Found = { files: [], counted: 0, withheld: 0 };
  const run = withinTimeLimit(call);
  let toShow = limit + 1;
  for (let next = 0, size = FIRST_TURN_FILES; next < files.length; ) {
    const toCount = MAX_COUNTED + 1 - found.counted;
    if (toCount <= 0 && toShow <= 0) break;
    if (toCount <= 0 && placeOf(files[next] as ScopeFile) < 0) {
      next++;
      continue;
    }
    const turn = files.slice(next, next + size);
    const wanted = unit === 'lines' ? { toShow, toCount } : { toShow: 0, toCount: Infinity };
    const outcomes = await run({ pattern, contextLines, files: await toScan(scope, turn, shownUpTo), ...wanted });
    for (const [index, outcome] of outcomes.entries()) {
      const file = turn[index] as ScopeFile;
      if (outcome === 'gone') throw new KeystoneError('context.index.changed');
      if (outcome === 'withheld') found.withheld++;
      if (outcome === 'withheld' || outcome.matches === 0) continue;
      found.counted += unit === 'lines' ? outcome.matches : 1;
      const shown = unit === 'lines' ? outcome.shown.length : Number(placeOf(file) > 0);
      if (shown > 0 && toShow > 0) found.files.push({ file, ...outcome });
      toShow -= shown;
    }
    next += outcomes.length;
    size = Math.min(MAX_TURN_FILES, 2 * outcomes.length);
  }
  return found;
}

async function toScan(scope: Scope, files: ScopeFile[], shownUpTo: (file: ScopeFile) => number): Promise<FileToScan[]> {
  const stored = [...new Set(files.map(({ origin }) => origin))].filter(({ shared }) => !shared);
  const paths = await scope.partPaths(stored, 'text').then(present, () => undefined);
  // If the disk cache will not take them, the threads are sent the texts themselves.
  const texts = paths ? [] : present(await scope.storedTexts(files));
  const pathOf = new Map(stored.map((segment, index) => [segment, paths?.[index] as string]));
  return files.map((file, place) => {
    const { origin, number } = file;
    return {
      at: (origin.shared?.file ?? texts[place])?.text ?? [pathOf.get(origin) as string, number],
      policy: origin.stale || origin.shared ? origin.source.dlp : undefined,
      after: shownUpTo(file),
    };
  });
}

/** Only the time spent scanning counts, so that filling a cold cache does not fail a request. */
function withinTimeLimit({ threads, turnOwner, settings }: RetrievalCall): (scan: Scan) => Promise<Scanned[]> {
  let left = settings.exploreTimeoutSeconds * 1000;
  return async (scan) => {
    const started = performance.now();
    const deadline = AbortSignal.timeout(Math.max(0, Math.ceil(left)));
    const outcomes = await threads.run('scanFiles', scan, { owner: turnOwner, signal: deadline }).catch((error) => {
      throw deadline.aborted ? new KeystoneError('limit.explore_time') : error;
    });
    left -= performance.now() - started;
    return outcomes;
  };
}
