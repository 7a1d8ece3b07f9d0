import type { FileMask } from '../segment/file-mask.ts';
import { File, Posting, Term } from '../segment/format.ts';
import type { Segment } from '../segment/segment.ts';
import { isPathKey } from '../text/hash.ts';
import { rarity } from './bm25.ts';

/** One key, looked up in every segment. */
export interface Lookup {
  /** Its term number in each segment, or 0 where no visible file holds it. */
  readonly numbers: readonly number[];
  /** How many visible chunks and files hold it. */
  readonly chunks: number;
  readonly files: number;
}

/** The mask of each segment, in their order. A segment without one is visible whole. */
export type Visibility = readonly (FileMask | undefined)[];

interface Totals {
  chunks: number;
  files: number;
  /** In terms. */
  length: number;
}

interface Statistics {
  readonly totals: Totals;
  readonly lookups: Map<number, Lookup>;
}

/** About 32 MB of numbers, counting some for each entry's own cost. */
const MAX_CELLS = 4_000_000;
const ENTRY_CELLS = 20;
/** The length of a mask's key. */
const MASK_CELLS = 6;
/** Finding one file's postings takes about as long as reading this many. */
const SEEK_COST = 24;

const serials = new WeakMap<Segment, number>();
const unmaskedTotals = new WeakMap<Segment, Totals>();
const remembered = new Map<string, Statistics>();
let nextSerial = 0;
let cells = 0;

/**
 * A look-up misses the processor's cache in every segment, and most words come up again and again. So look-ups are
 * kept for exactly this list of segments and masks, since any other has other statistics. They hold no text.
 */
function statisticsOf(segments: readonly Segment[], visible: Visibility): Statistics {
  if (cells > MAX_CELLS) {
    remembered.clear();
    cells = 0;
  }
  for (const segment of segments) if (!serials.has(segment)) serials.set(segment, nextSerial++);
  const name = segments.map((segment, index) => `${serials.get(segment)} ${visible[index]?.key ?? ''}`).join();
  let statistics = remembered.get(name);
  if (!statistics) {
    statistics = { totals: totalsOf(segments, visible), lookups: new Map() };
    remembered.set(name, statistics);
    cells += segments.length + visible.filter(Boolean).length * MASK_CELLS + ENTRY_CELLS;
  }
  return statistics;
}

function totalsOf(segments: readonly Segment[], visible: Visibility): Totals {
  const totals = { chunks: 0, files: 0, length: 0 };
  for (const [index, segment] of segments.entries()) {
    const mask = visible[index];
    const own = (mask ? undefined : unmaskedTotals.get(segment)) ?? countFiles(segment, mask);
    if (!mask) unmaskedTotals.set(segment, own);
    totals.chunks += own.chunks;
    totals.files += own.files;
    totals.length += own.length;
  }
  return totals;
}

/** A file with no chunks, such as a lock file that only grep reaches, takes no part in ranking. */
function countFiles(segment: Segment, mask: FileMask | undefined): Totals {
  const totals = { chunks: 0, files: 0, length: 0 };
  for (let file = 0; file < segment.fileCount; file++) {
    const chunks = segment.fileValue(file + 1, File.firstChunk) - segment.fileValue(file, File.firstChunk);
    if (chunks === 0 || mask?.has(file) === false) continue;
    totals.chunks += chunks;
    totals.files++;
    totals.length += segment.fileValue(file, File.length);
  }
  return totals;
}

/** How many postings of the term are in visible files, and in how many files. */
function frequencies(segment: Segment, term: number, mask: FileMask | undefined): [postings: number, files: number] {
  const postings = segment.postings(term);
  if (!mask) return [postings.length, segment.termValue(term, Term.fileCount)];
  const targetsFiles = isPathKey(segment.termValue(term, Term.key));
  if (!targetsFiles && mask.bytes.length >= segment.fileCount && mask.hidden.length * SEEK_COST < postings.length)
    return withoutFiles(segment, term, mask.hidden);
  const { chunkFiles } = segment.tables;
  let [count, files, latest] = [0, 0, -1];
  for (const posting of postings) {
    const target = posting >> Posting.shift;
    const file = targetsFiles ? target : (chunkFiles[target] as number);
    if (!mask.has(file)) continue;
    count++;
    if (file !== latest) files++;
    latest = file;
  }
  return [count, files];
}

/** The same by subtraction, which is quicker when a common term meets a mask that hides little. */
function withoutFiles(segment: Segment, term: number, hidden: readonly number[]): [postings: number, files: number] {
  let [count, files] = [segment.postings(term).length, segment.termValue(term, Term.fileCount)];
  for (const file of hidden) {
    if (file >= segment.fileCount) break;
    const [first, end] = segment.chunkRange(file);
    const held = segment.seek(term, end) - segment.seek(term, first);
    count -= held;
    if (held > 0) files--;
  }
  return [count, files];
}

/**
 * The visible files of one search as one collection. Statistics are whole-number sums over those files, so neither
 * hidden files nor the way that files are split into segments can change them.
 */
export class Corpus {
  readonly segments: readonly Segment[];
  readonly visible: Visibility;
  readonly chunkCount: number;
  readonly fileCount: number;
  readonly meanChunkLength: number;
  readonly meanFileLength: number;
  readonly #lookups: Map<number, Lookup>;

  constructor(segments: readonly Segment[], visible: Visibility = []) {
    const { totals, lookups } = statisticsOf(segments, visible);
    this.segments = segments;
    this.visible = visible;
    this.#lookups = lookups;
    this.chunkCount = totals.chunks;
    this.fileCount = totals.files;
    this.meanChunkLength = (totals.length + 1) / Math.max(1, totals.chunks);
    this.meanFileLength = (totals.length + 1) / Math.max(1, totals.files);
  }

  lookUp(key: number): Lookup {
    const known = this.#lookups.get(key);
    if (known !== undefined) return known;
    const lookup = { numbers: [] as number[], chunks: 0, files: 0 };
    for (const [index, segment] of this.segments.entries()) {
      const term = segment.findTerm(key);
      const [chunks, files] = term === 0 ? [0, 0] : frequencies(segment, term, this.visible[index]);
      lookup.numbers.push(files === 0 ? 0 : term);
      lookup.chunks += chunks;
      lookup.files += files;
    }
    this.#lookups.set(key, lookup);
    cells += this.segments.length + ENTRY_CELLS;
    return lookup;
  }

  chunkRarity(lookup: Lookup): number {
    return rarity(lookup.chunks, this.chunkCount);
  }

  fileRarity(lookup: Lookup): number {
    return rarity(lookup.files, this.fileCount);
  }
}
