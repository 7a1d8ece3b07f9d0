import { mkdir, open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { newId, withDeadline } from '@keystone/runtime';
import { type Archive, TIMEOUT_MS, unavailable } from './archive.ts';

function unless(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

/** A new name survives a power cut only once its folder is flushed. */
async function flush(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

async function write(file: string, bytes: Buffer): Promise<void> {
  const folder = dirname(file);
  const draft = `${file}.${newId()}.partial`;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, bytes, { mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  await flush(folder);
  await flush(dirname(folder));
}

let previous: Promise<unknown> = Promise.resolve();

/**
 * A call to a network volume whose server is down blocks one of the process's four file threads until that is back.
 * Sign-in, name look-ups and the index cache need those threads too, so the archive makes one call at a time.
 */
function inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
  let wanted = true;
  const turn = previous.then(() => (wanted ? call() : Promise.reject(new Error('Nobody waits for this call.'))));
  previous = turn.catch(() => undefined);
  return withDeadline(turn, TIMEOUT_MS, "The archive's folder").finally(() => (wanted = false));
}

export function folderArchive(root: string): Archive {
  /** The folder is never created here: if it is missing, its volume may not be mounted. */
  async function at<Result>(name: string, use: (file: string) => Promise<Result>): Promise<Result> {
    try {
      return await inTurn(() => stat(root).then(() => use(join(root, name))));
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      const reason = code === 'ENOENT' ? 'does not exist' : code ? `cannot be used (${code})` : 'does not answer';
      throw unavailable(`The archive's folder ${reason}.`, cause);
    }
  }
  return {
    put: (name, bytes) => at(name, (file) => write(file, bytes)),
    get: (name) => at(name, (file) => readFile(file).catch(unless('ENOENT'))),
    remove: (name) => at(name, (file) => rm(file).catch(unless('ENOENT'))),
  };
}
