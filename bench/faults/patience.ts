import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '@keystone/runtime';

/** Several times the longest recovery, which waits for a dead sync's lease and job, so that a busy machine passes. */
const PATIENCE_MS = 240_000;
const PAUSE_MS = 250;

/** Tries again until `attempt` stops throwing. */
export async function untilItWorks<Result>(what: string, attempt: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(PAUSE_MS)) {
    try {
      return await withDeadline(attempt(), PATIENCE_MS, 'One attempt');
    } catch (cause) {
      if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}: ${(cause as Error).message}`, { cause });
    }
  }
}
