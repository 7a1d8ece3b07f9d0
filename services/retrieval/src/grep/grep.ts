import { type GrepItem, type Input, KeystoneError, MAX_COUNTED, type Notice } from '@keystone/contracts';
import type { Redacted } from '@keystone/dlp';
import { type FileFilter, Pattern, PatternError, type PatternOptions } from '@keystone/search';
import { sourceHeader } from '../answer/passage.ts';
import type { RetrievalCall } from '../call.ts';
import { exploring } from '../exploring/frame.ts';
import { type Entry, type Listing, locate, type Page } from '../exploring/listing.ts';
import { pathFilter } from '../filters.ts';
import { grepPosition } from '../kinds.ts';
import type { Scope, ScopeFile } from '../scope/scope.ts';
import { candidates, findLines } from './find-lines.ts';
import { clip, type ShownLine } from './scan-files.ts';

/** A line is not cut shorter than this to fit a budget. */
const MIN_LINE_LENGTH = 40;
/** Bounds the lines gathered for a page, far above what fits. Each match may bring two hundred lines of context. */
const MAX_GATHERED_LINES = 100_000;
const LOOKS_LIKE_REGEX = /\.[*+]|\\[bdsw.(]|\w\|\w|^\^|\[\w-\w/;

export const grep = exploring('grep', { query: ({ pattern }) => pattern, find });

async function find(scope: Scope, request: Input<'grep'>, page: Page, call: RetrievalCall): Promise<Listing<GrepItem>> {
  const { regex, word, output: unit, context_lines: contextLines } = request;
  const pattern = { pattern: request.pattern, regex, word, ignoreCase: request.ignore_case };
  const filter = pathFilter(request);
  const files = await candidates(call, scope, compile(pattern), filter);
  const limit = Math.min(page.limit, Math.ceil(MAX_GATHERED_LINES / (2 * contextLines + 1)));
  const found = await findLines(call, scope, files, { pattern, contextLines, unit, after: page.after, limit });

  const entries = found.files.flatMap(({ file, matches, shown }) =>
    unit === 'files'
      ? fileEntry(file, matches)
      : shown.map((line, index) => lineEntry(file, line, contextLines > 0 && hasGap(shown[index - 1], line))),
  );
  const notices = await notSearched(scope, filter, found.withheld);
  if (found.counted === 0 && !regex && LOOKS_LIKE_REGEX.test(request.pattern)) {
    notices.push({
      code: 'context.pattern.literal',
      message: 'The pattern was taken literally, since `regex` is not set.',
    });
  }
  return {
    entries: entries.slice(0, limit),
    more: entries.length > limit,
    total: Math.min(found.counted, MAX_COUNTED),
    exact: found.counted <= MAX_COUNTED,
    noun: unit === 'files' ? 'matching files' : 'matching lines',
    notices,
    filter,
  };
}

function compile(options: PatternOptions): Pattern {
  try {
    return new Pattern(options);
  } catch (error) {
    throw error instanceof PatternError ? new KeystoneError('context.pattern.invalid', error.message) : error;
  }
}

function fileEntry({ origin, path }: ScopeFile, matches: number): Entry<GrepItem> {
  const place = locate(origin, path);
  return {
    item: { ...place, matches },
    position: [grepPosition(origin), path],
    header: sourceHeader(origin.source),
    text: `${place.path}:${matches}` as Redacted,
    released: [{ origin, path }],
  };
}

function hasGap(previous: ShownLine | undefined, { line, before }: ShownLine): boolean {
  return previous !== undefined && previous.line + previous.after.length < line - before.length - 1;
}

/** As ripgrep prints it: `12:` before a matching line, `11-` before context, and `--` for a gap. */
function lineEntry(file: ScopeFile, shown: ShownLine, afterGap: boolean): Entry<GrepItem> {
  const { origin, path } = file;
  const { line, text, clipped, before, after } = shown;
  const startLine = line - before.length;
  const numbered = [...before, text, ...after].map(
    (one, index) => `${startLine + index}${index === before.length ? ':' : '-'}${one}`,
  );
  const place = locate(origin, path);
  return {
    item: { ...place, line, text, ...(clipped && { clipped }), ...(numbered.length > 1 && { before, after }) },
    position: [grepPosition(origin), path, line],
    header: sourceHeader(origin.source),
    heading: place.path,
    text: [...(afterGap ? ['--'] : []), ...numbered].join('\n') as Redacted,
    released: [{ origin, path, startLine, endLine: line + after.length }],
    shorter() {
      const less = shorten(shown);
      return less && lineEntry(file, less, false);
    },
  };
}

/** Context goes first, and then the part of the line that is furthest from the match. */
function shorten(shown: ShownLine): ShownLine | undefined {
  const { before, after, text, column } = shown;
  if (before.length + after.length > 0) {
    return { ...shown, before: before.slice(Math.ceil(before.length / 2)), after: after.slice(0, after.length >> 1) };
  }
  return text.length < 2 * MIN_LINE_LENGTH ? undefined : { ...shown, ...clip(text, column, text.length >> 1) };
}

async function notSearched(scope: Scope, filter: FileFilter | undefined, withheld: number): Promise<Notice[]> {
  const counts = new Map(withheld > 0 ? [['withheld', withheld]] : []);
  for (const { reason } of await scope.skipped(filter)) {
    if (reason && reason !== 'empty') counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const reasons = [...counts.keys()].sort().map((reason) => `${counts.get(reason)} ${reason.replaceAll('_', ' ')}`);
  const message = `${total} ${total === 1 ? 'file' : 'files'} could not be searched: ${reasons.join(', ')}.`;
  return total > 0 ? [{ code: 'context.files.not_searched', message }] : [];
}
