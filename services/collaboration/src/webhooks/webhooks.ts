import { randomBytes } from 'node:crypto';
import { KeystoneError, systemCaller, unsentTypes, unsentWarning, type Webhook } from '@keystone/contracts';
import { responsibleHasLeft, type WebhooksTable } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { checkDestination } from '@keystone/remotes';
import { newId } from '@keystone/runtime';
import { type Selectable, sql, type Updateable } from 'kysely';
import type { Call, Handler } from '../context.ts';
import { placeEvents } from '../feed/positions.ts';
import { wakeWebhook } from './delivery.ts';

type WebhookRow = Selectable<WebhooksTable> & { left_behind: boolean };

const LEFT_BEHIND = responsibleHasLeft.as('left_behind');
const LEFT_BEHIND_WARNING =
  'The administrator who was responsible for it has left. Check its URL and replace its secret before you resume it.';

function newSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

function stateOf(row: WebhookRow, eventsOn: boolean): Pick<Webhook, 'status' | 'warning'> {
  const { types, enabled, failures, left_behind } = row;
  if (left_behind) return { status: 'paused', warning: LEFT_BEHIND_WARNING };
  const unsent = unsentTypes(types);
  const sends = eventsOn && (types.length === 0 || unsent.length < types.length);
  const whileEnabled = failures > 0 ? 'failing' : 'active';
  const status = !enabled ? 'paused' : sends ? whileEnabled : 'inactive';
  if (!eventsOn) return { status, warning: "The organisation's collaboration policy turns events off." };
  return { status, ...(unsent.length > 0 && { warning: unsentWarning(unsent) }) };
}

async function presenter({ vault, apiAs, caller }: Call): Promise<(row: WebhookRow) => Webhook> {
  // A webhook belongs to the organisation, so the caller's own collaboration policy does not apply to it.
  const { events } = await apiAs(systemCaller(caller.organisation_id)).getFeatures();
  return (row) => {
    const { id, sealed_url, types, failures, error, delivered_at, created_at } = row;
    const enabled = row.enabled && !row.left_behind;
    const times = { delivered_at: delivered_at?.toISOString() ?? null, created_at: created_at.toISOString() };
    return { id, url: vault.decrypt(sealed_url), types, enabled, ...stateOf(row, events), failures, error, ...times };
  };
}

async function checkUrl({ settings }: Call, url: string): Promise<void> {
  const { username, password } = new URL(url);
  if (username || password)
    throw new KeystoneError('request.invalid', 'url: it may hold no user or password. Check the signature instead.');
  await checkDestination(settings, new URL(url));
}

async function authoriseWebhook({ db, caller, api }: Call, id: string): Promise<WebhookRow> {
  const missing = 'webhook.not_found';
  const webhook = await db
    .selectFrom('webhooks')
    .selectAll()
    .select(LEFT_BEHIND)
    .where((where) => where.and({ id, organisation_id: caller.organisation_id }))
    .executeTakeFirstOrThrow(() => new KeystoneError(missing));
  await api.authorise({ action: 'org:admin', target: { type: 'webhook', id }, missing });
  return webhook;
}

async function change(call: Call, id: string, columns: Updateable<WebhooksTable>): Promise<Webhook> {
  const row = await call.db.transaction().execute(async (trx) => {
    const after = await trx
      .updateTable('webhooks')
      .set({ ...columns, failures: 0, next_attempt_at: sql`now()` })
      .where('id', '=', id)
      .returningAll()
      .returning(LEFT_BEHIND)
      .executeTakeFirstOrThrow(() => new KeystoneError('webhook.not_found'));
    const fields = {
      types: after.types,
      enabled: after.enabled && !after.left_behind,
      secret_replaced: columns.sealed_secret !== undefined,
    };
    await recordChange(trx, call.caller, {
      type: 'webhook.updated',
      subject_id: id,
      fields,
      erasable: { host: new URL(call.vault.decrypt(after.sealed_url)).host },
    });
    return after;
  });
  await wakeWebhook(call, id);
  return (await presenter(call))(row);
}

export const createWebhook: Handler<'createWebhook'> = async (call, { url, types }) => {
  const { db, caller, vault } = call;
  await checkUrl(call, url);
  const { organisation_id } = caller;
  const { head: position } = await placeEvents(db, organisation_id);
  const secret = newSecret();
  const webhook = {
    id: newId(),
    organisation_id,
    types,
    position,
    responsible_id: caller.id,
    sealed_url: vault.encrypt(url),
    sealed_secret: vault.encrypt(secret),
  };
  const present = await presenter(call);
  return db.transaction().execute(async (trx) => {
    const row = await trx.insertInto('webhooks').values(webhook).returningAll().executeTakeFirstOrThrow();
    await recordChange(trx, caller, {
      type: 'webhook.created',
      subject_id: row.id,
      fields: { types },
      erasable: { host: new URL(url).host },
    });
    return { ...present({ ...row, left_behind: false }), secret };
  });
};

export const listWebhooks: Handler<'listWebhooks'> = async (call, paging) => {
  const query = call.db
    .selectFrom('webhooks')
    .selectAll()
    .select(LEFT_BEHIND)
    .where('organisation_id', '=', call.caller.organisation_id);
  return pageOfRows(query, paging, { by: ['created_at', 'id'] }, await presenter(call));
};

export const getWebhook: Handler<'getWebhook'> = async (call, { webhook_id }) =>
  (await presenter(call))(await authoriseWebhook(call, webhook_id));

export const updateWebhook: Handler<'updateWebhook'> = async (call, { webhook_id, url, types, enabled }) => {
  const before = await authoriseWebhook(call, webhook_id);
  if (url) await checkUrl(call, url);
  // By resuming a webhook, the administrator acknowledges the events that it missed.
  const position = enabled
    ? Math.max(before.position, (await placeEvents(call.db, before.organisation_id)).pruned_through)
    : undefined;
  const moved = url !== undefined && url !== call.vault.decrypt(before.sealed_url);
  const takesOver = moved || (before.left_behind && enabled);
  return change(call, webhook_id, {
    sealed_url: url ? call.vault.encrypt(url) : undefined,
    types,
    enabled: enabled ?? (takesOver && before.left_behind ? false : undefined),
    position,
    responsible_id: takesOver ? call.caller.id : undefined,
  });
};

/** A webhook that was left behind stays paused, since its URL may lead to whoever left. */
export const takeOverWebhook: Handler<'takeOverWebhook'> = async (call, { webhook_id }) => {
  await authoriseWebhook(call, webhook_id);
  await call.db.transaction().execute(async (trx) => {
    await trx
      .updateTable('webhooks')
      .set({ responsible_id: call.caller.id, enabled: sql`enabled and not ${responsibleHasLeft}` })
      .where('id', '=', webhook_id)
      .execute();
    await recordChange(trx, call.caller, { type: 'webhook.taken_over', subject_id: webhook_id });
  });
};

export const rotateWebhookSecret: Handler<'rotateWebhookSecret'> = async (call, { webhook_id }) => {
  await authoriseWebhook(call, webhook_id);
  const secret = newSecret();
  return { ...(await change(call, webhook_id, { sealed_secret: call.vault.encrypt(secret) })), secret };
};

export const deleteWebhook: Handler<'deleteWebhook'> = async (call, { webhook_id }) => {
  await authoriseWebhook(call, webhook_id);
  await call.db.transaction().execute(async (trx) => {
    await trx.deleteFrom('webhooks').where('id', '=', webhook_id).execute();
    await recordChange(trx, call.caller, { type: 'webhook.deleted', subject_id: webhook_id });
  });
};
