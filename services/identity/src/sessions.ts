import type { Caller, Identity, Output } from '@keystone/contracts';
import { sharedRead } from '@keystone/db';
import { appendRecord } from '@keystone/evidence';
import { newId, newToken, sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Db } from './context.ts';
import { passwordProof } from './second-factor/requirement.ts';

export const SESSION_PREFIX = 'keystone_at_';
const SESSION_SECONDS = 12 * 60 * 60;

/**
 * Starts a first-party sign-in for a person who has just proved who they are, by `method` and `second_factor`. Every
 * sign-in starts here, so no way in can forget to ask for a second factor.
 */
export async function startSession(
  db: Db,
  from: Caller,
  user: { id: string; organisation_id: string },
  method: string,
  second_factor?: string,
): Promise<Output<'login'>> {
  const id = newId();
  const token = newToken(SESSION_PREFIX);
  const expires_at = new Date(Date.now() + SESSION_SECONDS * 1000);
  const caller: Caller = {
    ...from,
    kind: 'person',
    id: user.id,
    organisation_id: user.organisation_id,
    credential: 'session',
    credential_id: id,
  };
  await db.transaction().execute(async (trx) => {
    const proof = method === 'sso' ? 'sso' : await passwordProof(trx, user, second_factor !== undefined);
    await trx
      .insertInto('sessions')
      .values({ id, user_id: user.id, token_hash: sha256(token), client: from.client, proof, expires_at })
      .execute();
    await appendRecord(trx, caller, {
      type: 'sign_in',
      fields: { method, second_factor },
      erasable: { address: from.address },
    });
  });
  return { access_token: token, token_type: 'Bearer', expires_in: SESSION_SECONDS };
}

const selectSession = sharedRead((db: Db, tokenHash: string) =>
  db
    .selectFrom('sessions')
    .innerJoin('users', 'users.id', 'sessions.user_id')
    .select(['users.id', 'organisation_id', 'role', 'operator', 'sessions.id as credential_id'])
    .where('token_hash', '=', tokenHash)
    .where('expires_at', '>', sql<Date>`now()`)
    .where('disabled', '=', false),
);

export async function sessionIdentity(db: Db, token: string): Promise<Identity | undefined> {
  const [found] = await selectSession(db, sha256(token));
  return found && { kind: 'person', credential: 'session', ...found };
}

export async function deleteExpiredSessions(db: Db): Promise<void> {
  await db.deleteFrom('sessions').where('expires_at', '<', sql<Date>`now()`).execute();
}
