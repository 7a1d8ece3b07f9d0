import type { Chunk } from '../chunking/chunk-file.ts';
import { ChunkRow, File, Posting, readTables, type Tables, Term } from './format.ts';

export interface SegmentFile {
  readonly path: string;
  readonly contentId: string;
  readonly chunks: readonly Chunk[];
}

export interface OpenOptions {
  /** The caller has checked the bytes. Finding damage here takes every one of them. */
  readonly verified?: boolean;
  /** For bytes that may be on disk. It is told of a long stretch that is about to be read. */
  readonly readAhead?: (stretch: ArrayBufferView) => void;
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** A read-only view of a built segment. Files, chunks and terms are addressed by their numbers within it. */
export class Segment {
  readonly byteLength: number;
  readonly fileCount: number;
  readonly chunkCount: number;
  readonly termCount: number;
  readonly tables: Tables;
  readonly readAhead: OpenOptions['readAhead'];
  readonly #paths: (string | undefined)[];

  constructor(bytes: Uint8Array, { verified = false, readAhead }: OpenOptions) {
    this.readAhead = readAhead;
    this.tables = readTables(bytes, verified);
    this.byteLength = bytes.byteLength;
    this.fileCount = this.tables.files.length / File.width - 1;
    this.chunkCount = this.tables.chunkFiles.length;
    this.termCount = this.tables.terms.length / Term.width - 1;
    this.#paths = new Array(this.fileCount);
  }

  /** Every file with its chunks, decoded afresh on each call. */
  files(): SegmentFile[] {
    return Array.from({ length: this.fileCount }, (_, file) => {
      const [first, end] = this.chunkRange(file);
      const chunks = Array.from({ length: end - first }, (_, index) => this.chunk(first + index));
      return { path: this.path(file), contentId: this.contentId(file), chunks };
    });
  }

  path(file: number): string {
    this.#paths[file] ??= this.#string(this.fileValue(file, File.path));
    return this.#paths[file];
  }

  contentId(file: number): string {
    return this.#string(this.fileValue(file, File.contentId));
  }

  /** A file's first chunk, and the one after its last. */
  chunkRange(file: number): [number, number] {
    return [this.fileValue(file, File.firstChunk), this.fileValue(file + 1, File.firstChunk)];
  }

  /** The first of a file's chunks that holds the line. */
  chunkAtLine(file: number, line: number): number | undefined {
    const [first, end] = this.chunkRange(file);
    for (let chunk = first; chunk < end; chunk++) if (this.chunkValue(chunk, ChunkRow.endLine) >= line) return chunk;
    return undefined;
  }

  chunk(chunk: number): Chunk {
    const heading = this.#string(this.chunkValue(chunk, ChunkRow.heading));
    return {
      startLine: this.chunkValue(chunk, ChunkRow.startLine),
      endLine: this.chunkValue(chunk, ChunkRow.endLine),
      start: this.chunkValue(chunk, ChunkRow.start),
      end: this.chunkValue(chunk, ChunkRow.end),
      ...(heading === '' ? {} : { heading }),
    };
  }

  /** The number of the term with this key, or 0 when the segment lacks it. */
  findTerm(key: number): number {
    const { slots, terms } = this.tables;
    const mask = slots.length - 1;
    for (let slot = key & mask; ; slot = (slot + 1) & mask) {
      const term = slots[slot] ?? 0;
      if (term === 0 || terms[term * Term.width + Term.key] === key) return term;
    }
  }

  postings(term: number): Int32Array {
    return this.tables.postings.subarray(
      this.termValue(term, Term.firstPosting),
      this.termValue(term + 1, Term.firstPosting),
    );
  }

  /** The place in `tables.postings` of the term's first posting at or after the target. */
  seek(term: number, target: number): number {
    return this.#seekBetween(
      this.termValue(term, Term.firstPosting),
      this.termValue(term + 1, Term.firstPosting),
      target,
    );
  }

  /** The term's posting for one chunk or file, or 0. */
  posting(term: number, target: number): number {
    if (term === 0) return 0;
    return this.postingBetween(
      this.termValue(term, Term.firstPosting),
      this.termValue(term + 1, Term.firstPosting),
      target,
    );
  }

  /** The same, within a stretch of one term's postings. */
  postingBetween(start: number, end: number, target: number): number {
    const at = this.#seekBetween(start, end, target);
    const posting = at < end ? (this.tables.postings[at] ?? 0) : 0;
    return posting >> Posting.shift === target ? posting : 0;
  }

  #seekBetween(start: number, end: number, target: number): number {
    const { postings } = this.tables;
    const least = target << Posting.shift;
    let low = start;
    for (let high = end; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((postings[middle] as number) < least) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  termValue(term: number, column: number): number {
    return this.tables.terms[term * Term.width + column] ?? 0;
  }

  fileValue(file: number, column: number): number {
    return this.tables.files[file * File.width + column] ?? 0;
  }

  chunkValue(chunk: number, column: number): number {
    return this.tables.chunks[chunk * ChunkRow.width + column] ?? 0;
  }

  #string(number: number): string {
    const { strings, stringStarts } = this.tables;
    return decoder.decode(strings.subarray(stringStarts[number], stringStarts[number + 1]));
  }
}

/** Reads a segment in place, so `bytes` must not change afterwards. Throws if it is damaged or of another format. */
export function openSegment(bytes: Uint8Array, options: OpenOptions = {}): Segment {
  return new Segment(bytes, options);
}
