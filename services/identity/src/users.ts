import { contains, pageOfRows } from '@keystone/http';
import {
  changeAccount,
  eraseAccount,
  findUser,
  insertAccount,
  isActive,
  presentUser,
  type UserRow,
} from './accounts.ts';
import type { Call, Handler } from './context.ts';
import { roleFacts } from './key-facts.ts';
import { leavingWarning } from './leavers/left-behind.ts';
import { hashPassword } from './passwords.ts';
import { endDeactivation } from './scim/deactivations.ts';

/** The person, if the caller may take the action on them. `facts` say what would change. */
export async function authoriseUser(
  { db, caller, api }: Call,
  id: string,
  action: string,
  facts: object = {},
): Promise<UserRow> {
  const user = await findUser(db, caller, id);
  const { organisation_id, role, operator } = user;
  await api.authorise({
    action,
    target: { type: 'user', id, organisation_id, role, operator, ...facts },
    missing: 'user.not_found',
  });
  return user;
}

export const getMe: Handler<'getMe'> = async ({ db, caller }) => {
  const organisation = await db
    .selectFrom('organisations')
    .select('name')
    .where('id', '=', caller.organisation_id)
    .executeTakeFirstOrThrow();
  const organisation_name = organisation.name;
  const { kind, id, organisation_id } = caller;
  if (kind !== 'service_account')
    return { kind: 'person', ...presentUser(await findUser(db, caller, id)), organisation_name };
  const account = db.selectFrom('service_accounts').select(['name', 'created_at']).where('id', '=', id);
  const { name, created_at } = await account.executeTakeFirstOrThrow();
  const none = { email: null, role: null, operator: false, disabled: false };
  return { kind, id, name, organisation_id, organisation_name, created_at: created_at.toISOString(), ...none };
};

export const createUser: Handler<'createUser'> = async ({ db, caller, api, settings }, { password, ...account }) => {
  await api.authorise({
    action: 'user:create',
    target: { type: 'user', new_role: account.role },
    missing: 'policy.denied',
  });
  const password_hash = password && (await hashPassword(password, settings.passwordCost));
  const { organisation_id } = caller;
  return presentUser(
    await db.transaction().execute((trx) => insertAccount(trx, caller, { ...account, organisation_id, password_hash })),
  );
};

export const listUsers: Handler<'listUsers'> = ({ db, caller }, { search, email, role, ...paging }) => {
  let query = db.selectFrom('users').selectAll().where('organisation_id', '=', caller.organisation_id);
  if (search) query = query.where((where) => where.or([contains('email', search), contains('name', search)]));
  if (email) query = query.where('email', '=', email);
  if (role) query = query.where('role', '=', role);
  return pageOfRows(query, paging, { by: ['email'] }, presentUser);
};

export const getUser: Handler<'getUser'> = async (call, { user_id }) => {
  const user = await authoriseUser(call, user_id, 'directory:read');
  const groups = await call.db
    .selectFrom('groups')
    .innerJoin('group_members', 'group_id', 'groups.id')
    .select(['id', 'name'])
    .where('user_id', '=', user_id)
    .orderBy('name')
    .execute();
  return { ...presentUser(user), groups };
};

export const updateUser: Handler<'updateUser'> = async (call, { user_id, ...change }) => {
  const { role, disabled, operator } = change;
  const onlyName = role === undefined && disabled === undefined && operator === undefined;
  const keyCheck = await roleFacts(call, user_id, change);
  const facts = { new_role: role, new_disabled: disabled, new_operator: operator, ...keyCheck.facts };
  const user = await authoriseUser(call, user_id, onlyName ? 'user:rename' : 'user:update', facts);
  const after = await call.db.transaction().execute(async (trx) => {
    const changed = await changeAccount(trx, call.caller, user, change);
    // From here on it is an administrator's word that holds, and not the provider's earlier one.
    if (changed.disabled !== user.disabled) await endDeactivation(trx, user_id);
    await keyCheck.confirm(trx);
    return presentUser(changed);
  });
  const leaves = disabled || (isActive(user, 'admin', 'owner') && !isActive(after, 'admin', 'owner'));
  return leaves ? { ...after, warning: await leavingWarning(call, user_id, after.disabled) } : after;
};

export const deleteUser: Handler<'deleteUser'> = async (call, { user_id }) => {
  const user = await authoriseUser(call, user_id, 'user:delete');
  await call.db.transaction().execute((trx) => eraseAccount(trx, call.caller, user));
};
