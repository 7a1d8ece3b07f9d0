import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const MB = 1024 * 1024;

export function gitLines(checkout: string, ...args: string[]): string[] {
  return execFileSync('git', ['-C', checkout, ...args], { encoding: 'utf8', maxBuffer: 256 * MB })
    .trim()
    .split('\n');
}

export function folderBytes(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

const SAMPLE_MS = 250;

/** How much larger the folder is after the work, and was at the most during it. */
export async function growthDuring(
  folder: string,
  work: () => Promise<unknown>,
): Promise<{ end: number; peak: number }> {
  const before = folderBytes(folder);
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, folderBytes(folder) - before)), SAMPLE_MS);
  await work().finally(() => clearInterval(sampling));
  const end = folderBytes(folder) - before;
  return { end, peak: Math.max(peak, end) };
}
