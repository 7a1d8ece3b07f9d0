import { KeystoneError, type LeftBehind } from '@keystone/contracts';
import { recordChange } from '@keystone/evidence';
import { sql } from 'kysely';
import { findUser } from '../accounts.ts';
import type { Call, Handler } from '../context.ts';
import { presentLeftBehind, selectLeftBehind } from './left-behind.ts';

function takeOverServiceAccount({ db, caller }: Call, id: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    await trx
      .updateTable('service_accounts')
      .set({ responsible_id: caller.id })
      .where('id', '=', id)
      .returning('id')
      .executeTakeFirstOrThrow(() => new KeystoneError('service_account.not_found'));
    await recordChange(trx, caller, { type: 'service_account.taken_over', subject_id: id });
  });
}

/** None of these hands over a secret or a grant, so the caller can read no more than before. */
const TAKE_OVER: Record<Exclude<LeftBehind['kind'], 'space'>, (call: Call, id: string) => Promise<void>> = {
  webhook: ({ api }, webhook_id) => api.takeOverWebhook({ webhook_id }),
  checkpoint_webhook: ({ api }) => api.takeOverCheckpointWebhook(),
  connection: ({ api }, connection_id) => api.takeOverConnection({ connection_id }),
  service_account: takeOverServiceAccount,
};

/** A grant to anyone else would leave the space with no admin, and so only look like a handover. */
async function requireSuccessor({ db, caller }: Call, id: string, leaverId = ''): Promise<void> {
  await db
    .selectFrom('users')
    .select('id')
    .where((where) => where.and({ organisation_id: caller.organisation_id, disabled: false }))
    .where(sql<boolean>`id in (select user_id from group_members where group_id = ${id} union select ${id})`)
    .where('id', '!=', leaverId)
    .limit(1)
    .executeTakeFirstOrThrow(() => new KeystoneError('left_behind.admin.invalid'));
}

/** Each thing moves by itself, so after a failure the same request takes the rest. */
export const takeOver: Handler<'takeOver'> = async (call, { user_id, ids, principal_id }) => {
  if (!user_id && ids.length === 0)
    throw new KeystoneError('request.invalid', 'user_id: name the person who left, or list the things as `ids`.');
  if (user_id) await findUser(call.db, call.caller, user_id);
  if (principal_id) await requireSuccessor(call, principal_id, user_id);
  const all = selectLeftBehind(call, user_id).orderBy('kind').orderBy('id');
  const rows = await (ids.length > 0 ? all.where('id', 'in', ids) : all).execute();
  if (rows.length < new Set(ids).size) throw new KeystoneError('left_behind.not_found');

  const taken: LeftBehind[] = [];
  const remaining: LeftBehind[] = [];
  for (const thing of rows.map((row) => presentLeftBehind(call, row))) {
    if (thing.kind !== 'space') {
      await TAKE_OVER[thing.kind](call, thing.id);
      taken.push(thing);
    } else if (principal_id) {
      // A space's admin reads all of it, so this is an ordinary grant: named by the caller, decided and recorded.
      const { principal_name } = await call.api.setGrant({ space_id: thing.id, principal_id, role: 'admin' });
      taken.push({ ...thing, advice: `${principal_name} is now its admin.` });
    } else remaining.push(thing);
  }
  return { taken, remaining };
};
