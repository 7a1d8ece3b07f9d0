import { type GranteeType, KeystoneError } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Call } from './context.ts';

export interface Principal {
  id: string;
  organisation_id: string;
  type: GranteeType;
  name: string;
}

/** Whatever can hold a grant. */
export const principals = sql<Principal>`(
  select id, organisation_id, 'user' as type, name from users
  union all select id, organisation_id, 'group', name from groups
  union all select id, organisation_id, 'service_account', name from service_accounts
  union all select id, id, 'organisation', name from organisations)`.as('principals');

export async function findPrincipal({ db, caller }: Call, id: string): Promise<Principal> {
  return db
    .selectFrom(principals)
    .selectAll()
    .where('id', '=', id)
    .where('organisation_id', '=', caller.organisation_id)
    .executeTakeFirstOrThrow(() => new KeystoneError('principal.not_found'));
}
