import { type Caller, KeystoneError, type OrganisationRole, type User } from '@keystone/contracts';
import { ifTaken, type UsersTable } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { newId } from '@keystone/runtime';
import type { Selectable } from 'kysely';
import type { Db } from './context.ts';
import { revokeDevices } from './device-tokens.ts';
import { revokeKeys } from './keys.ts';
import { endGrants } from './oauth/grants.ts';
import { revokeScimTokens } from './scim/tokens.ts';

export type UserRow = Selectable<UsersTable>;

export function presentUser({ id, email, name, role, organisation_id, operator, disabled, created_at }: UserRow): User {
  return { id, email, name, role, organisation_id, operator, disabled, created_at: created_at.toISOString() };
}

export function findUser(db: Db, caller: Caller, id: string): Promise<UserRow> {
  return db
    .selectFrom('users')
    .selectAll()
    .where((where) => where.and({ id, organisation_id: caller.organisation_id }))
    .executeTakeFirstOrThrow(() => new KeystoneError('user.not_found'));
}

export interface NewAccount {
  organisation_id: string;
  email: string;
  name: string;
  role: OrganisationRole;
  password_hash?: string;
  operator?: boolean;
}

export async function insertAccount(trx: Db, caller: Caller, account: NewAccount): Promise<UserRow> {
  const user = await trx
    .insertInto('users')
    .values({ id: newId(), ...account })
    .returningAll()
    .executeTakeFirstOrThrow()
    .catch(ifTaken('user.email_taken'));
  const { id, organisation_id, role, email, name } = user;
  // An open invitation would let the person back in after their account is erased.
  await trx
    .deleteFrom('invitations')
    .where((where) => where.and({ organisation_id, email }))
    .execute();
  await recordChange(trx, caller, {
    type: 'user.created',
    organisation_id,
    subject_id: id,
    fields: { role },
    erasable: { email, name },
  });
  return user;
}

/** Makes changes to an organisation's accounts take turns, so that two owners cannot each remove the other. */
export async function lockAccounts(trx: Db, organisationId: string): Promise<void> {
  await trx.selectFrom('organisations').select('id').where('id', '=', organisationId).forNoKeyUpdate().execute();
}

/** Checks that an active owner remains, and that the operator is one. Call it after a change, under `lockAccounts`. */
async function requireOwner(trx: Db, before: UserRow, after?: UserRow): Promise<void> {
  if (after?.role === 'owner' && !after.disabled) return;
  if (before.role === 'owner') {
    const active = { organisation_id: before.organisation_id, role: 'owner', disabled: false } as const;
    const owner = await trx
      .selectFrom('users')
      .select('id')
      .where((where) => where.and(active))
      .limit(1)
      .executeTakeFirst();
    if (!owner) throw new KeystoneError('user.last_owner');
  }
  if ((after ?? before).operator) throw new KeystoneError('user.operator');
}

function recordUpdate(trx: Db, caller: Caller, user: UserRow, before: UserRow): Promise<void> {
  const { id, role, disabled, operator, name, email, organisation_id } = user;
  const changed = (['role', 'disabled', 'operator', 'name', 'email'] as const).filter(
    (one) => user[one] !== before[one],
  );
  const fields = { role, previous_role: before.role, disabled, operator, changed };
  const erasable = { name, email };
  return recordChange(trx, caller, { type: 'user.updated', organisation_id, subject_id: id, fields, erasable });
}

export type AccountChange = Partial<Pick<UserRow, 'role' | 'disabled' | 'name' | 'email' | 'operator'>>;

export function isActive(
  { role, disabled }: Pick<UserRow, 'role' | 'disabled'>,
  ...roles: OrganisationRole[]
): boolean {
  return !disabled && roles.includes(role);
}

/** Ends the credentials that depend on a role or an account, so that they do not work again if it is given back. */
async function endCredentials(trx: Db, caller: Caller, before: UserRow, after: UserRow): Promise<void> {
  const { id } = after;
  if (after.disabled) {
    await trx.deleteFrom('sessions').where('user_id', '=', id).execute();
    await endGrants(trx, caller, { user_id: id }, 'disabled');
    await revokeDevices(trx, caller, { user_id: id });
  }
  // Keys are also revoked when the role is given back, in case one was being made during the demotion.
  if (isActive(before, 'admin', 'owner') !== isActive(after, 'admin', 'owner'))
    await revokeKeys(trx, caller, { creator_id: id });
  // Until the role is given back, the tokens stay listed as inactive, which tells the other owners why provisioning
  // stopped.
  if (!isActive(before, 'owner') && isActive(after, 'owner')) await revokeScimTokens(trx, caller, { creator_id: id });
}

/** Changes an account that the caller has been allowed to change. */
export async function changeAccount(trx: Db, caller: Caller, before: UserRow, change: AccountChange): Promise<UserRow> {
  const { id } = before;
  await lockAccounts(trx, before.organisation_id);
  if (change.operator) {
    const others = trx.updateTable('users').set({ operator: false }).where('operator', '=', true).where('id', '!=', id);
    for (const former of await others.returningAll().execute())
      await recordUpdate(trx, caller, former, { ...former, operator: true });
  }
  // The policy decided about a person with this role. If the role has changed since, that decision no longer holds.
  const after = await trx
    .updateTable('users')
    .set({ id, ...change })
    .where((where) => where.and({ id, role: before.role }))
    .returningAll()
    .executeTakeFirstOrThrow(() => new KeystoneError('user.changed'));
  await requireOwner(trx, before, after);
  await endCredentials(trx, caller, before, after);
  await recordUpdate(trx, caller, after, before);
  return after;
}

/** Deletes an account. Foreign keys delete everything that belongs to the person. */
export async function eraseAccount(trx: Db, caller: Caller, user: UserRow): Promise<void> {
  await lockAccounts(trx, user.organisation_id);
  await trx
    .deleteFrom('users')
    .where((where) => where.and({ id: user.id, role: user.role }))
    .returning('id')
    .executeTakeFirstOrThrow(() => new KeystoneError('user.changed'));
  await requireOwner(trx, user);
  await recordChange(trx, caller, { type: 'user.deleted', subject_id: user.id });
}
