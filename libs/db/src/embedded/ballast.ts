// The ballast is a file that holds disk space for the embedded database. Postgres cannot survive a failed write to its
// log, and even a deletion writes to it. So when the disk refuses a write, the ballast shrinks and the write is repeated.
import { randomBytes } from 'node:crypto';
import { statSync, truncateSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';

const STEP_BYTES = 1024 * 1024;
export const BALLAST_BYTES = 64 * STEP_BYTES;

const ballastIn = (dataDir: string): string => join(dataDir, 'ballast');

export function ballastBytes(dataDir: string): number {
  return statSync(ballastIn(dataDir), { throwIfNoEntry: false })?.size ?? 0;
}

/** Frees only a little, since whatever filled the disk would take the rest. Returns false once none is left. */
export function spendBallast(dataDir: string): boolean {
  const size = ballastBytes(dataDir);
  if (size > 0) truncateSync(ballastIn(dataDir), Math.max(0, size - STEP_BYTES));
  return size > 0;
}

/** Grows it towards its full size, by no more than `spareBytes`. */
export async function fillBallast(dataDir: string, spareBytes: number): Promise<void> {
  const steps = Math.floor(Math.min(spareBytes, BALLAST_BYTES - ballastBytes(dataDir)) / STEP_BYTES);
  if (steps <= 0) return;
  // Zeros would take no space on a filesystem that compresses.
  const filler = randomBytes(STEP_BYTES);
  for (let step = 0; step < steps; step++) await appendFile(ballastIn(dataDir), filler, { mode: 0o600 });
}
