import { type Caller, KeystoneError } from '@keystone/contracts';
import { fromNow } from '@keystone/db';
import type { Db } from '../context.ts';

/** How long after a sign-in with a password its holder may change their second factors. */
export const RECENT_SECONDS = 600;

export interface Account {
  id: string;
  organisation_id: string;
}

export async function hasSecondFactor(db: Db, userId: string): Promise<boolean> {
  const any = db.selectFrom('second_factors').select('id').where('user_id', '=', userId).limit(1);
  return (await any.executeTakeFirst()) !== undefined;
}

export async function secondFactorRequired(db: Db, organisationId: string): Promise<boolean> {
  const policy = db
    .selectFrom('second_factor_policies')
    .select('required')
    .where('organisation_id', '=', organisationId);
  return (await policy.executeTakeFirst())?.required === true;
}

/**
 * What a sign-in with a password has proved. It refuses a password alone where that is not enough. The lock makes it take
 * turns with changes to the person's factors and to the requirement, which end or demote sign-ins.
 */
export async function passwordProof(
  trx: Db,
  { id, organisation_id }: Account,
  gaveSecondFactor: boolean,
): Promise<'password' | 'second_factor'> {
  await trx.selectFrom('organisations').select('id').where('id', '=', organisation_id).forShare().execute();
  if (await hasSecondFactor(trx, id)) {
    if (gaveSecondFactor) return 'second_factor';
    throw new KeystoneError('auth.second_factor.required');
  }
  if (await secondFactorRequired(trx, organisation_id)) throw new KeystoneError('auth.second_factor.not_set_up');
  return 'password';
}

/** Whether the caller has just given their password, and their second factor if they have one. */
export async function signedInRecently(db: Db, { credential_id = '' }: Caller): Promise<boolean> {
  const session = db
    .selectFrom('sessions')
    .select('id')
    .where('id', '=', credential_id)
    .where('proof', '!=', 'sso')
    .where('created_at', '>', fromNow(-RECENT_SECONDS));
  return (await session.executeTakeFirst()) !== undefined;
}

/** Otherwise a stolen token or an unlocked screen would be enough to replace the second factors. */
export async function requireRecentSignIn(db: Db, caller: Caller): Promise<void> {
  if (!(await signedInRecently(db, caller))) throw new KeystoneError('auth.sign_in.too_old');
}
