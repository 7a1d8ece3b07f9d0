import { existsSync } from 'node:fs';
import { link, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '@keystone/contracts';
import type { Db } from '@keystone/db';
import { newId, newToken, Vault } from '@keystone/runtime';

export function secretFile(dataDir: string): string {
  return join(dataDir, 'secret');
}

/** The secret is written whole and then linked into place, so processes that start together all read the same one. */
async function generateSecret(path: string): Promise<void> {
  const draft = `${path}.${newId()}`;
  try {
    await writeFile(draft, newToken(''), { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

async function generatedSecret(dataDir: string): Promise<string> {
  const path = secretFile(dataDir);
  if (!existsSync(path)) await generateSecret(path);
  return (await readFile(path, 'utf8')).trim();
}

/** The vault of this deployment. A process with another secret stops here, before it encrypts anything. */
export async function openVault(db: Db, { secret, dataDir }: Settings): Promise<Vault> {
  const vault = new Vault(secret ?? (await generatedSecret(dataDir)));
  await db
    .insertInto('deployment')
    .values({ sealed_check: vault.encrypt('keystone') })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const { sealed_check } = await db.selectFrom('deployment').select('sealed_check').executeTakeFirstOrThrow();
  try {
    vault.decrypt(sealed_check);
  } catch {
    throw new Error('This database was set up under another secret. Set KEYSTONE_SECRET to it, in every process.');
  }
  return vault;
}
