import { type Caller, KeystoneError } from '@keystone/contracts';
import { recordChange } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { sql } from 'kysely';
import { lockAccounts, presentUser } from '../accounts.ts';
import type { Db, Handler } from '../context.ts';
import { endGrants } from '../oauth/grants.ts';
import { secondFactorRequired } from './requirement.ts';

/** Ends the sign-ins made with a password alone, and the clients approved from them. It returns their ids. */
export async function endPasswordSignIns(
  trx: Db,
  caller: Caller,
  whose: { id: string } | { organisation_id: string },
): Promise<string[]> {
  const people = trx
    .selectFrom('users')
    .select('id')
    .where((where) => where.and(whose));
  const sessions = await trx
    .deleteFrom('sessions')
    .where('proof', '=', 'password')
    .where('user_id', 'in', people)
    .returning('id')
    .execute();
  const grants = await trx
    .selectFrom('oauth_grants')
    .select('id')
    .where('proof', '=', 'password')
    .where('user_id', 'in', people)
    .execute();
  for (const grant of grants) await endGrants(trx, caller, grant, 'second_factor_needed');
  return [...sessions, ...grants].map(({ id }) => id);
}

export const getSecondFactorPolicy: Handler<'getSecondFactorPolicy'> = async ({ db, caller }) => ({
  required: await secondFactorRequired(db, caller.organisation_id),
});

export const setSecondFactorPolicy: Handler<'setSecondFactorPolicy'> = ({ db, caller }, { required }) =>
  db.transaction().execute(async (trx) => {
    const { organisation_id, credential_id = '' } = caller;
    await lockAccounts(trx, organisation_id);
    await trx
      .insertInto('second_factor_policies')
      .values({ organisation_id, required })
      .onConflict((conflict) => conflict.column('organisation_id').doUpdateSet({ required }))
      .execute();
    const ended = required ? await endPasswordSignIns(trx, caller, { organisation_id }) : [];
    if (ended.includes(credential_id)) throw new KeystoneError('second_factor.own_first');
    const fields = { required, sign_ins_ended: ended.length };
    await recordChange(trx, caller, { type: 'second_factor_policy.set', subject_id: organisation_id, fields });
    return { required };
  });

export const listPeopleWithoutSecondFactor: Handler<'listPeopleWithoutSecondFactor'> = ({ db, caller }, paging) => {
  const people = db
    .selectFrom('users')
    .selectAll()
    .where((where) => where.and({ organisation_id: caller.organisation_id, disabled: false }))
    .where('password_hash', 'is not', null)
    .where(sql<boolean>`not exists (select from second_factors where user_id = users.id)`);
  return pageOfRows(people, paging, { by: ['email'] }, presentUser);
};
