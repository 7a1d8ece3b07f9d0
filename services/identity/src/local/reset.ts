import { KeystoneError, type Output, RESET_LINK_PURPOSE, type ResetLinkRequest } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import { decryptEnvelope, newToken, sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import { asPerson } from '../account-holder.ts';
import type { UserRow } from '../accounts.ts';
import type { Call, Db, Handler } from '../context.ts';
import { revokeDevices } from '../device-tokens.ts';
import { revokeKeys } from '../keys.ts';
import { hashPassword } from '../passwords.ts';
import { clearFactors } from '../second-factor/factors.ts';
import { forgetWrongCodes, type Proof, verifySecondFactor } from '../second-factor/verify.ts';
import { sendMail } from './mail.ts';
import { setPassword } from './set-password.ts';

const RESET_PREFIX = 'keystone_pr_';
const HOUR_SECONDS = 3600;
/**
 * The limit for an IP address is this many times the limit for an email, since a whole office may share one address.
 */
const ADDRESS_FACTOR = 20;

type Account = UserRow & { organisation_name: string };

/** The active accounts with this email or, with none given, the operator's. */
function accountsOf(db: Db, email: string | undefined): Promise<Account[]> {
  return db
    .selectFrom('users')
    .innerJoin('organisations', 'organisations.id', 'organisation_id')
    .selectAll('users')
    .select('organisations.name as organisation_name')
    .where((where) => where.and(email ? { email, disabled: false } : { operator: true }))
    .execute();
}

async function issueLink(
  call: Call,
  account: Account,
  method: string,
  removes_second_factors = false,
): Promise<Output<'createResetLink'>> {
  const { id: user_id, email, organisation_id } = account;
  const token = newToken(RESET_PREFIX);
  const expires_at = new Date(Date.now() + HOUR_SECONDS * 1000);
  await call.db.transaction().execute(async (trx) => {
    await trx
      .insertInto('password_resets')
      .values({ token_hash: sha256(token), user_id, email, expires_at, removes_second_factors })
      .execute();
    await appendRecord(trx, call.caller, {
      type: 'password_reset_request',
      organisation_id,
      fields: { user_id, method, removes_second_factors },
      erasable: { address: call.caller.address },
    });
  });
  const url = `${call.publicUrl()}/password/reset?token=${token}`;
  return { email, organisation_id, url, expires_at: expires_at.toISOString() };
}

async function emailLinks(call: Call, email: string): Promise<void> {
  for (const account of await accountsOf(call.db, email)) {
    const { url } = await issueLink(call, account, 'email');
    const text = `To choose a new Keystone password, open this link within an hour:

${url}

It is for ${email} in the organisation ${JSON.stringify(account.organisation_name)}.
If you did not ask for it, do nothing, and your password stays as it is.
`;
    await sendMail(call, { to: email, subject: 'Reset your Keystone password', text });
  }
}

export const forgotPassword: Handler<'forgotPassword'> = async (call, { email }) => {
  const { settings, queue, caller, log } = call;
  if (!settings.smtpUrl) throw new KeystoneError('password.reset.no_mail');
  const most = settings.passwordResetsPerHour;
  for (const [key, points] of [
    [`from ${caller.address}`, most * ADDRESS_FACTOR],
    [`to ${email}`, most],
  ] as const) {
    const { allowed, resetSeconds } = await queue.limiter.consume(`reset:${key}`, { points, seconds: HOUR_SECONDS });
    const headers = { 'retry-after': `${resetSeconds}` };
    if (!allowed) throw new KeystoneError('password.reset.throttled', undefined, { headers });
  }
  // Sending is not awaited, because the answer's timing would reveal whether the email has an account.
  emailLinks(call, email).catch((err: unknown) => log.error({ err }, 'a reset link could not be made'));
};

/**
 * This can reset the operator's password, so an administrator's sign-in is not enough. It needs the server's secret.
 */
export const createResetLink: Handler<'createResetLink'> = async (call, { proof }) => {
  const asked = decryptEnvelope<ResetLinkRequest>(call.vault, RESET_LINK_PURPOSE, proof);
  if (!asked) throw new KeystoneError('password.reset.wrong_secret');
  const named = asked.organisation?.toLowerCase();
  const [account, another] = (await accountsOf(call.db, asked.email)).filter(
    (one) => !named || named === one.organisation_id || named === one.organisation_name.toLowerCase(),
  );
  if (!account) throw new KeystoneError('user.not_found', 'No active account has that email.');
  if (another) throw new KeystoneError('auth.organisation.required');
  return issueLink(call, account, 'operator', asked.remove_second_factors);
};

/** The account that a reset link opens. */
export function resetAccount(db: Db, token: string): Promise<UserRow & { removes_second_factors: boolean }> {
  return db
    .selectFrom('password_resets')
    .innerJoin('users', 'users.id', 'user_id')
    .selectAll('users')
    .select('removes_second_factors')
    .where('token_hash', '=', sha256(token))
    .where('expires_at', '>', sql<Date>`now()`)
    .whereRef('password_resets.email', '=', 'users.email')
    .where('disabled', '=', false)
    .executeTakeFirstOrThrow(() => new KeystoneError('password.reset.invalid'));
}

/** A link shows only that someone reads the mailbox, so the second factor is needed too, unless the operator waived it. */
export async function useResetLink(call: Call, token: string, password: string, proof: Proof): Promise<void> {
  const { db, caller, settings } = call;
  const user = await resetAccount(db, token);
  if (!user.removes_second_factors) await verifySecondFactor(call, user, proof);
  const hash = await hashPassword(password, settings.passwordCost);
  await db.transaction().execute(async (trx) => {
    // Two uses of a link take turns on this lock, and the second finds the link gone.
    await trx.selectFrom('users').select('id').where('id', '=', user.id).forNoKeyUpdate().execute();
    await resetAccount(trx, token);
    const person = asPerson(caller, user);
    await setPassword(trx, person, hash, 'reset_link');
    // A reset is how a stolen account is taken back, and the thief may have made these credentials.
    await revokeDevices(trx, person, { user_id: user.id });
    await revokeKeys(trx, person, { creator_id: user.id });
    if (user.removes_second_factors) await clearFactors(trx, person, user.id, 'operator');
  });
  await forgetWrongCodes(call, user.id);
}

export const resetPassword: Handler<'resetPassword'> = (call, { token, password, code }) =>
  useResetLink(call, token, password, { code });

export async function deleteExpiredLinks(db: Db): Promise<void> {
  for (const table of ['password_resets', 'invitations', 'passkey_challenges'] as const)
    await db.deleteFrom(table).where('expires_at', '<', sql<Date>`now()`).execute();
}
