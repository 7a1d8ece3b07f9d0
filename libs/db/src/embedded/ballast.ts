// The ballast is a file that holds disk space for the embedded database. Postgres cannot survive a failed write to its
// log, and even a deletion writes to it. So when the disk refuses a write, the ballast shrinks and the write is repeated.
import { randomBytes } from 'node:crypto';
import { statSync, truncateSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { diskSpace } from '../space.ts';

const STEP_BYTES = 1024 * 1024;
/** Filling it never takes the last of the disk. */
const LEFT_FREE_BYTES = 16 * STEP_BYTES;

/** Its size when whole, on a disk of this size. */
export const wholeBallast = (diskBytes: number): number => Math.min(64 * STEP_BYTES, diskBytes / 4);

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

/** Makes it whole, or as large as there is room for. */
export async function fillBallast(dataDir: string): Promise<void> {
  const { free, total } = diskSpace(dataDir);
  const steps = Math.floor(Math.min(free - LEFT_FREE_BYTES, wholeBallast(total) - ballastBytes(dataDir)) / STEP_BYTES);
  if (steps <= 0) return;
  // Zeros would take no space on a filesystem that compresses.
  const filler = randomBytes(STEP_BYTES);
  for (let step = 0; step < steps; step++) await appendFile(ballastIn(dataDir), filler, { mode: 0o600 });
}
