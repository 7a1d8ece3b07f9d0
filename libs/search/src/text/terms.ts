import anyAscii from 'any-ascii';
import { stemmer } from 'stemmer';
import { LONE_LETTER, wordsOf } from './words.ts';

/** A word's terms: one for each part, and one for the whole when that says more (`getUser`, `get_user`, `.NET`). */
export interface WordTerms {
  readonly parts: readonly string[];
  readonly whole: string | undefined;
}

/** Longer runs are encoded data. Their start is enough to find them by. */
const MAX_WORD_LENGTH = 96;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const ASCII_PARTS = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;
const UNICODE_PARTS = new RegExp(
  String.raw`[${UNSPACED}]+|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|(?:(?![${UNSPACED}])[\p{Lo}\p{Lm}\p{M}])+`,
  'gu',
);
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');
const ACCENTS = /[\u0300-\u036f]/g;
const NON_ASCII = /[\u0080-\uffff]/;
/** Letters such as `ł`, `ø` and `æ`, which Unicode does not take apart into a plain letter and an accent. */
const OTHER_LATIN = /(?![a-z])\p{sc=Latin}/gu;
const SIGNED_LETTER = new RegExp(String.raw`${LONE_LETTER}(?:[#♯]|\+\+)$`, 'u');
const SIGNED_WORD = /^\.|\+\+$/;

/**
 * A word's lower-case parts, as they are typed on an English keyboard. Scripts that are written without spaces give
 * bigrams. A lone letter keeps its sign, since `C#` and `C++` are not `C`.
 */
export function splitWord(word: string): string[] {
  const parts = NON_ASCII.test(word) ? spelledParts(word).map(withPlainLetters) : spelledParts(word);
  const signed = SIGNED_LETTER.exec(word)?.[0];
  return signed === undefined ? parts : parts.with(-1, signed.toLowerCase().replace('♯', '#'));
}

/** The same parts with their own letters and no sign, which is how the indexes of 0.1.0 hold them. */
export function spelledParts(word: string): string[] {
  if (!NON_ASCII.test(word)) {
    return (word.slice(0, MAX_WORD_LENGTH).match(ASCII_PARTS) ?? []).map((part) => part.toLowerCase());
  }
  const plain = word.normalize('NFKD').replace(ACCENTS, '').normalize('NFC');
  return (plain.match(UNICODE_PARTS) ?? []).flatMap((part) => (isUnspaced(part) ? bigrams(part) : part.toLowerCase()));
}

function withPlainLetters(part: string): string {
  return part.replace(OTHER_LATIN, (letter) => anyAscii(letter).toLowerCase() || letter);
}

export function isUnspaced(part: string): boolean {
  return part.charCodeAt(0) > 0xe00 && UNSPACED_START.test(part);
}

function bigrams(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  return characters.slice(1).map((character, index) => characters[index] + character);
}

const MAX_CACHED_STEMS = 50_000;
/** V8 keeps a longer substring as a view of its parent, so caching one would pin a whole file in memory. */
const MAX_CACHED_LENGTH = 12;
const LOWER_A = 97;
const stems = new Map<string, string>();

export function stem(part: string): string {
  if (part.length <= 2 || part.charCodeAt(part.length - 1) < LOWER_A) return part;
  if (part.length > MAX_CACHED_LENGTH) return stemmer(part);
  let result = stems.get(part);
  if (result === undefined) {
    if (stems.size >= MAX_CACHED_STEMS) stems.clear();
    result = stemmer(part);
    stems.set(part, result);
  }
  return result;
}

export function isCompound(parts: readonly string[]): boolean {
  return parts.length > 1 && !parts.some(isUnspaced);
}

/** The word in one piece, if its parts do not say it all. */
export function wholeOf(word: string, parts: readonly string[]): string | undefined {
  if (isCompound(parts)) return parts.join('');
  const [only = '', other] = parts;
  const isSigned = other === undefined && SIGNED_WORD.test(word) && !SIGNED_WORD.test(only);
  return isSigned ? (word.startsWith('.') ? `.${only}` : `${only}++`) : undefined;
}

export function termsOfWord(word: string): WordTerms {
  const parts = splitWord(word);
  const whole = wholeOf(word, parts);
  return { parts: parts.map(stem), whole: whole === undefined ? undefined : stem(whole) };
}

const MAX_CACHED_WORDS = 20_000;
const termsByWord = new Map<string, readonly string[]>();

function allTermsOf(word: string): readonly string[] {
  let terms = termsByWord.get(word);
  if (terms === undefined) {
    const { parts, whole } = termsOfWord(word);
    terms = whole === undefined ? parts : [...parts, whole];
    if (termsByWord.size >= MAX_CACHED_WORDS) termsByWord.clear();
    if (word.length <= MAX_CACHED_LENGTH) termsByWord.set(word, terms);
  }
  return terms;
}

/** Every term of a short text, such as a path or a heading. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text)) for (const term of allTermsOf(word)) terms.push(term);
  return terms;
}

/** One term for a whole name, however its words are joined. */
export function wholeName(name: string): string {
  return stem(wordsOf(name).flatMap(splitWord).join(''));
}
