import { KeystoneError, type Output } from '@keystone/contracts';
import type { NewSecondFactor } from '@keystone/db';
import { decryptEnvelope, encryptEnvelope, newId } from '@keystone/runtime';
import type { Context } from '../context.ts';
import { asMeant } from './recovery-codes.ts';
import { RECENT_SECONDS } from './requirement.ts';

const PURPOSE = 'totp setup';
/** With SHA-1 and six digits, this is the only setting that every authenticator app honours. */
const PERIOD_SECONDS = 30;

interface Setup {
  /** The id that the factor will have, so that a setup makes only one. */
  id: string;
  user_id: string;
  secret: string;
}

interface Holder {
  id: string;
  email: string;
}

/** The time step that a code belongs to. The steps before and after this one count, since clocks drift. */
async function stepOf(secret: string, token: string): Promise<number | undefined> {
  const { Secret, TOTP } = await import('otpauth');
  const timestamp = Date.now();
  const drift = TOTP.validate({
    token,
    secret: Secret.fromBase32(secret),
    period: PERIOD_SECONDS,
    timestamp,
    window: 1,
  });
  return drift === null ? undefined : Math.floor(timestamp / 1000 / PERIOD_SECONDS) + drift;
}

/** A new secret or, given an `earlier` setup that is still good, the same one again, since the app already has it. */
export async function setUpTotp(
  { vault, publicUrl }: Context,
  { id: user_id, email }: Holder,
  earlier?: string,
): Promise<Output<'startTotp'>> {
  const { Secret, TOTP } = await import('otpauth');
  const known = decryptEnvelope<Setup>(vault, PURPOSE, earlier);
  const setup = known?.user_id === user_id ? known : { id: newId(), user_id, secret: new Secret({ size: 20 }).base32 };
  const { secret } = setup;
  const issuer = `Keystone ${new URL(publicUrl()).hostname.replaceAll(':', '')}`;
  const uri = new TOTP({ issuer, label: email, secret, period: PERIOD_SECONDS }).toString();
  return { secret, uri, setup: encryptEnvelope(vault, PURPOSE, setup, RECENT_SECONDS) };
}

/** The factor to store, once a code shows that the app has the secret. That code is then used up. */
export async function confirmTotp(
  { vault }: Context,
  userId: string,
  { setup, code, name }: { setup: string; code: string; name: string },
): Promise<NewSecondFactor> {
  const opened = decryptEnvelope<Setup>(vault, PURPOSE, setup);
  if (opened?.user_id !== userId) throw new KeystoneError('second_factor.setup.expired');
  const counter = await stepOf(opened.secret, asMeant(code));
  if (counter === undefined) throw new KeystoneError('auth.second_factor.wrong');
  return { id: opened.id, kind: 'totp', name, sealed_secret: vault.encrypt(opened.secret), counter };
}

/** Whether one of the person's apps gives this code. Only a later step than the last works, so a code works once. */
export async function useTotpCode({ db, vault }: Context, userId: string, code: string): Promise<boolean> {
  const apps = db.selectFrom('second_factors').select(['id', 'sealed_secret']).where('user_id', '=', userId);
  for (const { id, sealed_secret } of await apps.execute()) {
    const counter = sealed_secret ? await stepOf(vault.decrypt(sealed_secret), code) : undefined;
    if (counter === undefined) continue;
    const used = db.updateTable('second_factors').set({ counter, last_used_at: new Date() }).where('id', '=', id);
    if (await used.where('counter', '<', counter).returning('id').executeTakeFirst()) return true;
  }
  return false;
}
