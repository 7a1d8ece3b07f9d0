import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KeystoneError } from '@keystone/contracts';
import { guardedFetch, unanswered } from '@keystone/remotes';
import type { Encrypted } from '@keystone/runtime';
import type { Context } from './context.ts';
import { forEachOrganisation, type Head, headOf } from './worker.ts';

const WEBHOOK_TIMEOUT_MS = 10_000;

/** One file for each size, never replaced, so that the folder can be write-once storage. */
async function writeCheckpoint(folder: string, { organisation_id, size, checkpoint }: Head): Promise<void> {
  await mkdir(join(folder, organisation_id), { recursive: true });
  const file = join(folder, organisation_id, `${String(size).padStart(12, '0')}.checkpoint`);
  await writeFile(file, checkpoint, { flag: 'wx' }).catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
    // Another replica may be writing it.
    if (!checkpoint.startsWith(await readFile(file, 'utf8'))) throw new Error(`The log no longer matches ${file}.`);
  });
}

/** Returns why the webhook refused the checkpoint, or null. The reason never quotes the URL, which may hold a token. */
async function post({ settings }: Context, url: string, checkpoint: string): Promise<string | null> {
  try {
    const response = await guardedFetch(settings)(url, {
      method: 'POST',
      headers: { 'content-type': 'text/plain; charset=utf-8' },
      body: checkpoint,
      // Following a redirect could turn the POST into a GET, whose success would look like a delivery.
      redirect: 'manual',
      signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? null : `The webhook answered ${response.status}.`;
  } catch (error) {
    return error instanceof KeystoneError ? error.message : unanswered('The webhook did not answer', error);
  }
}

/** A failure is kept for administrators to see, and the next round sends the checkpoint that is latest by then. */
export async function sendCheckpoint(context: Context, organisationId: string, url: Encrypted): Promise<void> {
  const { size, checkpoint } = await headOf(context, organisationId);
  const webhook_error = await post(context, context.vault.decrypt(url), checkpoint);
  await context.db
    .updateTable('evidence_settings')
    .set({ webhook_error, webhook_size: webhook_error ? undefined : size })
    .where((where) => where.and({ organisation_id: organisationId, sealed_webhook_url: url }))
    .execute();
}

export async function sendNewCheckpoints(context: Context): Promise<void> {
  const due = await context.db
    .selectFrom('evidence_settings')
    .innerJoin('evidence_logs', 'evidence_logs.organisation_id', 'evidence_settings.organisation_id')
    .select(['evidence_logs.organisation_id', 'sealed_webhook_url'])
    .where('sealed_webhook_url', 'is not', null)
    .whereRef('webhook_size', 'is distinct from', 'size')
    .$narrowType<{ sealed_webhook_url: Encrypted }>()
    .execute();
  await Promise.all(due.map((one) => sendCheckpoint(context, one.organisation_id, one.sealed_webhook_url)));
}

export async function writeNewCheckpoints(context: Context, folder: string): Promise<void> {
  const logs = await context.db.selectFrom('evidence_logs').select('organisation_id').execute();
  const ids = logs.map(({ organisation_id }) => organisation_id);
  await forEachOrganisation(ids, async (id) => writeCheckpoint(folder, await headOf(context, id)));
}
