import { type Caller, KeystoneError, type Output, type SecondFactor } from '@keystone/contracts';
import { ifTaken, type NewSecondFactor, type Tables } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import type { Selectable } from 'kysely';
import { findUser, lockAccounts } from '../accounts.ts';
import type { Call, Db, Handler } from '../context.ts';
import { endGrants } from '../oauth/grants.ts';
import { authoriseUser } from '../users.ts';
import { endPasswordSignIns } from './policy.ts';
import { issueRecoveryCodes, recoveryCodesLeft } from './recovery-codes.ts';
import { hasSecondFactor, requireRecentSignIn, secondFactorRequired } from './requirement.ts';
import { confirmTotp, setUpTotp } from './totp.ts';
import { forgetWrongCodes } from './verify.ts';

/** Each app adds to the codes that a guess can match. */
const MOST = { totp: 3, passkey: 20 };

function present({ id, kind, name, created_at, last_used_at }: Selectable<Tables['second_factors']>): SecondFactor {
  return { id, kind, name, created_at: created_at.toISOString(), last_used_at: last_used_at?.toISOString() ?? null };
}

export async function factorsOf(db: Db, userId: string): Promise<Output<'listSecondFactors'>> {
  const rows = await db
    .selectFrom('second_factors')
    .selectAll()
    .where('user_id', '=', userId)
    .orderBy('created_at')
    .execute();
  return { items: rows.map(present), next_cursor: null, recovery_codes_left: await recoveryCodesLeft(db, userId) };
}

/** Changes the caller's own second factors. The sign-in is checked under the lock, since another change may end it. */
function changeOwn<Result>({ db, caller }: Call, change: (trx: Db) => Promise<Result>): Promise<Result> {
  return db.transaction().execute(async (trx) => {
    await lockAccounts(trx, caller.organisation_id);
    await requireRecentSignIn(trx, caller);
    return change(trx);
  });
}

/** Call it under `lockAccounts`. A first factor comes with recovery codes, and ends the person's other sign-ins by password. */
export async function insertFactor(trx: Db, person: Caller, factor: NewSecondFactor): Promise<Output<'addTotp'>> {
  const { id: user_id, credential_id = '' } = person;
  const { items } = await factorsOf(trx, user_id);
  if (items.filter(({ kind }) => kind === factor.kind).length >= MOST[factor.kind])
    throw new KeystoneError(
      'second_factor.too_many',
      `You have ${MOST[factor.kind]} of that kind, which is the limit.`,
    );
  const row = await trx
    .insertInto('second_factors')
    .values({ ...factor, user_id })
    .returningAll()
    .executeTakeFirstOrThrow()
    .catch(ifTaken('second_factor.setup.expired'));
  const fields = { second_factor: row.kind, second_factor_id: row.id };
  await recordChange(trx, person, { type: 'user.second_factor_added', subject_id: user_id, fields });
  if (items.length > 0) return present(row);
  await trx.updateTable('sessions').set({ proof: 'second_factor' }).where('id', '=', credential_id).execute();
  await endPasswordSignIns(trx, person, { id: user_id });
  return { ...present(row), recovery_codes: await issueRecoveryCodes(trx, user_id) };
}

export function addFactor(call: Call, factor: NewSecondFactor): Promise<Output<'addTotp'>> {
  return changeOwn(call, (trx) => insertFactor(trx, call.caller, factor));
}

/** Removes all of a person's second factors and recovery codes. `method` says on whose word. */
export async function clearFactors(trx: Db, caller: Caller, userId: string, method: string): Promise<void> {
  for (const table of ['second_factors', 'recovery_codes'] as const)
    await trx.deleteFrom(table).where('user_id', '=', userId).execute();
  await recordChange(trx, caller, { type: 'user.second_factors_reset', subject_id: userId, fields: { method } });
}

export const listSecondFactors: Handler<'listSecondFactors'> = async ({ db, caller, api }, { user_id = caller.id }) => {
  await api.authorise({ action: 'sign_in:read', target: { type: 'sign_in', user_id }, missing: 'policy.denied' });
  return factorsOf(db, (await findUser(db, caller, user_id)).id);
};

export const startTotp: Handler<'startTotp'> = async (call) => {
  const user = await findUser(call.db, call.caller, call.caller.id);
  if (user.password_hash === null) throw new KeystoneError('password.not_set');
  await requireRecentSignIn(call.db, call.caller);
  return setUpTotp(call, user);
};

export const addTotp: Handler<'addTotp'> = async (call, input) =>
  addFactor(call, await confirmTotp(call, call.caller.id, input));

export const removeSecondFactor: Handler<'removeSecondFactor'> = (call, { second_factor_id: id }) =>
  changeOwn(call, async (trx) => {
    const { id: user_id, organisation_id } = call.caller;
    const { kind } = await trx
      .deleteFrom('second_factors')
      .where((where) => where.and({ id, user_id }))
      .returning('kind')
      .executeTakeFirstOrThrow(() => new KeystoneError('second_factor.not_found'));
    if (!(await hasSecondFactor(trx, user_id))) {
      if (await secondFactorRequired(trx, organisation_id)) throw new KeystoneError('second_factor.last');
      await trx.deleteFrom('recovery_codes').where('user_id', '=', user_id).execute();
      // Otherwise whoever has the password could add a factor and remove it, and their sign-ins would outlast the next.
      for (const table of ['sessions', 'oauth_grants'] as const)
        await trx
          .updateTable(table)
          .set({ proof: 'password' })
          .where('user_id', '=', user_id)
          .where('proof', '=', 'second_factor')
          .execute();
    }
    const fields = { second_factor: kind, second_factor_id: id };
    await recordChange(trx, call.caller, { type: 'user.second_factor_removed', subject_id: user_id, fields });
  });

export const replaceRecoveryCodes: Handler<'replaceRecoveryCodes'> = (call) =>
  changeOwn(call, async (trx) => {
    const { id } = call.caller;
    if (!(await hasSecondFactor(trx, id))) throw new KeystoneError('second_factor.none');
    await recordChange(trx, call.caller, { type: 'user.recovery_codes_replaced', subject_id: id });
    return { recovery_codes: await issueRecoveryCodes(trx, id) };
  });

/** The person's sign-ins end too, since the lost phone or laptop may hold one. */
export const resetSecondFactors: Handler<'resetSecondFactors'> = async (call, { user_id }) => {
  const { db, caller } = call;
  const { role } = await authoriseUser(call, user_id, 'user:update', { change: 'second_factors.reset' });
  if (user_id === caller.id) throw new KeystoneError('second_factor.reset.own');
  await db.transaction().execute(async (trx) => {
    await lockAccounts(trx, caller.organisation_id);
    if ((await findUser(trx, caller, user_id)).role !== role) throw new KeystoneError('user.changed');
    if (!(await hasSecondFactor(trx, user_id))) throw new KeystoneError('second_factor.none');
    await clearFactors(trx, caller, user_id, 'administrator');
    await trx.deleteFrom('sessions').where('user_id', '=', user_id).execute();
    await endGrants(trx, caller, { user_id }, 'second_factors_reset');
  });
  await forgetWrongCodes(call, user_id);
};
