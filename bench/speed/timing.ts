import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const BYSTANDER_PAUSE_MS = 30;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], share: number): number {
  const value = samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
  if (value === undefined) throw new Error('Nothing was measured.');
  return value;
}

type Side = (query: string) => Promise<unknown>;

export interface Pair {
  query: string;
  times: [number, number];
}

/** Each query's time on each side. They take turns, and turns at going first, so that other load hits both alike. */
export async function interleaved(queries: readonly string[], first: Side, second: Side): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (const [index, query] of queries.entries()) {
    const times: Pair['times'] = [0, 0];
    for (const side of index % 2 ? [1, 0] : [0, 1]) times[side] = await timed(() => (side ? second : first)(query));
    pairs.push({ query, times });
  }
  return pairs;
}

/** The p50 of each side. */
export function medians(pairs: readonly Pair[]): [number, number] {
  const of = (side: 0 | 1): number =>
    percentile(
      pairs.map(({ times }) => times[side]),
      0.5,
    );
  return [of(0), of(1)];
}

/** The times of someone who asks these queries in turn, with a pause after each, until the work ends. */
export async function timesWhile(work: Promise<unknown>, queries: readonly string[], ask: Side): Promise<number[]> {
  const times: number[] = [];
  let done = false;
  const ended = work.finally(() => (done = true));
  while (!done) {
    times.push(await timed(() => ask(queries[times.length % queries.length] as string)));
    await sleep(BYSTANDER_PAUSE_MS);
  }
  await ended;
  return times;
}

export async function p95While(work: Promise<unknown>, queries: readonly string[], ask: Side): Promise<number> {
  return percentile(await timesWhile(work, queries, ask), 0.95);
}

/** The peak resident size of a process and its threads, since it started. Linux only. */
export async function peakMegabytes(pid: number | undefined): Promise<number> {
  return Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}
