import { type Input, KeystoneError } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { hashPassword, passwordMatches } from './passwords.ts';
import type { Account } from './second-factor/requirement.ts';
import { verifySecondFactor } from './second-factor/verify.ts';
import { startSession } from './sessions.ts';
import { allowPassword } from './sso/requirement.ts';

const WINDOW_SECONDS = 300;
/**
 * Guesses that are spread over addresses or emails get limits this many times wider, so a stranger cannot easily lock
 * someone out.
 */
const SPREAD_FACTOR = 20;

function throttle(
  { queue, settings, caller }: Call,
  email: string,
): { check(): Promise<void>; fail(): Promise<unknown> } {
  const { loginFailures } = settings;
  const rules = [
    [`${email} ${caller.address}`, loginFailures],
    [email, loginFailures * SPREAD_FACTOR],
    [`${caller.address}`, loginFailures * SPREAD_FACTOR],
  ] as const;
  const limits = rules.map(([key, points]) => [`login:${sha256(key)}`, { points, seconds: WINDOW_SECONDS }] as const);
  return {
    async check() {
      const answers = await Promise.all(limits.map(([key, rule]) => queue.limiter.peek(key, rule)));
      const spent = answers.find(({ remaining }) => remaining <= 0);
      if (spent)
        throw new KeystoneError('auth.login.throttled', undefined, {
          headers: { 'retry-after': `${spent.resetSeconds}` },
        });
    },
    fail: () => Promise.all(limits.map(([key, rule]) => queue.limiter.consume(key, rule))),
  };
}

/** Returns the one account that this email and password sign in to. */
export async function verifyPassword(call: Call, { email, password, organisation }: Input<'login'>): Promise<Account> {
  const { db, caller, settings } = call;
  const attempts = throttle(call, email);
  await attempts.check();

  let query = db
    .selectFrom('users')
    .innerJoin('organisations', 'organisations.id', 'users.organisation_id')
    .select(['users.id', 'organisation_id', 'password_hash'])
    .where('email', '=', email)
    .where('disabled', '=', false)
    .where('password_hash', 'is not', null)
    .$narrowType<{ password_hash: string }>();
  if (organisation)
    query = query.where(
      sql<boolean>`(organisations.id = ${organisation} or lower(organisations.name) = lower(${organisation}))`,
    );
  const accounts = await query.execute();
  // An unknown email takes as long as a wrong password.
  if (accounts.length === 0) await hashPassword(password, settings.passwordCost);
  const matches = await Promise.all(accounts.map(({ password_hash }) => passwordMatches(password, password_hash)));
  const [account, another] = accounts.filter((_, index) => matches[index]);

  // The limit is checked again, since guesses that were sent together all passed the first check.
  await attempts.check();
  if (another) throw new KeystoneError('auth.organisation.required');
  if (account) return { id: account.id, organisation_id: account.organisation_id };
  await attempts.fail();
  for (const { id, organisation_id } of accounts) {
    await appendRecord(db, caller, {
      type: 'sign_in_failure',
      organisation_id,
      fields: { user_id: id },
      erasable: { address: caller.address },
    });
  }
  throw new KeystoneError('auth.login.failed');
}

/** Verifies a password for signing in, which an organisation that requires single sign-on may refuse. */
export async function checkPassword(call: Call, input: Input<'login'>): Promise<Account> {
  const account = await verifyPassword(call, input);
  await allowPassword(call, account);
  return account;
}

export const login: Handler<'login'> = async (call, input) => {
  const account = await checkPassword(call, input);
  return startSession(
    call.db,
    call.caller,
    account,
    'password',
    await verifySecondFactor(call, account, { code: input.code }),
  );
};
