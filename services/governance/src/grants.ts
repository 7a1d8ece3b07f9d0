import { type Caller, type Grant, KeystoneError, SpaceRole } from '@keystone/contracts';
import { recordChanges } from '@keystone/evidence';
import { type KeyFacts, keyFacts, pageOfRows } from '@keystone/http';
import { sql } from 'kysely';
import type { Call, Db, Handler } from './context.ts';
import { authoriseSpace } from './decide.ts';
import type { Governance } from './engine.ts';
import { findPrincipal, type Principal, principals } from './principals.ts';

/**
 * Describes whom a grant would reach, directly or through a group. It lists one person of each role, and the key's
 * creator, so a large group costs no more than a small one. With no `role`, the grant is being removed.
 */
export function grantFacts(call: Call, principalId: string, role?: SpaceRole): Promise<KeyFacts<Db>> {
  return keyFacts(call, async (db) => {
    const { type } = await findPrincipal({ ...call, db }, principalId);
    const people = await db
      .selectFrom('users')
      .select(['role', sql<string | null>`case when id = ${call.caller.key?.creator_id} then id end`.as('id')])
      .distinct()
      .where(
        sql<boolean>`users.id in (select user_id from group_members where group_id = ${principalId} union select ${principalId})`,
      )
      .orderBy('role')
      .orderBy('id')
      .execute();
    return { change: role ? 'grant.set' : 'grant.remove', principal_type: type, grant_role: role, people };
  });
}

export const MANUAL = 'manual';

type NewGrant = Pick<Grant, 'space_id' | 'principal_id' | 'principal_type' | 'role'>;

export async function writeGrants(trx: Db, caller: Caller, grants: NewGrant[]): Promise<void> {
  if (grants.length === 0) return;
  await trx
    .insertInto('grants')
    .values(grants)
    .onConflict((conflict) =>
      conflict.columns(['space_id', 'principal_id', 'origin']).doUpdateSet({ role: sql`excluded.role` }),
    )
    .execute();
  await recordChanges(
    trx,
    caller,
    grants.map(({ space_id, ...fields }) => ({
      type: 'grant.set',
      subject_id: fields.principal_id,
      space_id,
      fields: { ...fields, origin: MANUAL },
    })),
  );
}

/** Removes a principal's grants that were made by hand in these spaces, and says how many there were. */
export async function deleteGrants(trx: Db, caller: Caller, principal_id: string, spaceIds: string[]): Promise<number> {
  const removed = await trx
    .deleteFrom('grants')
    .where((where) => where.and({ principal_id, origin: MANUAL }))
    .where(sql<boolean>`space_id = any(${spaceIds}::text[])`)
    .returning(['space_id', 'principal_id', 'principal_type', 'role', 'origin'])
    .execute();
  await recordChanges(
    trx,
    caller,
    removed.map(({ space_id, ...fields }) => ({ type: 'grant.removed', subject_id: principal_id, space_id, fields })),
  );
  return removed.length;
}

export function outranks(role: SpaceRole, other: SpaceRole): boolean {
  return SpaceRole.options.indexOf(role) > SpaceRole.options.indexOf(other);
}

export function requireGrantable({ type }: Principal, role: SpaceRole): void {
  if (type === 'organisation' && role === 'admin') throw new KeystoneError('grant.organisation_admin');
}

export const getGrant: Handler<'getGrant', Governance> = async (call, { space_id, principal_id }) => {
  await authoriseSpace(call, space_id, { action: 'space:manage', target: { purpose: 'list' } });
  const principal = await findPrincipal(call, principal_id);
  const { role } = await call.db
    .selectFrom('grants')
    .select('role')
    .where((where) => where.and({ space_id, principal_id, origin: MANUAL }))
    .executeTakeFirstOrThrow(() => new KeystoneError('grant.not_found'));
  const names = { principal_type: principal.type, principal_name: principal.name };
  return { space_id, principal_id, ...names, role, origin: MANUAL, expires_at: null };
};

export const setGrant: Handler<'setGrant', Governance> = async (call, { space_id, principal_id, role }) => {
  const keyCheck = await grantFacts(call, principal_id, role);
  const { space } = await authoriseSpace(call, space_id, { action: 'space:manage', target: keyCheck.facts });
  if (space.level === 'personal') throw new KeystoneError('space.personal');
  const principal = await findPrincipal(call, principal_id);
  requireGrantable(principal, role);
  const grant = { space_id, principal_id, principal_type: principal.type, role };
  await call.db.transaction().execute(async (trx) => {
    await writeGrants(trx, call.caller, [grant]);
    await keyCheck.confirm(trx);
  });
  return { ...grant, principal_name: principal.name, origin: MANUAL, expires_at: null };
};

export const removeGrant: Handler<'removeGrant', Governance> = async (call, { space_id, principal_id }) => {
  const keyCheck = await grantFacts(call, principal_id);
  await authoriseSpace(call, space_id, { action: 'space:manage', target: keyCheck.facts });
  await findPrincipal(call, principal_id);
  await call.db.transaction().execute(async (trx) => {
    const removed = await deleteGrants(trx, call.caller, principal_id, [space_id]);
    const mirrored = trx
      .selectFrom('grants')
      .select('origin')
      .where((where) => where.and({ space_id, principal_id }))
      .where('origin', '!=', MANUAL);
    if (removed === 0 && (await mirrored.executeTakeFirst())) throw new KeystoneError('grant.mirrored');
    await keyCheck.confirm(trx);
  });
};

export const listGrants: Handler<'listGrants', Governance> = async (call, { space_id, ...paging }) => {
  await authoriseSpace(call, space_id, { action: 'space:manage', target: { purpose: 'list' } });
  const query = call.db
    .selectFrom('grants')
    .innerJoin(principals, 'principals.id', 'grants.principal_id')
    .select([
      'space_id',
      'principal_id',
      'principal_type',
      'principals.name as principal_name',
      'role',
      'origin',
      'expires_at',
    ])
    .where('space_id', '=', space_id);
  return pageOfRows(query, paging, { by: ['principals.name', 'principal_id', 'origin'] }, (grant) => ({
    ...grant,
    expires_at: grant.expires_at?.toISOString() ?? null,
  }));
};
