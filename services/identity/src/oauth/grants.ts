import { type Caller, KeystoneError, type Settings } from '@keystone/contracts';
import { fromNow } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { newId } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Db } from '../context.ts';

/** A consent whose code is never exchanged should not linger in a person's list. */
const UNCLAIMED_SECONDS = 600;
/** An approved client is kept this long, because clients reuse their registration and few recover if it is deleted. */
const APPROVED_CLIENT_SECONDS = 365 * 86_400;

/** What a person is asked to approve. */
export interface Connection {
  client_id: string;
  client_name: string;
  /** Null for the device flow. */
  redirect_uri: string | null;
  audience: string;
}

/** Records the consent of a person who is signed in to a browser, and returns its id. */
export async function insertGrant(trx: Db, caller: Caller, connection: Connection): Promise<string> {
  // Disabling a person or resetting their password ends sessions first, then grants. Locking the session ensures that
  // it also ends this grant.
  const { proof } = await trx
    .selectFrom('sessions')
    .select('proof')
    .where('id', '=', caller.credential_id ?? '')
    .forShare()
    .executeTakeFirstOrThrow(() => new KeystoneError('oauth.request.expired'));
  const id = newId();
  const { client_id, ...erasable } = connection;
  await trx
    .insertInto('oauth_grants')
    .values({ id, user_id: caller.id, ...connection, proof, expires_at: fromNow(UNCLAIMED_SECONDS) })
    .execute();
  await keepClient(trx, client_id);
  const fields = { user_id: caller.id, client_id };
  await recordChange(trx, caller, {
    type: 'consent.granted',
    subject_id: id,
    fields,
    erasable: { ...erasable, address: caller.address },
  });
  return id;
}

async function keepClient(db: Db, id: string): Promise<void> {
  await db
    .updateTable('oauth_clients')
    .set({ expires_at: fromNow(APPROVED_CLIENT_SECONDS) })
    .where('id', '=', id)
    .execute();
}

/** Extends a grant that has just been used, up to its limit. False if it has ended. */
export async function renewGrant(trx: Db, settings: Settings, id: string): Promise<boolean> {
  const limit = sql<Date>`created_at + make_interval(secs => ${settings.oauthSignInSeconds})`;
  const grant = await trx
    .updateTable('oauth_grants')
    .set({ renewed_at: fromNow(0), expires_at: sql`least(${fromNow(settings.oauthIdleSeconds)}, ${limit})` })
    .where('id', '=', id)
    .returning('client_id')
    .executeTakeFirst();
  if (grant) await keepClient(trx, grant.client_id);
  return grant !== undefined;
}

/** Ends one grant, or all of a person's, and with each its codes and tokens. */
export async function endGrants(
  trx: Db,
  caller: Caller,
  which: { id: string } | { user_id: string },
  reason?: string,
): Promise<void> {
  const ended = await trx
    .deleteFrom('oauth_grants')
    .using('users')
    .whereRef('users.id', '=', 'user_id')
    .where((where) => ('id' in which ? where('oauth_grants.id', '=', which.id) : where.and(which)))
    .returning(['oauth_grants.id', 'organisation_id', 'user_id', 'client_id'])
    .execute();
  for (const { id, organisation_id, ...fields } of ended) {
    await recordChange(trx, caller, {
      type: 'consent.revoked',
      organisation_id,
      subject_id: id,
      fields: { ...fields, reason },
    });
  }
}

export async function deleteExpired(db: Db): Promise<void> {
  for (const table of ['oauth_records', 'oauth_grants', 'oauth_clients'] as const) {
    await db.deleteFrom(table).where('expires_at', '<', fromNow(0)).execute();
  }
}
