import type { Query } from '../query/analyse.ts';
import { type Place, type Scored, Shortlist } from '../ranking/candidate.ts';
import type { Corpus } from '../ranking/corpus.ts';
import type { FileFilter } from '../ranking/file-filter.ts';
import { File } from '../segment/format.ts';
import { ROLES } from '../text/role.ts';
import { signsOf, type Vectors } from './vectors.ts';

/** The vectors of the files of a merged segment from `firstFile` on, which were a segment of their own. */
export interface VectorRun {
  readonly firstFile: number;
  readonly vectors: Vectors;
}

interface PlacedRun extends VectorRun {
  readonly firstChunk: number;
}

/** The query's vector, and the vectors of each segment that has them, in the order of the segments. */
export interface Meaning {
  readonly query: Float32Array;
  readonly vectors: readonly (Vectors | readonly VectorRun[] | undefined)[];
}

/** Chunks that the first pass hands on to be compared in full. A search of no more than this is exact. */
const RESCORED = 4096;
/** How many of the nearest chunks become candidates: of the kind of file that the query wants, and of the others. */
const NEAREST = { wanted: 40, others: 24 };

let roughScores = new Int16Array(0);

/** Compares a query with the visible chunks. A chunk's scores come from its own vector alone, so hidden ones move nothing. */
export class Similarity {
  readonly #corpus: Corpus;
  readonly #query: Float32Array;
  /** For each segment, in the order of their files. */
  readonly #runs: readonly (readonly PlacedRun[])[];

  constructor(corpus: Corpus, { query, vectors }: Meaning) {
    const length = Math.sqrt(query.reduce((sum, value) => sum + value ** 2, 0));
    this.#corpus = corpus;
    this.#query = query.map((value) => value / length);
    this.#runs = corpus.segments.map((segment, index) => {
      const own = vectors[index] ?? [];
      return ('dimensions' in own ? [{ firstFile: 0, vectors: own }] : own)
        .filter((run) => run.vectors.dimensions === query.length)
        .map((run) => ({ ...run, firstChunk: segment.fileValue(run.firstFile, File.firstChunk) }));
    });
  }

  /** The cosine, or undefined for a chunk without a vector. */
  of(place: Pick<Place, 'segmentIndex' | 'chunk'>): number | undefined {
    const run = this.#runs[place.segmentIndex]?.findLast(({ firstChunk }) => firstChunk <= place.chunk);
    const chunk = place.chunk - (run?.firstChunk ?? 0);
    const scale = run?.vectors.scales[chunk];
    if (!run || !scale) return undefined;
    const { values, dimensions } = run.vectors;
    const query = this.#query;
    let sum = 0;
    for (let at = 0, cell = chunk * dimensions; at < dimensions; at++, cell++)
      sum += (query[at] as number) * (values[cell] as number);
    return sum * scale;
  }

  /** Documents are nearer to a question than code is, so each kind has a list of its own and neither crowds the other out. */
  nearest({ kind, roles }: Query, filter: FileFilter | undefined): Scored[] {
    const isWanted = ROLES.map((role) => role === (kind === 'howTo' ? 'doc' : 'source') || roles.has(role));
    const [wanted, others] = [new Shortlist(NEAREST.wanted), new Shortlist(NEAREST.others)];
    const cut = this.#firstPass(filter);
    const scores = roughScores;
    let first = 0;
    for (const [segmentIndex, segment] of this.#corpus.segments.entries()) {
      for (let chunk = 0; chunk < segment.chunkCount; chunk++) {
        if ((scores[first + chunk] as number) < cut) continue;
        const file = segment.tables.chunkFiles[chunk] as number;
        const list = isWanted[segment.fileValue(file, File.role)] ? wanted : others;
        const score = this.of({ segmentIndex, chunk }) ?? 0;
        if (score >= list.threshold) list.add({ segment, segmentIndex, file, chunk, score });
      }
      first += segment.chunkCount;
    }
    return [...wanted.best(), ...others.best()];
  }

  /**
   * Fills `roughScores` with the number of signs that each chunk shares with the query, or -1 if it is not searched.
   * Returns the least score that goes on. That is found by counting, so no tie is split.
   */
  #firstPass(filter: FileFilter | undefined): number {
    const { segments, visible } = this.#corpus;
    const chunks = segments.reduce((sum, { chunkCount }) => sum + chunkCount, 0);
    if (roughScores.length < chunks) roughScores = new Int16Array(chunks);
    const scores = roughScores.fill(-1, 0, chunks);
    const wanted = signsOf(this.#query);
    const counts = new Int32Array(32 * wanted.length + 1);
    let first = 0;
    for (const [index, segment] of segments.entries()) {
      for (const { firstFile, firstChunk, vectors } of this.#runs[index] ?? []) {
        const { scales, signs } = vectors;
        for (let file = firstFile; file < segment.fileCount; file++) {
          const start = segment.fileValue(file, File.firstChunk) - firstChunk;
          if (start >= scales.length) break;
          if (visible[index]?.has(file) === false || filter?.(segment.path(file)) === false) continue;
          const end = segment.fileValue(file + 1, File.firstChunk) - firstChunk;
          for (let chunk = start; chunk < end; chunk++) {
            if (!scales[chunk]) continue;
            const score = sharedSigns(wanted, signs, chunk * wanted.length);
            scores[first + firstChunk + chunk] = score;
            counts[score] = (counts[score] as number) + 1;
          }
        }
      }
      first += segment.chunkCount;
    }
    let cut = counts.length;
    for (let kept = 0; cut > 0 && kept < RESCORED; ) kept += counts[--cut] as number;
    return cut;
  }
}

/** JavaScript has no instruction that counts bits, so they are added in pairs, then fours, then bytes. */
function sharedSigns(wanted: Int32Array, signs: Int32Array, start: number): number {
  let count = 0;
  for (let word = 0; word < wanted.length; word++) {
    let bits = ~((wanted[word] as number) ^ (signs[start + word] as number));
    bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}
