import { isIP } from 'node:net';
import { KeystoneError } from '@keystone/contracts';
import { fromNow, type NewSecondFactor, type StoredPasskey } from '@keystone/db';
import { newId } from '@keystone/runtime';
import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server';
import type { Context, Db } from '../context.ts';
import { RECENT_SECONDS } from './requirement.ts';

const library = (): Promise<typeof import('@simplewebauthn/server')> => import('@simplewebauthn/server');

/** A passkey follows a password here, so touching it is enough, and a security key with no PIN works. */
const VERIFICATION = { userVerification: 'discouraged' } as const;

/** Browsers bind a passkey to a host name, and offer them only over https or on localhost. */
export function passkeysWork({ publicUrl }: Context): boolean {
  const { protocol, hostname } = new URL(publicUrl());
  return hostname === 'localhost' || (protocol === 'https:' && !isIP(hostname.replace(/^\[|\]$/g, '')));
}

function relyingParty({ publicUrl }: Context): string {
  return new URL(publicUrl()).hostname;
}

/** Those of the person's passkeys that were made under the present host name. */
async function passkeysOf(
  context: Context,
  userId: string,
): Promise<{ id: string; counter: number; passkey: StoredPasskey }[]> {
  const factors = context.db.selectFrom('second_factors').select(['id', 'counter', 'passkey']);
  const rows = await factors.where('user_id', '=', userId).execute();
  return rows.flatMap(({ passkey, ...row }) => (passkey?.host === relyingParty(context) ? { ...row, passkey } : []));
}

async function remember<Options extends { challenge: string }>(
  db: Db,
  user_id: string,
  options: Options,
): Promise<Options> {
  const row = { challenge: options.challenge, user_id, expires_at: fromNow(RECENT_SECONDS) };
  await db.insertInto('passkey_challenges').values(row).execute();
  return options;
}

/** What an answer must be for. Its challenge is used up, since a synced passkey has no counter to show a replay. */
function expectations(
  context: Context,
  user_id: string,
): {
  expectedOrigin: string;
  expectedRPID: string;
  requireUserVerification: false;
  expectedChallenge(given: string): Promise<boolean>;
} {
  return {
    expectedOrigin: new URL(context.publicUrl()).origin,
    expectedRPID: relyingParty(context),
    requireUserVerification: false,
    async expectedChallenge(challenge) {
      const issued = context.db.deleteFrom('passkey_challenges').where((where) => where.and({ challenge, user_id }));
      return (await issued.where('expires_at', '>', fromNow(0)).returning('user_id').executeTakeFirst()) !== undefined;
    },
  };
}

const descriptorOf = ({
  passkey: { id, transports },
}: {
  passkey: StoredPasskey;
}): Pick<StoredPasskey, 'id' | 'transports'> => ({ id, transports });

/** The options of `navigator.credentials.create`. */
export async function registrationOptions(
  context: Context,
  { id, email }: { id: string; email: string },
): Promise<object> {
  const options = await (await library()).generateRegistrationOptions({
    rpName: 'Keystone',
    rpID: relyingParty(context),
    userID: new TextEncoder().encode(id),
    userName: email,
    userDisplayName: email,
    excludeCredentials: (await passkeysOf(context, id)).map(descriptorOf),
    authenticatorSelection: { residentKey: 'preferred', ...VERIFICATION },
  });
  return remember(context.db, id, options);
}

/**
 * Keystone asks for no attestation, and drops one that is sent all the same. To check it, the library would fetch the
 * revocation list that the sender's certificate names, past the outbound guard and the proxy.
 */
async function withoutAttestation(answer: RegistrationResponseJSON): Promise<RegistrationResponseJSON> {
  const { isoBase64URL, isoCBOR } = await import('@simplewebauthn/server/helpers');
  const sent = isoBase64URL.toBuffer(answer.response.attestationObject);
  const fields = isoCBOR.decodeFirst<Map<string, Parameters<typeof isoCBOR.encode>[0]>>(sent);
  const bare = isoCBOR.encode(fields.set('fmt', 'none').set('attStmt', new Map()));
  return { ...answer, response: { ...answer.response, attestationObject: isoBase64URL.fromBuffer(bare) } };
}

/** The factor to store, from the browser's answer as JSON. */
export async function confirmPasskey(
  context: Context,
  userId: string,
  answer: string,
  name: string,
): Promise<NewSecondFactor> {
  const { verifyRegistrationResponse } = await library();
  try {
    const { registrationInfo } = await verifyRegistrationResponse({
      response: await withoutAttestation(JSON.parse(answer)),
      ...expectations(context, userId),
    });
    if (!registrationInfo) throw new Error('The passkey was not verified.');
    const { id, publicKey, counter, transports } = registrationInfo.credential;
    const public_key = Buffer.from(publicKey).toString('base64url');
    const passkey: StoredPasskey = { id, public_key, transports, host: relyingParty(context) };
    return { id: newId(), kind: 'passkey', name, passkey: JSON.stringify(passkey), counter };
  } catch (cause) {
    throw new KeystoneError('auth.passkey.refused', undefined, { cause });
  }
}

/** The options of `navigator.credentials.get`, if the person has a passkey that works here. */
export async function authenticationOptions(context: Context, userId: string): Promise<object | undefined> {
  const allowCredentials = (await passkeysOf(context, userId)).map(descriptorOf);
  if (allowCredentials.length === 0) return undefined;
  const { generateAuthenticationOptions } = await library();
  const options = await generateAuthenticationOptions({
    rpID: relyingParty(context),
    allowCredentials,
    ...VERIFICATION,
  });
  return remember(context.db, userId, options);
}

/** Whether the browser's answer, as JSON, was signed by one of the person's passkeys. */
export async function usePasskey(context: Context, userId: string, answer: string): Promise<boolean> {
  const [{ verifyAuthenticationResponse }, passkeys] = await Promise.all([library(), passkeysOf(context, userId)]);
  async function check(): Promise<{ id: string; counter: number } | undefined> {
    const response: AuthenticationResponseJSON = JSON.parse(answer);
    const found = passkeys.find(({ passkey }) => passkey.id === response.id);
    if (!found) return undefined;
    const publicKey = new Uint8Array(Buffer.from(found.passkey.public_key, 'base64url'));
    const credential = { id: response.id, publicKey, counter: found.counter };
    const result = await verifyAuthenticationResponse({ response, credential, ...expectations(context, userId) });
    return result.verified ? { id: found.id, counter: result.authenticationInfo.newCounter } : undefined;
  }
  // The library throws at each way in which an answer can be wrong.
  const used = await check().catch(() => undefined);
  if (!used) return false;
  const update = context.db.updateTable('second_factors').set({ counter: used.counter, last_used_at: new Date() });
  return (await update.where('id', '=', used.id).returning('id').executeTakeFirst()) !== undefined;
}
