import { joinHeadings, narrowHeading } from '../chunking/heading.ts';
import type { Hit } from '../hit.ts';

const OPENS_WITH_TEXT = /^[^\S\n]*\S/;

/** `count` of the passage's lines, after the first `skipped`. */
export function someLines<H extends Hit>(passage: H, skipped: number, count: number): H {
  const text = passage.text
    .split('\n', skipped + count)
    .slice(skipped)
    .join('\n');
  const startLine = passage.startLine + skipped;
  return { ...passage, text, startLine, endLine: startLine + count - 1, heading: narrowHeading(passage.heading, text) };
}

export function withoutBlankEdges<H extends Hit>(passage: H): H {
  if (OPENS_WITH_TEXT.test(passage.text) && passage.text.slice(-1).trim() !== '') return passage;
  const lines = passage.text.split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const last = lines.findLastIndex((line) => line.trim() !== '');
  if (first < 0 || (first === 0 && last === lines.length - 1)) return passage;
  const text = lines.slice(first, last + 1).join('\n');
  return { ...passage, text, startLine: passage.startLine + first, endLine: passage.startLine + last };
}

/** Whether `second` starts on the line after `first` ends, in the same file. */
export function continues(first: Hit, second: Hit): boolean {
  return (
    first.endLine + 1 === second.startLine &&
    first.path === second.path &&
    first.contentId === second.contentId &&
    first.origin === second.origin &&
    !first.partial &&
    !second.partial
  );
}

/** Joins consecutive passages into one that keeps the score and other fields of `best`. */
export function join<H extends Hit>(best: H, run: readonly H[]): H {
  return {
    ...best,
    startLine: run[0]?.startLine ?? best.startLine,
    endLine: run.at(-1)?.endLine ?? best.endLine,
    text: run.map((passage) => passage.text).join('\n'),
    heading: joinHeadings(run.map((passage) => passage.heading)),
  };
}

/** The header on one line, and the text in a fence that nothing inside it can close. */
export function render(header: string, text: string): string {
  let longestRun = 2;
  for (const run of text.match(/`{3,}/g) ?? []) longestRun = Math.max(longestRun, run.length);
  const fence = '`'.repeat(longestRun + 1);
  const line = header.replace(/[\p{Cc}\u2028\u2029]/gu, ' ').replace(/^(?=\s*(?:```|~~~))/, '\\');
  return `${line}\n${fence}\n${text}\n${fence}\n`;
}
