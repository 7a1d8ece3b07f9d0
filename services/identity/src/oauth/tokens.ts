import { CLI_CLIENT_ID, type Identity } from '@keystone/contracts';
import { sharedRead } from '@keystone/db';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Call, Db } from '../context.ts';
import { reaches } from './audience.ts';
import { mayConnect } from './client-policy.ts';

export const TOKEN_PREFIXES = {
  AccessToken: 'keystone_oa_',
  RefreshToken: 'keystone_rt_',
  ClientCredentials: 'keystone_st_',
} as const;

const NOW = sql<Date>`now()`;

const selectPerson = sharedRead((db: Db, tokenHash: string) =>
  db
    .selectFrom('oauth_records as token')
    .innerJoin('oauth_grants as consent', 'consent.id', 'token.grant_id')
    .innerJoin('users', 'users.id', 'consent.user_id')
    .leftJoin('oauth_client_policies as policy', 'policy.organisation_id', 'users.organisation_id')
    .select(['users.id', 'users.organisation_id', 'role', 'operator', 'consent.id as credential_id'])
    .select(['client_id', 'redirect_uri', 'token.audience', 'allowed'])
    .where('id_hash', '=', tokenHash)
    .where('token.expires_at', '>', NOW)
    .where('consent.expires_at', '>', NOW)
    .where('disabled', '=', false),
);

/**
 * Returns the person behind an access token, checked against their account and their organisation's client list as they
 * are now.
 */
export async function oauthIdentity(db: Db, token: string, call: Call, path?: string): Promise<Identity | undefined> {
  const [found] = await selectPerson(db, sha256(token));
  if (!found) return undefined;
  const { audience, allowed, redirect_uri, operator, ...person } = found;
  if (!reaches(call.publicUrl(), audience, path)) return undefined;
  if (person.client_id === CLI_CLIENT_ID) return { kind: 'person', credential: 'session', operator, ...person };
  const identity = { kind: 'person', credential: 'oauth', ...person } as const;
  return !allowed || (await mayConnect(call, { ...call.caller, ...identity }, found, allowed)) ? identity : undefined;
}

const selectServiceAccount = sharedRead((db: Db, tokenHash: string) =>
  db
    .selectFrom('oauth_records')
    .innerJoin('service_accounts', 'service_accounts.id', 'service_account_id')
    .select(['id', 'organisation_id', 'audience'])
    .where('id_hash', '=', tokenHash)
    .where('expires_at', '>', NOW),
);

export async function serviceIdentity(db: Db, token: string, call: Call, path?: string): Promise<Identity | undefined> {
  const [found] = await selectServiceAccount(db, sha256(token));
  if (!found || !reaches(call.publicUrl(), found.audience, path)) return undefined;
  return { kind: 'service_account', credential: 'service', id: found.id, organisation_id: found.organisation_id };
}
