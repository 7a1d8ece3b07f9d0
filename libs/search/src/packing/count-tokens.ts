import { createRequire } from 'node:module';
import type * as Encoding from 'gpt-tokenizer/encoding/o200k_base';

const SPECIAL_TOKENS_AS_TEXT = { disallowedSpecial: new Set<string>() };
/**
 * o200k_base splits text with a pattern before it merges bytes, and no piece runs past a line break into a line that
 * has something visible and does not start with a slash. Counts of the parts cut there add up exactly.
 */
const STARTS_NEW_PIECE = /(?!\/)[^\S\r\n]*\S/y;
/** Characters in each of the cache's two generations, counting some for each entry's own cost: about 8 MB in all. */
const GENERATION_SIZE = 3_000_000;
const ENTRY_COST = 64;
/** Long enough to make look-ups few, and short enough that trimming a passage recounts little. */
const PART_LENGTH = 200;

let recent = new Map<string, number>();
let older = new Map<string, number>();
let recentSize = 0;
let encoding: typeof Encoding | undefined;

/** Its tables take 50 MB, which the threads that index and search never need. So they are loaded at first use. */
export function loadTokenizer(): typeof Encoding {
  encoding ??= createRequire(import.meta.url)('gpt-tokenizer/encoding/o200k_base') as typeof Encoding;
  return encoding;
}

/** The exact length of the text in o200k_base tokens. */
export function countTokens(text: string): number {
  let total = 0;
  let start = 0;
  for (let next = text.indexOf('\n') + 1; next > 0; next = text.indexOf('\n', next) + 1) {
    // Cutting at each fence gives a passage the same parts, and so cached ones, wherever it stands in an answer.
    if (next - start < PART_LENGTH && text[next] !== '`' && text[next - 2] !== '`' && text[next - 3] !== '`') continue;
    STARTS_NEW_PIECE.lastIndex = next;
    if (!STARTS_NEW_PIECE.test(text)) continue;
    total += countPart(text.slice(start, next));
    start = next;
  }
  return total + countPart(text.slice(start));
}

/** The caches are keyed by the text itself, which must not outlive its deletion. */
export function forgetCountedText(): void {
  [older, recent, recentSize] = [new Map(), new Map(), 0];
  encoding?.clearMergeCache();
}

function countPart(part: string): number {
  const known = recent.get(part);
  if (known !== undefined) return known;
  // A slice would keep its whole parent string alive for as long as it is cached.
  const copy = ` ${part}`.slice(1);
  const count = older.get(copy) ?? loadTokenizer().countTokens(copy, SPECIAL_TOKENS_AS_TEXT);
  recentSize += copy.length + ENTRY_COST;
  if (recentSize > GENERATION_SIZE) [older, recent, recentSize] = [recent, new Map(), copy.length];
  recent.set(copy, count);
  return count;
}
