import { KeystoneError } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import type { Call } from '../context.ts';
import { usePasskey } from './passkeys.ts';
import { asMeant, useRecoveryCode } from './recovery-codes.ts';
import { type Account, hasSecondFactor } from './requirement.ts';
import { useTotpCode } from './totp.ts';

const WINDOW_SECONDS = 300;
const DAY_SECONDS = 86_400;
/** Three codes in a million work at a time, so whoever has the password gets through on one day in about 10,000. */
const WRONG_CODES_A_DAY = { points: 30, seconds: DAY_SECONDS };

const WAYS = ['totp', 'recovery_code', 'passkey'] as const;
export type Way = (typeof WAYS)[number];

/** A typed code, or a browser's answer from a passkey. */
export interface Proof {
  code?: string | undefined;
  passkey?: string | undefined;
}

const keyOf = (userId: string, limit: Way | 'day'): string => `second-factor:${limit}:${userId}`;

export async function forgetWrongCodes({ queue }: Call, userId: string): Promise<void> {
  await Promise.all([...WAYS, 'day' as const].map((limit) => queue.limiter.reset(keyOf(userId, limit))));
}

async function countAttempt({ queue, settings }: Call, userId: string, limit: Way | 'day'): Promise<void> {
  const rule = limit === 'day' ? WRONG_CODES_A_DAY : { points: settings.loginFailures, seconds: WINDOW_SECONDS };
  const { allowed, resetSeconds } = await queue.limiter.consume(keyOf(userId, limit), rule);
  const headers = { 'retry-after': `${resetSeconds}` };
  if (!allowed) throw new KeystoneError('auth.second_factor.throttled', undefined, { headers });
}

/** An app's code is counted before it is checked, so that guesses sent together cannot all pass the limits. */
async function tryTotpCode(call: Call, userId: string, code: string): Promise<boolean> {
  await countAttempt(call, userId, 'totp');
  await countAttempt(call, userId, 'day');
  if (!(await useTotpCode(call, userId, code))) return false;
  await call.queue.limiter.reset(keyOf(userId, 'totp'));
  await call.queue.limiter.consume(keyOf(userId, 'day'), WRONG_CODES_A_DAY, -1);
  return true;
}

/** Checks the second factor of an account that has one, and says how it was given. It uses up what it accepts. */
export async function verifySecondFactor(
  call: Call,
  account: Account,
  { code = '', passkey }: Proof,
): Promise<Way | undefined> {
  const { db, caller } = call;
  const { id, organisation_id } = account;
  if (!(await hasSecondFactor(db, id))) return undefined;
  const typed = asMeant(code);
  if (!passkey && !typed) throw new KeystoneError('auth.second_factor.required');

  const way = passkey ? 'passkey' : /^\d{6}$/.test(typed) ? 'totp' : 'recovery_code';
  const accepted = await {
    passkey: () => usePasskey(call, id, passkey ?? ''),
    totp: () => tryTotpCode(call, id, typed),
    recovery_code: () => useRecoveryCode(db, { ...caller, kind: 'person', id, organisation_id }, typed),
  }[way]();
  if (accepted) return way;
  // A passkey or recovery code cannot be guessed, so the limit only keeps failures from filling the log. Refusing a right
  // one would let whoever has the password keep its holder from signing in to change it.
  if (way !== 'totp') await countAttempt(call, id, way);
  await appendRecord(db, caller, {
    type: 'sign_in_failure',
    organisation_id,
    fields: { user_id: id, second_factor: way },
    erasable: { address: caller.address },
  });
  throw new KeystoneError(passkey ? 'auth.passkey.refused' : 'auth.second_factor.wrong');
}
