import type { Hit } from './hit.ts';
import { analyse } from './query/analyse.ts';
import { DECLARING_WORDS } from './query/kind.ts';
import type { FileFilter } from './ranking/file-filter.ts';
import type { FileMask } from './segment/file-mask.ts';
import { Posting } from './segment/format.ts';
import type { Segment } from './segment/segment.ts';
import { Field, hash } from './text/hash.ts';
import { wholeName } from './text/terms.ts';
import { wordsOf } from './text/words.ts';

interface Searched {
  readonly query: string;
  readonly segments: readonly { readonly segment: Segment; readonly visible?: FileMask | undefined }[];
  readonly filter?: FileFilter | undefined;
}

/**
 * The name that a query for a symbol asks for, if no file that was searched has it. The index knows only stems, so the
 * hits decide the exact spelling. When they do not include every chunk that has the stem, nothing is claimed.
 */
export function missingName({ query, segments, filter }: Searched, hits: readonly Hit[]): string | undefined {
  const { kind, symbols } = hits[0]?.query ?? analyse(query);
  // The pattern that finds symbols reads only ASCII, and would take part of another name for the whole.
  if (kind !== 'symbol' || /[^ -~]/.test(query)) return undefined;
  // A lone word in lower case may as well be a topic.
  if (/^[a-z]+$/.test(query.trim())) return undefined;
  // A qualifier, as in `Ledger.post`, weighs less than the name.
  const [name, other] = [...symbols.keys()].filter((word) => symbols.get(word) === 1 && !DECLARING_WORDS.has(word));
  if (name === undefined || other !== undefined || wordsOf(name).length !== 1) return undefined;
  const spelling = new RegExp(`(?<![a-z\\d])${name.replaceAll('$', '')}(?![a-z\\d])`, 'i');
  // One word may be a part of a longer name, or plain English, which any of its forms answers.
  const isOneWord = /^[A-Za-z][a-z]*$/.test(name);
  const spells = (text: string): boolean =>
    isOneWord ? text.toLowerCase().includes(name.toLowerCase()) : spelling.test(text);
  if (hits.some(({ path, text }) => spells(path) || spells(text))) return undefined;

  const key = hash(wholeName(name), Field.text);
  const isNowhere = segments.every(({ segment, visible }) =>
    segment.postings(segment.findTerm(key)).every((posting) => {
      const chunk = posting >> Posting.shift;
      const file = segment.tables.chunkFiles[chunk] ?? 0;
      if (visible?.has(file) === false || filter?.(segment.path(file)) === false) return true;
      const [contentId, { startLine, endLine }] = [segment.contentId(file), segment.chunk(chunk)];
      const covers = (hit: Hit): boolean =>
        hit.contentId === contentId && hit.startLine <= startLine && hit.endLine >= endLine;
      return !isOneWord && hits.some(covers);
    }),
  );
  return isNowhere ? name : undefined;
}
