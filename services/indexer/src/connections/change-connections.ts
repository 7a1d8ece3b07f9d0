import { KeystoneError, SITE_CONTENT, systemCaller } from '@keystone/contracts';
import { ifTaken } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { hostUrl, namespaceName } from '@keystone/remotes/connection-address';
import { newId } from '@keystone/runtime';
import { sql } from 'kysely';
import { shortenReaderLists, withdrawUnwantedContent } from '../connectors/connector-state.ts';
import type { Call, Db, Handler } from '../context.ts';
import { RELEASED, SETTINGS_CHANGED } from '../sync/lease.ts';
import { SYNC_WANTED } from '../sync/request-sync.ts';
import { dropUnwantedRefs } from '../sync/snapshots.ts';
import type { ConnectionRow, HostCredential } from './code-host.ts';
import { checkOAuthApp, credentialIn, requireCoherent } from './connection-input.ts';
import { accessOf, openHost, requireSameNamespace } from './open-host.ts';
import { findConnection, getConnection } from './read-connections.ts';
import { QUEUED, wakeConnection } from './schedule.ts';
import { isRemoved } from './track-repositories.ts';

function encrypted(
  { vault, caller }: Call,
  credential: HostCredential,
): Pick<ConnectionRow, 'credential' | 'sealed_credential' | 'responsible_id'> {
  return {
    credential: 'token' in credential ? (credential.email ? 'email_and_token' : 'token') : 'app',
    sealed_credential: vault.encrypt(JSON.stringify(credential)),
    responsible_id: caller.id,
  };
}

function emailOf(call: Call, connection: ConnectionRow): string | undefined {
  const { credential } = accessOf(call, connection);
  return 'token' in credential ? credential.email : undefined;
}

function mirrorGrantsOf({ apiAs, caller }: Call, connection_id: string): Promise<void> {
  return apiAs({ ...systemCaller(caller.organisation_id), request_id: caller.request_id }).mirrorGrants({
    connection_id,
  });
}

/** Whoever mends a connection or asks for a sync expects the clones that failed to be tried again at once. */
async function retryFailedSources(trx: Db, connection_id: string): Promise<void> {
  await trx
    .updateTable('sources')
    .set(SYNC_WANTED)
    .where((where) => where.and({ connection_id, status: 'failed', hidden: false }))
    .execute();
}

/** Gives the connection's sources its new refs. A source whose refs were set by hand keeps them. */
async function passOnRefs(trx: Db, before: ConnectionRow, refs: string[]): Promise<void> {
  const [old, wanted] = [JSON.stringify(before.refs), JSON.stringify(refs)];
  if (old === wanted) return;
  const sources = await trx
    .updateTable('sources')
    .set({ refs: wanted, ...SETTINGS_CHANGED })
    .where('connection_id', '=', before.id)
    .where(sql<boolean>`refs = ${old}::jsonb`)
    .returning('id')
    .execute();
  for (const { id } of sources) await dropUnwantedRefs(trx, id, refs);
}

async function passOnHistory(trx: Db, connectionId: string, history: boolean): Promise<void> {
  await trx
    .updateTable('sources')
    .set({ history, ...SETTINGS_CHANGED })
    .where('connection_id', '=', connectionId)
    .where('history', '!=', history)
    .execute();
}

/** Nothing is saved until the host has accepted the credential and named the organisation or group. */
export const createConnection: Handler<'createConnection'> = async (call, input) => {
  const { db, caller, vault } = call;
  const { kind, url: _, namespace: given, token, email, app_id, private_key, oauth_client_secret, ...options } = input;
  const url = hostUrl(kind, input.url);
  const credential = credentialIn(kind, { token, email, app_id, private_key });
  if (!credential) throw new KeystoneError('connection.credential.invalid');
  const host = await openHost(call, { kind, url, namespace: namespaceName({ kind, url }, given), credential });
  const { id: namespace_id, name: namespace } = await host.namespace();

  const id = newId();
  const stored = encrypted(call, credential);
  await checkOAuthApp(call, { id, kind, url, ...stored }, options.oauth_client_id, oauth_client_secret);
  const sealed_oauth_client_secret = oauth_client_secret ? vault.encrypt(oauth_client_secret) : null;
  const site = SITE_CONTENT[kind];
  const row = {
    ...options,
    ...(site && !options.content?.length && { content: [site] }),
    ...stored,
    id,
    kind,
    url,
    namespace,
    namespace_id,
  };
  await db.transaction().execute(async (trx) => {
    const made = await trx
      .insertInto('connections')
      .values({ ...row, organisation_id: caller.organisation_id, sealed_oauth_client_secret })
      .returningAll()
      .executeTakeFirstOrThrow()
      .catch(ifTaken('connection.exists'));
    requireCoherent(made);
    const fields = { kind, credential: made.credential, sync_permissions: made.sync_permissions };
    await recordChange(trx, caller, {
      type: 'connection.created',
      subject_id: id,
      fields,
      erasable: { url, namespace },
    });
  });
  await wakeConnection(call, id);
  return getConnection(call, { connection_id: id });
};

export const updateConnection: Handler<'updateConnection'> = async (call, { connection_id, ...input }) => {
  const { db, caller, vault } = call;
  const { namespace: given, token, email, app_id, private_key, oauth_client_secret, ...options } = input;
  const before = await findConnection(call, connection_id);
  const { kind, url } = before;
  // A new token is usually the same account's.
  const account = email ?? (token && before.credential === 'email_and_token' ? emailOf(call, before) : undefined);
  const credential = credentialIn(kind, { token, email: account, app_id, private_key });
  let namespace = given && namespaceName(before, given);
  if (credential || namespace) {
    const access = { kind, url, namespace: namespace ?? before.namespace };
    const host = await openHost(call, { ...access, credential: credential ?? accessOf(call, before).credential });
    namespace = requireSameNamespace(before, await host.namespace(namespace ? undefined : before.namespace_id)).name;
  }
  const { oauth_client_id = before.oauth_client_id } = options;
  if (oauth_client_secret || oauth_client_id !== before.oauth_client_id) {
    const stored = before.sealed_oauth_client_secret && vault.decrypt(before.sealed_oauth_client_secret);
    await checkOAuthApp(call, before, oauth_client_id, oauth_client_secret ?? stored);
  }
  const oauthRemoved = options.oauth_client_id === null ? null : undefined;
  const sealed_oauth_client_secret = oauth_client_secret ? vault.encrypt(oauth_client_secret) : oauthRemoved;

  await db.transaction().execute(async (trx) => {
    // Taking the lease ends a sync under the old settings.
    const after = await trx
      .updateTable('connections')
      .set({ ...options, ...(credential && encrypted(call, credential)), namespace, sealed_oauth_client_secret })
      .set({ ...QUEUED, ...RELEASED, failures: 0 })
      .where('id', '=', connection_id)
      .returningAll()
      .executeTakeFirstOrThrow(() => new KeystoneError('connection.not_found'));
    requireCoherent(after);
    await retryFailedSources(trx, connection_id);
    if (options.refs) await passOnRefs(trx, before, options.refs);
    if (after.history !== before.history) await passOnHistory(trx, connection_id, after.history);
    // Readers that nothing keeps current must not come back when mirroring is turned on again.
    const forgotten = { readers: [], readers_at: null, error: null };
    if (!after.sync_permissions)
      await trx
        .updateTable('connection_repositories')
        .set(forgotten)
        .where('connection_id', '=', connection_id)
        .execute();
    const fields = { changed: Object.keys(input), sync_permissions: after.sync_permissions };
    await recordChange(trx, caller, { type: 'connection.updated', subject_id: connection_id, fields });
  });
  if (options.sync_permissions === false || options.permission_max_age_seconds)
    await mirrorGrantsOf(call, connection_id);
  if (options.permission_max_age_seconds)
    await shortenReaderLists(call, connection_id, options.permission_max_age_seconds);
  await withdrawUnwantedContent(call, connection_id);
  await wakeConnection(call, connection_id);
  return getConnection(call, { connection_id });
};

export const syncConnection: Handler<'syncConnection'> = async (call, { connection_id }) => {
  await findConnection(call, connection_id);
  await call.db.transaction().execute(async (trx) => {
    await trx.updateTable('connections').set(QUEUED).where('id', '=', connection_id).execute();
    await retryFailedSources(trx, connection_id);
    await recordChange(trx, call.caller, { type: 'connection.sync_requested', subject_id: connection_id });
  });
  await wakeConnection(call, connection_id);
  return getConnection(call, { connection_id });
};

export const takeOverConnection: Handler<'takeOverConnection'> = async (call, { connection_id }) => {
  await findConnection(call, connection_id);
  await call.db.transaction().execute(async (trx) => {
    await trx
      .updateTable('connections')
      .set({ responsible_id: call.caller.id })
      .where('id', '=', connection_id)
      .execute();
    await recordChange(trx, call.caller, { type: 'connection.taken_over', subject_id: connection_id });
  });
};

export const restoreConnectionRepository: Handler<'restoreConnectionRepository'> = async (call, input) => {
  const { id: connection_id } = await findConnection(call, input.connection_id);
  await call.db.transaction().execute(async (trx) => {
    // Taking the lease ends a sync that still holds the repository to be removed.
    await trx
      .updateTable('connections')
      .set({ ...QUEUED, ...RELEASED })
      .where('id', '=', connection_id)
      .execute();
    // The sync decides afresh about a repository that is excluded.
    await trx
      .updateTable('connection_repositories as r')
      .set({ status: sql`case when ${isRemoved} then 'excluded' else status end` })
      .where((where) => where.and({ connection_id, name: input.repository }))
      .returning('name')
      .executeTakeFirstOrThrow(() => new KeystoneError('connection.repository.not_found'));
    const change = { subject_id: connection_id, fields: { changed: ['repositories'] } };
    await recordChange(trx, call.caller, { type: 'connection.updated', ...change });
  });
  await wakeConnection(call, connection_id);
  return getConnection(call, { connection_id });
};

/** The grants and the content go first, so that a failure leaves a connection that can be deleted again. */
export const deleteConnection: Handler<'deleteConnection'> = async (call, { connection_id }) => {
  const { db, caller } = call;
  await findConnection(call, connection_id);
  await db
    .updateTable('connections')
    .set({ ...RELEASED, sync_permissions: false, content: [] })
    .where('id', '=', connection_id)
    .execute();
  await withdrawUnwantedContent(call, connection_id);
  await mirrorGrantsOf(call, connection_id);
  await db.transaction().execute(async (trx) => {
    await trx.deleteFrom('connections').where('id', '=', connection_id).execute();
    const sources = await trx
      .deleteFrom('sources')
      .where('connection_id', '=', connection_id)
      .returning(['id as subject_id', 'space_id', 'classification'])
      .execute();
    for (const source of sources) await recordChange(trx, caller, { type: 'source.deleted', ...source });
    await recordChange(trx, caller, { type: 'connection.deleted', subject_id: connection_id });
  });
};
