import { type Caller, hasCode, systemCaller } from '@keystone/contracts';
import { fromNow, responsibleHasLeft, type WebhooksTable } from '@keystone/db';
import { EVENTS_CHANNEL } from '@keystone/evidence';
import { sql, type UpdateObject } from 'kysely';
import type { Context } from '../context.ts';
import { readFeed } from '../feed/read-feed.ts';
import { postEvent } from './post-event.ts';

const JOB = 'webhook';
const SWEEP_MS = 5000;
const LONGEST_WAIT_MS = 6 * 3_600_000;
/** The lease is longer than one attempt. If a worker dies, its webhook waits this long. */
const LEASE_MS = 30_000;
/** A job sends this many events and then queues again, so that one busy webhook does not delay the others. */
const EVENTS_PER_TURN = 50;

type Columns = UpdateObject<{ webhooks: WebhooksTable }, 'webhooks'>;

const SENDS = sql<boolean>`enabled and not ${responsibleHasLeft}`;

/** A webhook receives the events that a read-only API key could read. */
function asKey(id: string, organisationId: string): Caller {
  return {
    ...systemCaller(organisationId),
    kind: 'key',
    id,
    credential: 'key',
    credential_id: id,
    key: { scope: 'read', creator_id: '' },
  };
}

export function wakeWebhook({ queue }: Context, id: string): Promise<void> {
  return queue.send(JOB, { id }, { id });
}

/** Sends a webhook its next events, in order and each at least once. */
async function deliver(context: Context, id: string): Promise<void> {
  const { db, settings, vault } = context;
  const update = (columns: Columns) =>
    db.updateTable('webhooks').set(columns).where('id', '=', id).where(SENDS).returningAll();
  const webhook = await update({ next_attempt_at: fromNow(LEASE_MS / 1000) })
    .where('next_attempt_at', '<=', fromNow(0))
    .executeTakeFirst();
  if (!webhook) return;

  const caller = asKey(id, webhook.organisation_id);
  const api = context.apiAs(caller);
  if (!(await api.getFeatures()).events) return;
  const page = await readFeed(
    { db, caller, api },
    { cursor: `${webhook.position}`, types: webhook.types, limit: EVENTS_PER_TURN },
  ).catch(async (error: unknown) => {
    if (!hasCode(error, 'events.cursor.expired')) throw error;
    await update({
      enabled: false,
      error: 'It missed events that are no longer kept. List the current state, then resume it.',
    }).execute();
  });
  if (!page) return;

  let current: typeof webhook | undefined = webhook;
  for (const event of page.items) {
    const outcome = await postEvent(
      settings,
      { url: vault.decrypt(current.sealed_url), secret: vault.decrypt(current.sealed_secret) },
      event,
    );
    if (outcome.kind === 'gone') return void (await update({ enabled: false, error: outcome.error }).execute());
    if (outcome.kind === 'failed') {
      const wait = Math.min(
        Math.max(settings.webhookRetryMs * 4 ** current.failures, outcome.retryAfterMs),
        LONGEST_WAIT_MS,
      );
      return void (await update({
        failures: current.failures + 1,
        error: outcome.error,
        next_attempt_at: fromNow(wait / 1000),
      }).execute());
    }
    const delivered = { position: Number(event.cursor), failures: 0, error: null, delivered_at: new Date() };
    current = await update({ ...delivered, next_attempt_at: fromNow(LEASE_MS / 1000) }).executeTakeFirst();
    if (!current) return;
  }
  await update({ position: Number(page.cursor), next_attempt_at: fromNow(0) }).execute();
  if (page.items.length === EVENTS_PER_TURN) await wakeWebhook(context, id);
}

/** Queues the webhooks that are due and behind, in one organisation or in all. */
async function wakeDue(context: Context, organisationId: string): Promise<void> {
  const behind = sql<boolean>`exists (
    select from events where events.organisation_id = webhooks.organisation_id and (events.position is null or events.position > webhooks.position))`;
  const due = context.db
    .selectFrom('webhooks')
    .select('id')
    .where(SENDS)
    .where('next_attempt_at', '<=', fromNow(0))
    .where(behind);
  for (const { id } of await (organisationId ? due.where('organisation_id', '=', organisationId) : due).execute())
    await wakeWebhook(context, id);
}

export async function startDelivery(context: Context): Promise<void> {
  const { queue, database, settings, log } = context;
  queue.work(JOB, ({ id }: { id: string }) => deliver(context, id), { concurrency: 8 });
  queue.sweep('webhooks', Math.min(SWEEP_MS, settings.webhookRetryMs), () => wakeDue(context, ''));
  await database.listen(EVENTS_CHANNEL, (organisationId) => {
    wakeDue(context, organisationId).catch((err: unknown) => log.warn({ err }, 'webhooks are left to the sweep'));
  });
}
