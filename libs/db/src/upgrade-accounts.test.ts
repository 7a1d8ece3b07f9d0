import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { migrate, openDatabase } from './index.ts';
import { migrations } from './migrations/index.ts';

t.test('an upgrade learns who is responsible for what, and which sign-ins may have used a password', async (t) => {
  const dataDir = mkdtempSync(join(tmpdir(), 'keystone-db-'));
  const database = await openDatabase({ dataDir, poolSize: 1, onError: t.error });
  t.teardown(() => database.close().then(() => rmSync(dataDir, { recursive: true })));
  const rows = async (text, values) => (await database.pool.query(text, values)).rows;
  await migrate(database, Object.fromEntries(Object.entries(migrations).filter(([name]) => name < '0116')));
  await rows(`
    insert into organisations values ('acme', 'Acme');
    insert into users (id, organisation_id, email, name, role, password_hash)
      values ('ana', 'acme', 'ana@', 'Ana', 'owner', 'hash'), ('ben', 'acme', 'ben@', 'Ben', 'admin', null);
    insert into sessions (id, user_id, token_hash, expires_at) select id, id, id, now() from users;
    insert into webhooks (id, organisation_id, sealed_url, sealed_secret, types, position)
      select id, 'acme', '', '', '{}', 0 from unnest('{hook,moved,erased,unsealed,unknown}'::text[]) id;
    insert into service_accounts (id, organisation_id, name, secret_hash) values ('bot', 'acme', 'Bot', '');
    insert into connections (id, organisation_id, kind, url, namespace, namespace_id, credential, sealed_credential)
      values ('host', 'acme', 'gitlab', '', '', '', 'token', '');
    insert into evidence_settings (organisation_id) values ('acme');
    insert into evidence_logs (organisation_id, sealed_signing_key) values ('acme', '')`);

  const records = [
    ['ana', 'webhook.created', 'hook', { host: 'a.example' }],
    ['ben', 'webhook.updated', 'hook', { host: 'a.example' }],
    ['ana', 'webhook.created', 'moved', { host: 'a.example' }],
    ['ben', 'webhook.updated', 'moved', { host: 'b.example' }],
    ['ana', 'webhook.updated', 'moved', { host: 'b.example' }],
    ['ana', 'webhook.created', 'erased'],
    ['ben', 'webhook.updated', 'erased', { host: 'a.example' }],
    ['ana', 'service_account.created', 'bot'],
    ['ben', 'service_account.rotated', 'bot'],
    ['ana', 'connection.created', 'host'],
    ['ben', 'connection.updated', 'host', { changed: ['token'] }],
    ['ana', 'connection.updated', 'host', { changed: ['include'] }],
    ['ana', 'evidence_settings.updated', 'acme', { webhook_origin: 'https://witness.example' }],
    ['ben', 'evidence_settings.updated', 'acme', { query_retention_days: 1 }],
    ['ana', 'webhook.created', 'unsealed', { host: 'a.example' }],
    ['ben', 'webhook.updated', 'unsealed'],
  ].map(([actor_id, type, subject_id, fields], index) => {
    return { actor_kind: 'person', actor_id, type, subject_id, index, time: new Date(index).toISOString(), ...fields };
  });
  const pending = JSON.stringify({ facts: records.pop(), erasable: { host: 'b.example' } });
  await rows(`insert into evidence_outbox (id, organisation_id, body) values ('pending', 'acme', $1)`, [pending]);
  for (const { host, ...record } of records) {
    await rows(
      `insert into evidence_records (organisation_id, index, id, type, time, tags, hashes, leaf)
      values ('acme', $1, gen_random_uuid(), $2, now(), '{}', '', $3)`,
      [record.index, record.type, JSON.stringify(record)],
    );
    const text = [record.index, JSON.stringify(host)];
    if (host) await rows(`insert into evidence_texts values ('acme', $1, 'host', $2, '', '{}')`, text);
  }

  await migrate(database);
  const found = await rows(`
    select id, responsible_id as value from webhooks
    union all select id, responsible_id from service_accounts
    union all select id, responsible_id from connections
    union all select organisation_id, responsible_id from evidence_settings
    union all select id, proof from sessions`);
  t.strictSame(Object.fromEntries(found.map(({ id, value }) => [id, value])), {
    ...{ hook: 'ana', moved: 'ben', erased: 'ana', unsealed: 'ben', unknown: null },
    ...{ bot: 'ben', host: 'ben', acme: 'ana' },
    ...{ ana: 'password', ben: 'sso' },
  });
});
