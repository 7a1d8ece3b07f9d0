import { type Caller, KeystoneError, type ServiceAccount } from '@keystone/contracts';
import { ifTaken, type Tables } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { newId, newToken, sha256 } from '@keystone/runtime';
import type { Selectable } from 'kysely';
import type { Call, Db, Handler } from './context.ts';

const SECRET_PREFIX = 'keystone_ss_';

type Row = Selectable<Tables['service_accounts']>;

function present({ id, name, created_at, last_used_at }: Row): ServiceAccount {
  return {
    id,
    name,
    client_id: id,
    created_at: created_at.toISOString(),
    last_used_at: last_used_at?.toISOString() ?? null,
  };
}

function secretFor(shownTo: Caller, secret: string): Pick<Row, 'secret_hash' | 'responsible_id'> {
  return { secret_hash: sha256(secret), responsible_id: shownTo.id };
}

const nameTaken = ifTaken('service_account.name_taken');

function findAccount(db: Db, { organisation_id }: Caller, id: string): Promise<Row> {
  return db
    .selectFrom('service_accounts')
    .selectAll()
    .where((where) => where.and({ id, organisation_id }))
    .executeTakeFirstOrThrow(() => new KeystoneError('service_account.not_found'));
}

async function authoriseAccount({ db, caller, api }: Call, id: string, action: string): Promise<Row> {
  const account = await findAccount(db, caller, id);
  await api.authorise({ action, target: { type: 'service_account', id }, missing: 'service_account.not_found' });
  return account;
}

export const createServiceAccount: Handler<'createServiceAccount'> = ({ db, caller }, { name }) =>
  db.transaction().execute(async (trx) => {
    const client_secret = newToken(SECRET_PREFIX);
    const row = await trx
      .insertInto('service_accounts')
      .values({ id: newId(), organisation_id: caller.organisation_id, name, ...secretFor(caller, client_secret) })
      .returningAll()
      .executeTakeFirstOrThrow()
      .catch(nameTaken);
    await recordChange(trx, caller, { type: 'service_account.created', subject_id: row.id, erasable: { name } });
    return { ...present(row), client_secret };
  });

export const listServiceAccounts: Handler<'listServiceAccounts'> = ({ db, caller }, paging) => {
  const accounts = db.selectFrom('service_accounts').selectAll().where('organisation_id', '=', caller.organisation_id);
  return pageOfRows(accounts, paging, { by: ['name'] }, present);
};

export const getServiceAccount: Handler<'getServiceAccount'> = async (call, { service_account_id }) =>
  present(await authoriseAccount(call, service_account_id, 'directory:read'));

export const updateServiceAccount: Handler<'updateServiceAccount'> = async (call, { service_account_id: id, name }) => {
  const account = await authoriseAccount(call, id, 'service_account:manage');
  await call.db.transaction().execute(async (trx) => {
    await trx.updateTable('service_accounts').set({ name }).where('id', '=', id).execute().catch(nameTaken);
    await recordChange(trx, call.caller, { type: 'service_account.updated', subject_id: id, erasable: { name } });
  });
  return present({ ...account, name });
};

export const rotateServiceAccountSecret: Handler<'rotateServiceAccountSecret'> = async (call, input) => {
  const account = await authoriseAccount(call, input.service_account_id, 'service_account:manage');
  const { id } = account;
  const client_secret = newToken(SECRET_PREFIX);
  await call.db.transaction().execute(async (trx) => {
    await trx.updateTable('service_accounts').set(secretFor(call.caller, client_secret)).where('id', '=', id).execute();
    await trx.deleteFrom('oauth_records').where('service_account_id', '=', id).execute();
    await recordChange(trx, call.caller, { type: 'service_account.rotated', subject_id: id });
  });
  return { ...present(account), client_secret };
};

export const deleteServiceAccount: Handler<'deleteServiceAccount'> = async (call, { service_account_id: id }) => {
  await authoriseAccount(call, id, 'service_account:manage');
  await call.db.transaction().execute(async (trx) => {
    await trx.deleteFrom('service_accounts').where('id', '=', id).execute();
    await recordChange(trx, call.caller, { type: 'service_account.deleted', subject_id: id });
  });
};
