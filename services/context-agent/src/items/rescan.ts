import { systemCaller } from '@keystone/contracts';
import { DLP_POLICY_CHANNEL, rescanKeepingOriginals } from '@keystone/db';
import { countEffects, type DlpPolicy, type Effect, effectOf, policyVersion, redact, stringsIn } from '@keystone/dlp';
import { sql } from 'kysely';
import { mapText } from '../claims.ts';
import type { Call, Context, Handler } from '../context.ts';
import { dlpOf } from '../context-agent.ts';
import { changeItems } from './store.ts';

const JOB = 'item-rescan';
const SWEEP_MS = 60_000;
const BATCH = 40;
const TEXT = ['claim', 'raw_excerpt', 'proposal', 'source_type'] as const;

async function rescanOwner(
  context: Context,
  owner: { id: string; organisation_id: string },
  dlp: DlpPolicy,
): Promise<void> {
  const dlp_version = policyVersion(dlp);
  // An item is the only copy of what its owner wrote, so a policy that would now withhold it redacts it instead.
  const clean = (text: string): string => redact(text, dlp);
  const outdated = sql<boolean>`owner_id = ${owner.id} and dlp_version <> ${dlp_version}`;
  let more = await context.db.selectFrom('context_items').select('id').where(outdated).limit(1).executeTakeFirst();
  while (more) {
    more = await context.inTurn(() =>
      changeItems(context.db, owner.id, async (trx) => {
        const batch = await trx
          .selectFrom('context_items')
          .select(['id', ...TEXT])
          .where(outdated)
          .limit(BATCH)
          .execute();
        for (const { id, ...stored } of batch) {
          const subject = { kind: 'item', id, organisation_id: owner.organisation_id, space_id: null } as const;
          const rescan = await rescanKeepingOriginals({ ...context, db: trx }, subject, stored, (item) => ({
            source_type: clean(item.source_type),
            claim: mapText(item.claim, clean),
            raw_excerpt: item.raw_excerpt && clean(item.raw_excerpt),
            proposal: item.proposal && { ...item.proposal, claim: mapText(item.proposal.claim, clean) },
          }));
          const { claim, proposal, ...plain } = rescan.fields;
          await trx
            .updateTable('context_items')
            .set({
              ...plain,
              claim: JSON.stringify(claim),
              proposal: proposal && JSON.stringify(proposal),
              dlp_version,
            })
            .where('id', '=', id)
            .execute();
          await rescan.keepOriginals(trx);
        }
        return batch[BATCH - 1];
      }),
    );
  }
}

/** Rescans the caller's items ahead of their turn, so that a new policy holds from the next request. */
export async function rescanOwnItems(call: Call): Promise<void> {
  await rescanOwner(call, call.caller, await dlpOf(call));
}

/** Brings stored items up to their organisation's DLP policy. Answers are redacted under it in the meantime. */
async function rescanItems(context: Context, organisationId?: string): Promise<void> {
  const versions = await context.db
    .selectFrom('context_items')
    .innerJoin('users', 'users.id', 'owner_id')
    .select(['users.id', 'organisation_id', 'dlp_version'])
    .distinct()
    .$if(Boolean(organisationId), (query) => query.where('organisation_id', '=', organisationId as string))
    .execute();
  const policies = new Map<string, DlpPolicy>();
  for (const { dlp_version, ...owner } of versions) {
    const { organisation_id } = owner;
    const dlp = policies.get(organisation_id) ?? (await dlpOf({ api: context.apiAs(systemCaller(organisation_id)) }));
    policies.set(organisation_id, dlp);
    if (dlp_version !== policyVersion(dlp)) await rescanOwner(context, owner, dlp);
  }
}

/** Items belong to no space, so a space's policy does not reach them. */
export const finishRescanOfItems: Handler<'finishRescanOfItems'> = async (call, { space_id }) => {
  if (!space_id) await rescanItems(call, call.caller.organisation_id);
};

export async function startRescans(context: Context): Promise<void> {
  const { database, queue } = context;
  queue.work(JOB, ({ id }: { id: string }) => rescanItems(context, id));
  queue.sweep(JOB, SWEEP_MS, () => rescanItems(context));
  await database.listen(DLP_POLICY_CHANNEL, (id) => id && void queue.send(JOB, { id }, { id }));
}

async function* effectsOnItems({ db, caller }: Call, policy: DlpPolicy): AsyncGenerator<Effect> {
  const items = db.selectFrom('context_items').select(TEXT).where('owner_id', '=', caller.id).orderBy('id');
  for (let from = 0, more = true; more; from += BATCH) {
    const batch = await items.offset(from).limit(BATCH).execute();
    for (const item of batch) yield effectOf(policy, stringsIn(item)) === 'unchanged' ? 'unchanged' : 'redacted';
    more = batch.length === BATCH;
  }
}

export const previewDlpOnItems: Handler<'previewDlpOnItems'> = (call, { policies }) =>
  countEffects(effectsOnItems(call, policies.organisation));
