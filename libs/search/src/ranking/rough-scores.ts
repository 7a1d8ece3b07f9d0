import { File, Posting, Term } from '../segment/format.ts';
import type { Segment } from '../segment/segment.ts';
import { CHUNK_BM25, FILE_BM25, halfCount } from './bm25.ts';
import type { Corpus } from './corpus.ts';
import type { Matching } from './matching.ts';
import type { WeightedSymbol, WeightedTerm } from './weighted-terms.ts';

/**
 * These weights are relative to 1 for a chunk's own text. They only have to get the right chunks onto the shortlist.
 */
const BLEND = { file: 0.6, fileName: 0.3, folder: 0.1, name: 0.2, heading: 0.1, bm25: CHUNK_BM25 };
/** A message is in the chunk that has all of its words, once each, whatever that chunk and its file are about. */
const MESSAGE_BLEND = {
  file: 0.05,
  fileName: 0.05,
  folder: 0.02,
  name: 0,
  heading: 0,
  bm25: { saturation: 0.2, lengthEffect: 0.5 },
};

let memory = new Float64Array(0);

/** Sums postings over one segment. All instances share their memory, so each is valid until the next is made. */
export class RoughScores {
  readonly ofChunk: Float64Array;
  /** What all the chunks of a file share. */
  readonly ofFile: Float64Array;
  readonly bestChunkOfFile: Float64Array;
  readonly #segment: Segment;
  readonly #index: number;
  readonly #corpus: Corpus;
  readonly #blend: typeof BLEND;

  constructor({ corpus, query }: Matching, segment: Segment, index: number) {
    const { chunkCount, fileCount } = segment;
    const cells = chunkCount + 2 * fileCount;
    if (memory.length < cells) memory = new Float64Array(cells);
    memory.fill(0, 0, cells);
    this.ofChunk = memory;
    this.ofFile = memory.subarray(chunkCount);
    this.bestChunkOfFile = memory.subarray(chunkCount + fileCount);
    this.#segment = segment;
    this.#index = index;
    this.#corpus = corpus;
    this.#blend = query.kind === 'message' ? MESSAGE_BLEND : BLEND;
  }

  addText({ text, chunkWeight, fileWeight }: WeightedTerm): void {
    const term = text.numbers[this.#index] ?? 0;
    if (term === 0) return;
    const { ofChunk, ofFile, bestChunkOfFile } = this;
    const { postings, chunkFiles, chunkLengths, files } = this.#segment.tables;
    // This is the hottest loop of a search, so all that does not vary is worked out before it.
    const { name, heading, bm25, file: fileShare } = this.#blend;
    const { meanChunkLength, meanFileLength } = this.#corpus;
    const chunkBase = halfCount(bm25, 0);
    const chunkSlope = (halfCount(bm25, 1) - chunkBase) / meanChunkLength;
    const fileBase = halfCount(FILE_BM25, 0);
    const fileSlope = (halfCount(FILE_BM25, 1) - fileBase) / meanFileLength;
    const { shift, countMask, inName, inHeading } = Posting;
    const { width: fileWidth, firstChunk: firstChunkColumn, length: lengthColumn } = File;
    const sharedWeight = fileShare * fileWeight;
    const end = this.#segment.termValue(term + 1, Term.firstPosting);
    for (let at = this.#segment.termValue(term, Term.firstPosting); at < end; ) {
      let posting = postings[at] as number;
      const file = chunkFiles[posting >> shift] as number;
      const fileEnd = (files[(file + 1) * fileWidth + firstChunkColumn] as number) << shift;
      let inFile = 0;
      let best = bestChunkOfFile[file] as number;
      // One posting is always taken, so that the loop ends even if the tables are damaged.
      do {
        const chunk = posting >> shift;
        const count = posting & countMask;
        let share = count / (count + chunkBase + chunkSlope * (chunkLengths[chunk] as number));
        if (posting & inName) share += name;
        if (posting & inHeading) share += heading;
        const score = (ofChunk[chunk] as number) + chunkWeight * share;
        ofChunk[chunk] = score;
        if (score > best) best = score;
        inFile += count;
        posting = ++at < end ? (postings[at] as number) : fileEnd;
      } while (posting < fileEnd);
      const half = fileBase + fileSlope * (files[file * fileWidth + lengthColumn] as number);
      ofFile[file] = (ofFile[file] as number) + (sharedWeight * inFile) / (inFile + half);
      bestChunkOfFile[file] = best;
    }
  }

  addPath({ path, pathWeight }: WeightedTerm): void {
    const term = path.numbers[this.#index] ?? 0;
    if (term === 0) return;
    const end = this.#segment.termValue(term + 1, Term.firstPosting);
    for (let at = this.#segment.termValue(term, Term.firstPosting); at < end; at++) {
      const posting = this.#segment.tables.postings[at] ?? 0;
      const file = posting >> Posting.shift;
      const share = posting & (Posting.inName | Posting.isName) ? this.#blend.fileName : this.#blend.folder;
      this.ofFile[file] = (this.ofFile[file] ?? 0) + share * pathWeight;
    }
  }

  addSymbol({ lookup, weight }: WeightedSymbol): void {
    const term = lookup.numbers[this.#index] ?? 0;
    if (term === 0) return;
    for (const posting of this.#segment.postings(term)) this.addToChunk(posting >> Posting.shift, weight);
  }

  addToChunk(chunk: number, value: number): void {
    const file = this.#segment.tables.chunkFiles[chunk] ?? 0;
    const score = (this.ofChunk[chunk] ?? 0) + value;
    this.ofChunk[chunk] = score;
    this.bestChunkOfFile[file] = Math.max(this.bestChunkOfFile[file] ?? 0, score);
  }
}
