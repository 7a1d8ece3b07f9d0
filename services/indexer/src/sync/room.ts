import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context } from '../context.ts';

/** Git writes at most tens of megabytes in this time. */
const CHECK_MS = 200;

export function lacksRoom({ storage }: Context): boolean {
  return (storage.refusal('content') ?? storage.refusal('files')) !== undefined;
}

/** Runs a fetch into a clone, and ends it with `storage.full` before it uses up the disk's reserve. */
export async function whileThereIsRoom<Result>(
  { storage }: Context,
  gitDir: string,
  fetch: (full: AbortSignal) => Promise<Result>,
): Promise<Result> {
  storage.requireRoom('files');
  const full = new AbortController();
  const watch = setInterval(() => {
    const refusal = storage.refusal('files');
    if (refusal) full.abort(refusal);
  }, CHECK_MS);
  try {
    return await fetch(full.signal);
  } catch (error) {
    await removePartialPacks(gitDir);
    throw error;
  } finally {
    clearInterval(watch);
  }
}

/** Git leaves behind what it had received when it was stopped. */
async function removePartialPacks(gitDir: string): Promise<void> {
  const folder = join(gitDir, 'objects', 'pack');
  for (const name of await readdir(folder).catch(() => []))
    if (name.startsWith('tmp_')) await rm(join(folder, name), { force: true });
}
