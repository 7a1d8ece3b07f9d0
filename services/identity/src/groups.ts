import { type Caller, type Group, KeystoneError } from '@keystone/contracts';
import type { Tables } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { contains, pageOfRows } from '@keystone/http';
import { type SelectQueryBuilder, sql } from 'kysely';
import { findUser, presentUser } from './accounts.ts';
import type { Call, Db, Handler } from './context.ts';
import { insertGroup, renameGroup } from './group-changes.ts';
import { membershipFacts } from './key-facts.ts';
import { setMembership } from './memberships.ts';
import { overrideProvider } from './scim/write-groups.ts';
import { overrideClaim } from './sso/groups.ts';

type GroupRow = Omit<Group, 'created_at'> & { created_at: Date };

function selectGroups(db: Db, caller: Caller): SelectQueryBuilder<Tables, 'groups', GroupRow> {
  return db
    .selectFrom('groups')
    .select([
      'id',
      'name',
      'created_at',
      sql<number>`(select count(*) from group_members where group_id = groups.id)`.as('member_count'),
      sql<boolean>`id in (
        select group_id from sso_groups union all select group_id from sso_claimed_groups
        union all select group_id from scim_groups)`.as('provisioned'),
    ])
    .where('organisation_id', '=', caller.organisation_id);
}

function present(group: GroupRow): Group {
  return { ...group, created_at: group.created_at.toISOString() };
}

async function authoriseGroup({ db, caller, api }: Call, id: string, action: string, facts = {}): Promise<Group> {
  const group = await selectGroups(db, caller)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => new KeystoneError('group.not_found'));
  await api.authorise({ action, target: { type: 'group', id, ...facts }, missing: 'group.not_found' });
  return present(group);
}

export const createGroup: Handler<'createGroup'> = ({ db, caller }, { name }) =>
  db.transaction().execute(async (trx) => {
    return present({ ...(await insertGroup(trx, caller, name)), name, member_count: 0, provisioned: false });
  });

export const listGroups: Handler<'listGroups'> = ({ db, caller }, { search, ...paging }) => {
  const groups = selectGroups(db, caller);
  return pageOfRows(search ? groups.where(contains('name', search)) : groups, paging, { by: ['name'] }, present);
};

export const getGroup: Handler<'getGroup'> = (call, { group_id }) => authoriseGroup(call, group_id, 'directory:read');

export const updateGroup: Handler<'updateGroup'> = async (call, { group_id, name }) => {
  const group = await authoriseGroup(call, group_id, 'group:write');
  await call.db.transaction().execute((trx) => renameGroup(trx, call.caller, group_id, name));
  return { ...group, name };
};

export const deleteGroup: Handler<'deleteGroup'> = async (call, { group_id }) => {
  await authoriseGroup(call, group_id, 'group:write');
  await call.db.transaction().execute(async (trx) => {
    const members = await trx.selectFrom('group_members').select('user_id').where('group_id', '=', group_id).execute();
    await trx
      .deleteFrom('groups')
      .where('id', '=', group_id)
      .returning('id')
      .executeTakeFirstOrThrow(() => new KeystoneError('group.not_found'));
    // The members are named as the audience, because a guest cannot read the directory but must learn that the group is
    // gone.
    const audience = members.map(({ user_id }) => user_id);
    await recordChange(trx, call.caller, { type: 'group.deleted', subject_id: group_id, audience });
  });
};

export const listGroupMembers: Handler<'listGroupMembers'> = async (call, { group_id, ...paging }) => {
  await authoriseGroup(call, group_id, 'directory:read');
  const members = call.db
    .selectFrom('users')
    .innerJoin('group_members', 'user_id', 'users.id')
    .selectAll('users')
    .where('group_id', '=', group_id);
  return pageOfRows(members, paging, { by: ['email'] }, presentUser);
};

function changeMembership(member: boolean): Handler<'addGroupMember' | 'removeGroupMember'> {
  return async (call, membership) => {
    const { db, caller } = call;
    const keyCheck = await membershipFacts(call, membership, member);
    await authoriseGroup(call, membership.group_id, 'group:write', keyCheck.facts);
    await findUser(db, caller, membership.user_id);
    await db.transaction().execute(async (trx) => {
      await setMembership(trx, caller, membership, member);
      await overrideClaim(trx, membership, member);
      await overrideProvider(trx, membership, member);
      await keyCheck.confirm(trx);
    });
  };
}

export const addGroupMember = changeMembership(true);
export const removeGroupMember = changeMembership(false);
