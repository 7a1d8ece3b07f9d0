import type { Chunk } from '../chunking/chunk-file.ts';
import { joinHeadings } from '../chunking/heading.ts';
import { ChunkRow, Trait } from '../segment/format.ts';
import { fileKey, type Ranked } from './candidate.ts';

/** Long functions can share a chunk, and so run on into each other. This many chunks hold any one of them. */
const MAX_CHUNKS_EACH_WAY = 6;

/** Gives each result its stretch of the file. The best one takes in the other chunks of its function. */
export function withWholeFunction(ranked: readonly Ranked[]): (Ranked & { span: Chunk })[] {
  const [best, ...others] = ranked;
  if (best === undefined) return [];
  const { segment, file, chunk } = best;
  const continues = (one: number): boolean => (segment.chunkValue(one, ChunkRow.traits) & Trait.continues) !== 0;
  const [firstOfFile, endOfFile] = segment.chunkRange(file);
  let [first, last] = [chunk, chunk];
  while (first > Math.max(firstOfFile, chunk - MAX_CHUNKS_EACH_WAY) && continues(first)) first--;
  while (last < Math.min(endOfFile - 1, chunk + MAX_CHUNKS_EACH_WAY) && continues(last + 1)) last++;

  const run = Array.from({ length: last - first + 1 }, (_, index) => segment.chunk(first + index));
  const { end, endLine } = segment.chunk(last);
  const heading = joinHeadings(run.map((one) => one.heading));
  const span = { ...segment.chunk(first), end, endLine, ...(heading === undefined ? {} : { heading }) };
  const rest = others.filter((other) => fileKey(other) !== fileKey(best) || other.chunk < first || other.chunk > last);
  return [{ span, ...best }, ...rest.map((other) => ({ span: other.segment.chunk(other.chunk), ...other }))];
}
