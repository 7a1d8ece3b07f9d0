import type { Redacted } from '@keystone/dlp';
import { type FileFilter, type Occurrence, Pattern, type SegmentEntry, SymbolIndex, syntaxOf } from '@keystone/search';
import type { RetrievalCall } from '../call.ts';
import { candidates, findLines } from '../grep/find-lines.ts';
import type { Scope, ScopeFile, ScopeSegment } from '../scope/scope.ts';

/** What one request parses of the files that wait to be indexed again: a few seconds' work. */
const ON_DEMAND = { files: 500, characters: 5_000_000 };
/** A name has no line break, and one that is far longer than this would be refused as a pattern. */
const POSSIBLE_NAME = /^[^\n\r]{1,4000}$/;

/** A name in one visible file. `occurrence.file` is the file's number in `index`. */
export interface FileOccurrence {
  readonly file: ScopeFile;
  readonly index: SymbolIndex;
  readonly occurrence: Occurrence;
}

/** A segment has none if an older release built it, or if its text was scanned under another DLP policy. */
export async function storedIndexes(
  scope: Scope,
  segments: readonly ScopeSegment[],
): Promise<(SymbolIndex | undefined)[]> {
  const current = segments.filter(({ stale }) => !stale);
  const parts = await scope.part(current, 'symbols');
  const partOf = new Map(current.map((segment, place) => [segment, parts[place]]));
  return segments.map((segment) => partOf.get(segment)).map((part) => part && new SymbolIndex(part));
}

/** Parses the texts in a worker thread. The index numbers the files as they are given. */
export async function indexNow(
  { threads, turnOwner }: RetrievalCall,
  files: readonly { file: ScopeFile; text: Redacted }[],
): Promise<SymbolIndex> {
  const inputs = files.map(({ file, text }) => ({ path: file.path, text, grepOnly: file.reason !== null }));
  return new SymbolIndex(await threads.run('buildSymbolIndex', inputs, { owner: turnOwner }));
}

/** Every visible file that declares or uses the name. `unparsed` counts those that have the word and were left out. */
export async function findOccurrences(
  call: RetrievalCall,
  scope: Scope,
  name: string,
  filter: FileFilter | undefined,
): Promise<{ found: FileOccurrence[]; unparsed: number }> {
  const [indexes, entries] = await Promise.all([storedIndexes(scope, scope.segments), scope.entries(scope.segments)]);
  const stored = await call.inTurn(() =>
    scope.segments.flatMap((origin, place) => {
      const index = indexes[place];
      if (index === undefined) return [];
      return index.occurrences(name).flatMap((occurrence) => {
        const number = occurrence.file;
        const entry = entries[place]?.[number] as SegmentEntry & { contentId: string };
        if (origin.visible?.has(number) === false || filter?.(entry.path) === false) return [];
        return { file: { ...entry, origin, number }, index, occurrence };
      });
    }),
  );
  const unindexed = new Set(scope.segments.filter((_, place) => indexes[place] === undefined));
  if (unindexed.size === 0 || !POSSIBLE_NAME.test(name)) return { found: stored, unparsed: 0 };

  const { texts, unparsed } = await textsHolding(call, scope, name, unindexed, filter);
  if (texts.length === 0) return { found: stored, unparsed };
  const index = await indexNow(call, texts);
  const fresh = index
    .occurrences(name)
    .map((occurrence) => ({ file: texts[occurrence.file]?.file as ScopeFile, index, occurrence }));
  return { found: stored.concat(fresh), unparsed };
}

/** Grep narrows the files, so the limits apply only to those that still have the name under today's DLP policy. */
async function textsHolding(
  call: RetrievalCall,
  scope: Scope,
  name: string,
  segments: ReadonlySet<ScopeSegment>,
  filter: FileFilter | undefined,
): Promise<{ texts: { file: ScopeFile; text: Redacted }[]; unparsed: number }> {
  const pattern = { pattern: name, regex: false, word: /^\w+$/.test(name), ignoreCase: false };
  const possible = (await candidates(call, scope, new Pattern(pattern), filter)).filter(
    ({ origin, path }) => segments.has(origin) && syntaxOf(path) === 'code',
  );
  const search = { pattern, contextLines: 0, unit: 'files', after: undefined, limit: ON_DEMAND.files - 1 } as const;
  const holding = await findLines(call, scope, possible, search);
  const files = holding.files.map(({ file }) => file);
  const texts = [];
  let [length, unparsed] = [0, holding.counted - files.length];
  for (const [place, text] of (await scope.texts(files)).entries()) {
    if (text === undefined) continue;
    length += text.length;
    if (length > ON_DEMAND.characters) unparsed++;
    else texts.push({ file: files[place] as ScopeFile, text });
  }
  return { texts, unparsed };
}
