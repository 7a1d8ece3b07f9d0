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

/** Each way has its own limit, so someone who guesses at codes cannot lock out the holder of a passkey or recovery code. */
const keyOf = (userId: string, limit: Way | 'day'): string => `second-factor:${limit}:${userId}`;

export async function forgetWrongCodes({ queue }: Call, userId: string): Promise<void> {
  await Promise.all([...WAYS, 'day' as const].map((limit) => queue.limiter.reset(keyOf(userId, limit))));
}

/** An attempt is counted before it is checked, so that guesses sent together cannot all pass the limit. */
async function countAttempt({ queue: { limiter }, settings }: Call, userId: string, way: Way): Promise<void> {
  const answers = [
    ...(way === 'totp' ? [await limiter.peek(keyOf(userId, 'day'), WRONG_CODES_A_DAY)] : []),
    await limiter.consume(keyOf(userId, way), { points: settings.loginFailures, seconds: WINDOW_SECONDS }),
  ];
  const spent = answers.find(({ allowed }) => !allowed);
  if (spent)
    throw new KeystoneError('auth.second_factor.throttled', undefined, {
      headers: { 'retry-after': `${spent.resetSeconds}` },
    });
}

/** Checks the second factor of an account that has one, and says how it was given. It uses up what it accepts. */
export async function verifySecondFactor(
  call: Call,
  account: Account,
  { code = '', passkey }: Proof,
): Promise<Way | undefined> {
  const { db, caller, queue } = call;
  const { id, organisation_id } = account;
  if (!(await hasSecondFactor(db, id))) return undefined;
  const typed = asMeant(code);
  if (!passkey && !typed) throw new KeystoneError('auth.second_factor.required');

  const way = passkey ? 'passkey' : /^\d{6}$/.test(typed) ? 'totp' : 'recovery_code';
  await countAttempt(call, id, way);
  const accepted = await {
    passkey: () => usePasskey(call, id, passkey ?? ''),
    totp: () => useTotpCode(call, id, typed),
    recovery_code: () => useRecoveryCode(db, { ...caller, kind: 'person', id, organisation_id }, typed),
  }[way]();
  if (accepted) {
    await queue.limiter.reset(keyOf(id, way));
    return way;
  }
  if (way === 'totp') await queue.limiter.consume(keyOf(id, 'day'), WRONG_CODES_A_DAY);
  await appendRecord(db, caller, {
    type: 'sign_in_failure',
    organisation_id,
    fields: { user_id: id, second_factor: way },
    erasable: { address: caller.address },
  });
  throw new KeystoneError(passkey ? 'auth.passkey.refused' : 'auth.second_factor.wrong');
}
