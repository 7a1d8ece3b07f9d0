import type { Hit } from '../hit.ts';
import type { Query } from '../query/analyse.ts';
import { declarationIn } from '../symbols/line-patterns.ts';
import { wordsIn } from '../symbols/names.ts';
import { baseName } from '../text/language.ts';
import { termsOf } from '../text/terms.ts';

/** What a line is worth, where 1 is a query term that only one line of the passage holds. */
const WORTH = { symbol: 2, declaration: 100, frame: 1000 };
const HEAD_LENGTH = 160;
/** Sums that differ by less than this are equal. */
const ROUNDING = 1e-9;

/**
 * Chooses which lines of a passage to keep. The result takes a number of lines, and gives the place of the first.
 * They always include the line that matches the query best. With no query, they are the leading lines.
 */
export function matchingLines(hit: Hit): (count: number) => number {
  if (hit.query === undefined) return () => 0;
  const scores = scoreLines(hit, hit.query);
  const top = Math.max(...scores);
  const best = scores.indexOf(top);
  const isDeclaration = top >= WORTH.declaration && top < WORTH.frame;
  const sums = [0];
  for (const score of scores) sums.push((sums.at(-1) ?? 0) + score);
  return (count) => {
    const [earliest, latest] = [Math.max(0, best - count + 1), Math.min(best, scores.length - count)];
    // A declaration's body is below it, so the lines after it are preferred.
    if (isDeclaration) return latest;
    const usual = Math.max(earliest, Math.min(latest, best - Math.floor(count / 3)));
    const sumFrom = (first: number): number => (sums[first + count] ?? 0) - (sums[first] ?? 0);
    let chosen = usual;
    for (let first = earliest; first <= latest; first++)
      if (sumFrom(first) > sumFrom(chosen) + ROUNDING) chosen = first;
    return chosen;
  };
}

function scoreLines({ text, path, startLine }: Hit, { terms, joined, symbols, locations }: Query): number[] {
  const lines = text.split('\n');
  const matched = lines.map((line) =>
    [...new Set(termsOf(line))].filter((term) => terms.has(term) || joined.has(term)),
  );
  const linesWith = new Map<string, number>();
  for (const term of matched.flat()) linesWith.set(term, (linesWith.get(term) ?? 0) + 1);
  const frames = locations.filter(({ steps }) => steps.at(-1) === baseName(path).toLowerCase());
  const names = [...symbols.keys()];

  return lines.map((line, index) => {
    let score = 0;
    for (const term of matched[index] ?? []) score += (terms.get(term) ?? 1) / (linesWith.get(term) ?? 1);
    const words = names.some((name) => line.includes(name)) ? wordsIn(line, 0) : [];
    for (const name of new Set(words.map((word) => word.name))) {
      const weight = symbols.get(name) ?? 0;
      score += weight * (weight > 0 && declares(line, name) ? WORTH.declaration : WORTH.symbol);
    }
    return frames.some((frame) => frame.line === startLine + index) ? score + WORTH.frame : score;
  });
}

/** The passage alone cannot be parsed, so this asks the line patterns. */
function declares(line: string, name: string): boolean {
  const head = line.trim().slice(0, HEAD_LENGTH);
  return declarationIn(head, /^\s/.test(line) ? 'class' : 'top')?.name === name;
}
