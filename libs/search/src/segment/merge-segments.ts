import { isPathKey } from '../text/hash.ts';
import { ChunkRow, File, MAX_NARROW_TERMS, Posting, type Tables, Term, writeTables } from './format.ts';
import type { Segment } from './segment.ts';

/** A posting has this many bits for its chunk. */
const MAX_CHUNKS = 2 ** (31 - Posting.shift);

/** Where one segment's files, chunks, strings and sequence start in the merged one. */
interface Offsets {
  file: number;
  chunk: number;
  string: number;
  byte: number;
  word: number;
}

/**
 * One `words` part with the files of all these, in order. It ranks exactly as they do together, but a term is looked up
 * once and its postings lie side by side.
 */
export function mergeSegments(segments: readonly Segment[]): Uint8Array {
  const end: Offsets = { file: 0, chunk: 0, string: 0, byte: 0, word: 0 };
  const starts = segments.map(({ fileCount, chunkCount, tables }) => {
    const start = { ...end };
    end.file += fileCount;
    end.chunk += chunkCount;
    end.string += tables.stringStarts.length - 1;
    end.byte += tables.strings.length;
    end.word += tables.sequence.length;
    return start;
  });
  if (end.chunk >= MAX_CHUNKS) throw new Error(`A segment holds fewer than ${MAX_CHUNKS} chunks.`);

  const { keys, renumbered } = numberTerms(segments);
  const merged: Tables = {
    slots: slotsOf(keys),
    ...mergePostings(segments, starts, keys, renumbered),
    files: new Int32Array((end.file + 1) * File.width),
    chunks: new Int32Array((end.chunk + 1) * ChunkRow.width),
    chunkFiles: new Int32Array(end.chunk),
    chunkLengths: new Int32Array(end.chunk),
    stringStarts: new Int32Array(end.string + 1),
    strings: new Uint8Array(end.byte),
    sequence: keys.length <= MAX_NARROW_TERMS ? new Uint16Array(end.word) : new Int32Array(end.word),
  };
  for (const [index, { tables }] of segments.entries()) {
    const { file, chunk, string, byte, word } = starts[index] as Offsets;
    // Each segment's closing row is overwritten by the next one's first.
    const inFiles = { [File.path]: string, [File.contentId]: string, [File.firstChunk]: chunk };
    copyRows(tables.files, merged.files, file, File.width, inFiles);
    const inChunks = { [ChunkRow.heading]: string, [ChunkRow.sequenceStart]: word };
    copyRows(tables.chunks, merged.chunks, chunk, ChunkRow.width, inChunks);
    copyRows(tables.chunkFiles, merged.chunkFiles, chunk, 1, { 0: file });
    copyRows(tables.stringStarts, merged.stringStarts, string, 1, { 0: byte });
    merged.chunkLengths.set(tables.chunkLengths, chunk);
    merged.strings.set(tables.strings, byte);
    copySequence(tables.sequence, merged.sequence, word, renumbered[index] as Int32Array);
  }
  return writeTables(merged);
}

/** `added` has what to add to the values of each column. */
function copyRows(from: Int32Array, to: Int32Array, row: number, width: number, added: Record<number, number>): void {
  const rows = to.subarray(row * width, row * width + from.length);
  rows.set(from);
  for (const [column, offset] of Object.entries(added))
    for (let at = Number(column); at < rows.length; at += width) rows[at] = (rows[at] as number) + offset;
}

function copySequence(from: Tables['sequence'], to: Tables['sequence'], start: number, numbers: Int32Array): void {
  for (let at = 0; at < from.length; at++) to[start + at] = numbers[from[at] as number] as number;
}

/** A hash table with room for this many terms, as `Segment.findTerm` reads it. */
function emptySlots(termCount: number): Int32Array {
  return new Int32Array(2 ** Math.ceil(Math.log2(1.5 * termCount + 1)));
}

/** The slot that holds the key, or the empty one where it belongs. */
function slotOf(slots: Int32Array, keys: Int32Array, key: number): number {
  const mask = slots.length - 1;
  let slot = key & mask;
  while (slots[slot] !== 0 && keys[slots[slot] as number] !== key) slot = (slot + 1) & mask;
  return slot;
}

function slotsOf(keys: Int32Array): Int32Array {
  const slots = emptySlots(keys.length);
  for (let term = 1; term < keys.length; term++) slots[slotOf(slots, keys, keys[term] as number)] = term;
  return slots;
}

/** The key of each merged term, and for each segment the new number of each of its terms. Number 0 is no term. */
function numberTerms(segments: readonly Segment[]): { keys: Int32Array; renumbered: Int32Array[] } {
  const keys = new Int32Array(segments.reduce((sum, { termCount }) => sum + termCount, 1));
  const slots = emptySlots(keys.length);
  let count = 1;
  const renumbered = segments.map((segment) => {
    const numbers = new Int32Array(segment.termCount);
    for (let term = 1; term < numbers.length; term++) {
      const key = segment.termValue(term, Term.key);
      const slot = slotOf(slots, keys, key);
      if (slots[slot] === 0) {
        keys[count] = key;
        slots[slot] = count++;
      }
      numbers[term] = slots[slot] as number;
    }
    return numbers;
  });
  return { keys: keys.subarray(0, count), renumbered };
}

function mergePostings(
  segments: readonly Segment[],
  starts: readonly Offsets[],
  keys: Int32Array,
  renumbered: readonly Int32Array[],
): Pick<Tables, 'terms' | 'postings'> {
  const terms = new Int32Array((keys.length + 1) * Term.width);
  const counts = new Int32Array(keys.length + 1);
  for (const [index, segment] of segments.entries()) {
    const numbers = renumbered[index] as Int32Array;
    for (let term = 1; term < numbers.length; term++) {
      const number = numbers[term] as number;
      const count = segment.termValue(term + 1, Term.firstPosting) - segment.termValue(term, Term.firstPosting);
      (counts[number] as number) += count;
      (terms[number * Term.width + Term.fileCount] as number) += segment.termValue(term, Term.fileCount);
    }
  }
  const next = new Int32Array(counts.length);
  let total = 0;
  for (let term = 0; term < counts.length; term++) {
    terms[term * Term.width + Term.key] = keys[term] ?? 0;
    terms[term * Term.width + Term.firstPosting] = total;
    next[term] = total;
    total += counts[term] as number;
  }
  const postings = new Int32Array(total);
  for (const [index, segment] of segments.entries()) {
    const [numbers, { file, chunk }] = [renumbered[index] as Int32Array, starts[index] as Offsets];
    const own = segment.tables.postings;
    for (let term = 1; term < numbers.length; term++) {
      const number = numbers[term] as number;
      const offset = (isPathKey(segment.termValue(term, Term.key)) ? file : chunk) << Posting.shift;
      const last = segment.termValue(term + 1, Term.firstPosting);
      let place = next[number] as number;
      for (let at = segment.termValue(term, Term.firstPosting); at < last; at++)
        postings[place++] = (own[at] as number) + offset;
      next[number] = place;
    }
  }
  return { terms, postings };
}
