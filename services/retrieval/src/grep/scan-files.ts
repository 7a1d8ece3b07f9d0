import { type DlpPolicy, type Redacted, scan } from '@keystone/dlp';
import { type MatchingLine, Pattern, type PatternOptions } from '@keystone/search';
import { readPart } from '../cache/open-part.ts';
import { textAt } from '../cache/text-part.ts';

export interface FileToScan {
  /** The path of its segment's `text` part and its number there, or else the text itself. */
  readonly at: readonly [part: string, number: number] | string;
  /** Today's policy, if the file was stored under another. */
  readonly policy?: DlpPolicy;
  /** Matching lines up to this one are only counted. */
  readonly after: number;
}

export interface Scan {
  readonly pattern: PatternOptions;
  readonly files: readonly FileToScan[];
  readonly contextLines: number;
  /** How many more lines to give, and how many more to count. The scan ends with the file that satisfies both. */
  readonly toShow: number;
  readonly toCount: number;
}

/** Each line of a file belongs to one of these at most, so context is never repeated. */
export interface ShownLine {
  readonly line: number;
  readonly text: Redacted;
  /** Where the match starts in `text`, if the line is long. */
  readonly column: number;
  readonly clipped: boolean;
  readonly before: Redacted[];
  readonly after: Redacted[];
}

/** A file is `gone` if its segment was deleted, and left the disk cache, while the scan waited for a thread. */
export type Scanned = { readonly matches: number; readonly shown: ShownLine[] } | 'withheld' | 'gone';

/** A thread gives way after this long, so that requests take turns however much each has to search. */
const TURN_MS = 100;
const MAX_LINE_LENGTH = 1000;
const SHORT_LINE_LENGTH = 200;

let last: { key: string; pattern: Pattern } | undefined;

/** Runs in a worker thread. Gives the outcome of the first files, in order, and always of one at least. */
export function scanFiles(request: Scan): Scanned[] {
  // The engine builds its automaton as it goes, which the next turn of the same request should not do again.
  const key = JSON.stringify(request.pattern);
  if (last?.key !== key) last = { key, pattern: new Pattern(request.pattern) };
  const { pattern } = last;
  const end = performance.now() + TURN_MS;
  const outcomes: Scanned[] = [];
  let { toShow, toCount } = request;
  for (const file of request.files) {
    let text: string | undefined;
    try {
      text = textOf(file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      return [...outcomes, 'gone'];
    }
    const lines = text === undefined ? [] : [...pattern.lines(text)];
    const first = lines.findIndex(({ line }) => line > file.after);
    const wanted = first < 0 ? [] : lines.slice(first, first + Math.max(toShow, 0));
    const shown = wanted.map((_, index) => show(pattern, text ?? '', lines, first + index, request.contextLines));
    outcomes.push(text === undefined ? 'withheld' : { matches: lines.length, shown });
    toShow -= shown.length;
    toCount -= lines.length;
    if ((toShow <= 0 && toCount <= 0) || performance.now() > end) break;
  }
  return outcomes;
}

function textOf({ at, policy }: FileToScan): string | undefined {
  const stored = typeof at === 'string' ? at : textAt(readPart(at[0]), at[1]);
  if (!policy) return stored;
  const result = scan(stored, policy);
  return result.kind === 'clean' ? result.text : undefined;
}

function show(pattern: Pattern, text: string, lines: MatchingLine[], index: number, context: number): ShownLine {
  const { line, start, end } = lines[index] as MatchingLine;
  const previous = lines[index - 1];
  const room = {
    before: Math.min(context, line - 1 - (previous ? previous.line + context : 0)),
    after: Math.min(context, (lines[index + 1]?.line ?? Infinity) - line - 1),
  };
  const before: Redacted[] = [];
  for (let to = start - 1; before.length < room.before; ) {
    const from = to === 0 ? 0 : text.lastIndexOf('\n', to - 1) + 1;
    before.unshift(clip(text.slice(from, to)).text);
    to = from - 1;
  }
  const after: Redacted[] = [];
  for (let from = end + 1; after.length < room.after && from < text.length; ) {
    const feed = text.indexOf('\n', from);
    const to = feed < 0 ? text.length : feed;
    after.push(clip(text.slice(from, to)).text);
    from = to + 1;
  }
  const whole = text.slice(start, end);
  // Finding the column costs far more than finding the line, and only a line that may be cut needs it.
  const column = whole.length > SHORT_LINE_LENGTH ? pattern.column(whole) : 0;
  return { line, ...clip(whole, column), before, after };
}

/** A long line is cut to a stretch that starts a little before the column. */
export function clip(
  line: string,
  column = 0,
  length = MAX_LINE_LENGTH,
): Pick<ShownLine, 'text' | 'column' | 'clipped'> {
  if (line.length <= length) return { text: line as Redacted, column, clipped: false };
  const from = Math.max(0, column - Math.ceil(length / 10));
  const [opening, closing] = [from > 0 ? '…' : '', from + length < line.length ? '…' : ''];
  const text = (opening + line.slice(from, from + length).toWellFormed() + closing) as Redacted;
  return { text, column: column - from + opening.length, clipped: true };
}
