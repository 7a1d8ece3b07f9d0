import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { distFile, sha256 } from '@keystone/runtime';

const MIGRATIONS = distFile('../libs/db/src/migrations');
const ENGINE = distFile('../libs/db/src/embedded/initdb.worker.ts');

/** Copies a data folder that `make` fills only once for each `key`, since making it takes far longer than copying. */
async function copyTemplate(key: string, dataDir: string, make: (folder: string) => Promise<void>): Promise<void> {
  const { dependencies } = JSON.parse(await readFile(distFile('../package.json'), 'utf8'));
  const versions = `${dependencies['@electric-sql/pglite']} ${dependencies.bullmq} ${await readFile(ENGINE, 'utf8')}`;
  const template = join(
    tmpdir(),
    `keystone-database-${sha256(`${process.getuid?.()} ${versions} ${key}`).slice(0, 12)}`,
  );
  if (!existsSync(template)) {
    const draft = await mkdtemp(`${template}-`);
    await make(draft);
    // Another test file may have made it first.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }));
  }
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // Node's own `cp` is several times slower over a thousand small files.
  await promisify(execFile)('cp', ['-Rp', `${template}/.`, dataDir]);
}

/** Puts an embedded database with no tables in `dataDir`. */
export function copyEmptyDatabase(dataDir: string): Promise<void> {
  return copyTemplate('empty', dataDir, async (folder) => {
    const { openDatabase } = await import('@keystone/db');
    await (await openDatabase({ dataDir: folder, poolSize: 1, onError: console.error })).close();
  });
}

/** Puts an embedded database in `dataDir` that has Keystone's and the queue's tables, and no rows of a deployment. */
export async function copyMigratedDatabase(dataDir: string): Promise<void> {
  const names = (await readdir(MIGRATIONS)).sort();
  const sources = await Promise.all(names.map((name) => readFile(join(MIGRATIONS, name), 'utf8')));
  await copyTemplate(sources.join(''), dataDir, async (folder) => {
    await copyEmptyDatabase(folder);
    const [{ migrate, openDatabase }, { openQueue }] = await Promise.all([
      import('@keystone/db'),
      import('@keystone/queue'),
    ]);
    const database = await openDatabase({ dataDir: folder, poolSize: 1, onError: console.error });
    await migrate(database);
    await (await openQueue({ database, onError: console.error })).close();
    await database.close();
  });
}
