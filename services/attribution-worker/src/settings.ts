import { hasCode, KeystoneError, type Output } from '@keystone/contracts';
import { recordChange } from '@keystone/evidence';
import { checkDestination } from '@keystone/remotes';
import type { Call, Handler } from './context.ts';
import { sendCheckpoint } from './publish.ts';
import { expireQueries } from './retention.ts';
import { catchUp, type Worker } from './worker.ts';

export async function getEvidenceSettings(call: Call): Promise<Output<'getEvidenceSettings'>> {
  const { db, caller, vault, settings } = call;
  const stored = await db
    .selectFrom('evidence_archives')
    .select(['size', 'error'])
    .where('organisation_id', '=', caller.organisation_id)
    .executeTakeFirst();
  const archive = stored ?? (settings.archive ? { size: 0, error: null } : undefined);
  const row = await db
    .selectFrom('evidence_settings')
    .selectAll()
    .where('organisation_id', '=', caller.organisation_id)
    .executeTakeFirst();
  if (!row) return { query_retention_days: null, webhook: null, ...(archive && { archive }) };
  const { query_retention_days, sealed_webhook_url: url, webhook_size: delivered_size, webhook_error: error } = row;
  return {
    query_retention_days,
    webhook: url && { origin: new URL(vault.decrypt(url)).origin, delivered_size, error },
    ...(archive && { archive }),
  };
}

async function checkWebhook({ settings }: Call, url: string): Promise<void> {
  const { hostname, username, password } = new URL(url);
  if (username || password)
    throw new KeystoneError('request.invalid', 'webhook_url: put a token in the path or query, not before the host.');
  await checkDestination(settings, new URL(url)).catch((error: unknown) => {
    if (hasCode(error, 'outbound.forbidden')) throw error;
    throw new KeystoneError('request.invalid', `webhook_url: the name ${hostname} was not found.`);
  });
}

export const updateEvidenceSettings: Handler<'updateEvidenceSettings', Worker> = async (call, input) => {
  const { db, caller, vault } = call;
  const { organisation_id } = caller;
  const { query_retention_days, webhook_url } = input;
  if (webhook_url) await checkWebhook(call, webhook_url);
  const sealed_webhook_url = webhook_url ? vault.encrypt(webhook_url) : null;
  const webhook =
    webhook_url === undefined
      ? {}
      : { sealed_webhook_url, responsible_id: caller.id, webhook_size: null, webhook_error: null };
  const row = { organisation_id, query_retention_days, ...webhook };

  await db.transaction().execute(async (trx) => {
    await trx
      .insertInto('evidence_settings')
      .values(row)
      .onConflict((conflict) => conflict.column('organisation_id').doUpdateSet(row))
      .execute();
    await recordChange(trx, caller, {
      type: 'evidence_settings.updated',
      subject_id: organisation_id,
      fields: { query_retention_days, webhook_origin: webhook_url && new URL(webhook_url).origin },
    });
  });
  await catchUp(call);
  if (typeof query_retention_days === 'number') await expireQueries(call, organisation_id);
  if (sealed_webhook_url) await sendCheckpoint(call, organisation_id, sealed_webhook_url);
  return getEvidenceSettings(call);
};

export const takeOverCheckpointWebhook: Handler<'takeOverCheckpointWebhook', Worker> = ({ db, caller }) =>
  db.transaction().execute(async (trx) => {
    const { id: responsible_id, organisation_id } = caller;
    await trx
      .updateTable('evidence_settings')
      .set({ responsible_id })
      .where('organisation_id', '=', organisation_id)
      .execute();
    await recordChange(trx, caller, { type: 'evidence_settings.taken_over', subject_id: organisation_id });
  });
