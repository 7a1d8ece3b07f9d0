import { type Caller, KeystoneError } from '@keystone/contracts';
import { recordChange } from '@keystone/evidence';
import { findUser } from '../accounts.ts';
import type { Db, Handler } from '../context.ts';
import { verifyPassword } from '../login.ts';
import { endGrants } from '../oauth/grants.ts';
import { hashPassword } from '../passwords.ts';
import { signedInRecently } from '../second-factor/requirement.ts';
import { forgetWrongCodes, verifySecondFactor } from '../second-factor/verify.ts';

/** Sets the caller's password, and ends their reset links and every sign-in but the one that they are using. */
export async function setPassword(trx: Db, caller: Caller, password_hash: string, method: string): Promise<void> {
  await trx.updateTable('users').set({ password_hash }).where('id', '=', caller.id).execute();
  await trx.deleteFrom('password_resets').where('user_id', '=', caller.id).execute();
  const kept = caller.credential_id ?? '';
  await trx.deleteFrom('sessions').where('user_id', '=', caller.id).where('id', '!=', kept).execute();
  const grants = trx.selectFrom('oauth_grants').select('id').where('user_id', '=', caller.id).where('id', '!=', kept);
  for (const grant of await grants.execute()) await endGrants(trx, caller, grant, 'password_changed');
  await recordChange(trx, caller, { type: 'user.password_changed', subject_id: caller.id, fields: { method } });
}

export const changePassword: Handler<'changePassword'> = async (call, { current_password, new_password, code }) => {
  const { db, caller, settings } = call;
  const { email, organisation_id, password_hash } = await findUser(db, caller, caller.id);
  if (password_hash === null) throw new KeystoneError('password.not_set');
  await verifyPassword(call, { email, password: current_password, organisation: organisation_id }).catch((error) => {
    // A 401 would tell the client that its sign-in has ended.
    throw error.code === 'auth.login.failed' ? new KeystoneError('password.wrong') : error;
  });
  // Someone who has only a passkey cannot give it here, so a sign-in that has just asked for it counts.
  if (code || !(await signedInRecently(db, caller))) await verifySecondFactor(call, caller, { code });
  const hash = await hashPassword(new_password, settings.passwordCost);
  await db.transaction().execute((trx) => setPassword(trx, caller, hash, 'password'));
  await forgetWrongCodes(call, caller.id);
};
