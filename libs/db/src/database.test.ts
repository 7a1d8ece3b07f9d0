import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { repositoryKey } from '@keystone/remotes';
import { sql } from 'kysely';
import t from 'tap';
import { freePort, freshDatabase, startPostgres, withoutRealServices } from '../../testkit/src/real-services.ts';
import { maintain } from './embedded/maintenance.ts';
import { isUniqueViolation, migrate, notify, openDatabase } from './index.ts';
import { migrations } from './migrations/index.ts';

const dataDir = mkdtempSync(join(tmpdir(), 'keystone-db-'));
t.teardown(() => rmSync(dataDir, { recursive: true }));

async function open(t, options = {}) {
  const errors = [];
  const database = await openDatabase({ dataDir, poolSize: 4, onError: (error) => errors.push(error), ...options });
  t.teardown(() => database.close());
  return { ...database, errors, rows: async (text, values) => (await database.pool.query(text, values)).rows };
}

async function hear(database, channel) {
  const events = new EventEmitter();
  const heard = [];
  const stop = await database.listen(channel, (payload) => events.emit('heard', heard.push(payload)));
  const until = async (count) => {
    while (heard.length < count) await once(events, 'heard');
    return heard;
  };
  return { heard, stop, until };
}

async function behavesLikePostgres(t, database) {
  const { db, pool, rows } = database;
  await migrate(database);
  await migrate(database);
  t.equal((await rows('select count(*) from schema_migrations'))[0].count, Object.keys(migrations).length);
  await t.rejects(migrate(database, {}), /newer than this version of Keystone.*Upgrade/);
  await t.rejects(migrate(database, { ...migrations, 9998: 'create table half (n int)', 9999: 'nonsense' }));
  t.same(await rows("select to_regclass('half') as found"), [{ found: null }], 'a failed upgrade leaves nothing');

  const bytes = Buffer.alloc(3_000_000, 'é\0');
  const [row] = await rows("select $1::bytea as bytes, $2::text as text, '[3,4]'::vector <-> '[0,0]' as far", [
    bytes,
    '語😀',
  ]);
  t.ok(row.bytes.equals(bytes), 'a large value comes back whole');
  t.strictSame([row.text, row.far], ['語😀', 5]);

  await rows('create table counters (id int primary key, n int); insert into counters values (1, 0)');
  t.ok(await rows('insert into counters values ($1, 0)', [1]).catch(isUniqueViolation));
  t.notOk(await rows('select 1 / $1', [0]).catch(isUniqueViolation));
  const lastWords = 'x\n2026-03-01 09:00:00.000 UTC [42] FATAL:  quoted';
  await t.rejects(rows('select $1::int', [lastWords]), { code: '22P02' }, "a user's text in an error is only text");

  const increment = (i) =>
    db.transaction().execute(async (trx) => {
      const { rows } = await sql`select n from counters for update`.execute(trx);
      await sql`update counters set n = ${rows[0].n + 1}`.execute(trx);
      if (i % 2) await sql`select 1 / ${0}`.execute(trx);
    });
  const echo = async (i) => (await pool.query({ name: 'echo', text: 'select $1::int as i', values: [i] })).rows[0].i;
  const numbers = [...Array(40).keys()];
  const [, echoes] = await Promise.all([Promise.allSettled(numbers.map(increment)), Promise.all(numbers.map(echo))]);
  t.same(echoes, numbers, 'each caller gets its own answer');
  t.same(await rows('select n from counters'), [{ n: 20 }], 'concurrent transactions commit or roll back whole');

  const dropped = await pool.connect();
  await dropped.query('begin; update counters set n = -1');
  dropped.release(true);
  t.same(await rows('select n from counters for update'), [{ n: 20 }], 'a dropped connection rolls back');

  const [first, second, other] = await Promise.all(['News', 'News', 'other'].map((name) => hear(database, name)));
  const undone = db.transaction().execute((trx) => notify(trx, 'News', 'undone').then(() => Promise.reject('undo')));
  await undone.catch(() => {});
  await db.transaction().execute((trx) => notify(trx, 'News', "it's done"));
  await first.until(1);
  first.stop();
  await notify(db, 'News', 'again');
  t.same([await second.until(2), first.heard, other.heard], [["it's done", 'again'], ["it's done"], []]);
  t.same(database.errors, []);
}

t.test('embedded: a half-made folder is made again, a second server is refused, kill -9 loses nothing', async (t) => {
  mkdirSync(join(dataDir, 'postgres'));
  writeFileSync(join(dataDir, 'postgres/PG_VERSION'), '19\n');
  writeFileSync(join(dataDir, 'postgres.creating'), '');
  const script = fileURLToPath(new URL('testing/write-until-killed.ts', import.meta.url));
  const writer = spawn(process.execPath, ['--import=tsx/esm', script, dataDir], { stdio: ['ignore', 'pipe', 2] });
  const exited = once(writer, 'exit');
  let acknowledged = 0;
  for await (const line of createInterface({ input: writer.stdout })) {
    acknowledged = Number(line);
    if (acknowledged !== 50) continue;
    await t.rejects(open(t), /Another Keystone server is already using the data folder/);
    writer.kill('SIGKILL');
  }
  await exited;
  t.ok(acknowledged >= 50);
  t.notOk(existsSync(join(dataDir, 'postgres.creating')));
  const { rows } = await open(t);
  t.same(await rows('select count(*) from written where n <= $1', [acknowledged]), [{ count: acknowledged }]);
});

t.test('embedded: behaves like Postgres', async (t) => behavesLikePostgres(t, await open(t)));

t.test('embedded: a pool query inside a transaction fails that transaction and no one else', async (t) => {
  const { db, rows, errors } = await open(t, { idleTransactionMs: 100, poolSize: 1 });
  const deadlocked = db.transaction().execute(async (trx) => {
    await sql`update counters set n = -1`.execute(trx);
    await rows('select 1');
  });
  await t.rejects(deadlocked, /run every query on that transaction/);
  t.match(errors, [{ message: /rolled back/ }]);
  t.same(await Promise.all([rows('select n from counters'), rows('select 2 as n')]), [[{ n: 20 }], [{ n: 2 }]]);
});

t.test('embedded: the repository keys that 0.1.0 stored become those of their remotes', async (t) => {
  const { pool } = await open(t);
  const keys = [
    ...['scm/pay/api', 'bitbucket/scm/~ana/api', 'scm/scm/api', 'gitlab/a/scm/b/c', 'git/api', 'gitlabs/a/b'].map(
      (path) => `dev.corp/${path}`,
    ),
    ...['dev.corp/bitbucket/a/b', 'dev.corp/git/scm/a/b', 'dev.corp/scm/a/b/c', 'dev.corp/gitea/a/b'],
    ...['gitlab.com/git/a/b', 'gitlab.corp/git/a/b', 'gitlab.corp/gitlab/scm/a/b'],
  ];
  const client = await pool.connect();
  await client.query(`begin;
    create temp table sources (n serial, repo_key text) on commit drop;
    create temp table work_records (n serial, kind text, body jsonb) on commit drop`);
  await client.query('insert into sources (repo_key) select unnest($1::text[])', [[...keys, null]]);
  await client.query(`insert into work_records
    select n, 'claim', jsonb_build_object('repository', repo_key) from sources`);
  await client.query(migrations['0095-repository-roots']);
  const { rows } = await client.query('select repo_key, body from sources join work_records using (n) order by n');
  await client.query('rollback').finally(() => client.release());
  const expected = [...keys.map((key) => repositoryKey(`https://${key}`)), null];
  t.same(
    rows,
    expected.map((key) => ({ repo_key: key, body: { repository: key } })),
  );
});

t.test('embedded: an upgrade keeps what providers may do to the people whom 0.1.0 stored', async (t) => {
  const client = await (await open(t)).pool.connect();
  const rows = async (text) => (await client.query({ text, rowMode: 'array' })).rows;
  await client.query('begin; create schema earlier; set local search_path = earlier');
  for (const name of ['0002-identity', '0020-scim', '0021-sso']) await client.query(migrations[name]);
  await client.query(`
    insert into organisations values ('o', 'o'), ('p', 'p');
    insert into users (id, organisation_id, email, name, role, disabled)
      select id, 'o', id, id, 'member', id like '%off' from unnest('{on,off,local-off}'::text[]) id;
    insert into scim_users select id, 'o', id, null, '{}', now() from users where id <> 'local-off';
    insert into groups values ('pushed', 'o', 'pushed'), ('local', 'o', 'local');
    insert into scim_groups values ('pushed', null, now());
    insert into group_members values ('pushed', 'on'), ('pushed', 'off'), ('local', 'on');
    insert into sso_connections
      select id, '', '', '', '{}', '{}', id = 'o', true, 'member', null, true, false, now() from organisations`);
  for (const name of ['0096-scim-overrides', '0097-trusted-emails']) await client.query(migrations[name]);
  t.same(await rows('select * from scim_members order by user_id'), [
    ['pushed', 'off', false],
    ['pushed', 'on', false],
  ]);
  t.same(await rows('select * from scim_deactivations'), [['off']]);
  t.same(await rows('select organisation_id from sso_connections where refuses_unverified'), [['o']]);
  await client.query('rollback').finally(() => client.release());
});

t.test('embedded: maintenance gives back the space of deleted rows', async (t) => {
  const { pool, rows } = await open(t);
  await rows('create table waste (body text); alter table waste alter body set storage external');
  await rows("insert into waste values (repeat('x', 20000000))");
  await rows('delete from waste');
  await maintain(pool);
  const [after] = await rows(`
    select pg_total_relation_size('waste') as size, (pg_current_wal_lsn() - redo_lsn)::int8 as to_replay
    from pg_control_checkpoint()`);
  t.ok(after.size < 1_000_000 && after.to_replay < 1_000_000, JSON.stringify(after));
});

t.test('embedded: a damaged folder is reported, and left as it is', async (t) => {
  rmSync(join(dataDir, 'postgres/global/pg_control'));
  await t.rejects(open(t), /The embedded database in .* did not open/);
  t.ok(existsSync(join(dataDir, 'postgres/base')));
});

t.test('an unreachable Postgres is named, without its password', async (t) => {
  const url = new URL(`postgres://ana@127.0.0.1:${await freePort()}/db`);
  url.password = crypto.randomUUID();
  const error = await open(t, { url: url.href }).catch((error) => error);
  t.match(error.message, /Cannot connect to Postgres.*KEYSTONE_DATABASE_URL/);
  t.notMatch(error.message, url.password);
});

t.test('real Postgres', { skip: withoutRealServices }, async (t) => {
  const postgres = await startPostgres();
  t.teardown(() => postgres.stop());

  await t.test('behaves the same', async (t) => behavesLikePostgres(t, await open(t, { url: postgres.url })));

  await t.test('replicas that start together migrate once', async (t) => {
    const url = await freshDatabase(postgres.url);
    const replicas = await Promise.all([1, 2, 3, 4].map(() => open(t, { url })));
    await Promise.all(replicas.map((replica) => migrate(replica)));
    t.same(await replicas[0].rows('select count(*) from schema_migrations'), [
      { count: Object.keys(migrations).length },
    ]);
  });

  await t.test('the upgrade from 0.1.0 and a transaction of that release both finish', async (t) => {
    const database = await open(t, { url: await freshDatabase(postgres.url) });
    await migrate(database, Object.fromEntries(Object.entries(migrations).filter(([name]) => name < '0116')));
    const { upgrade } = await database.db.transaction().execute(async (trx) => {
      await sql`select from evidence_logs for update`.execute(trx);
      const upgrade = migrate(database).catch((error) => error.message);
      while ((await database.rows('select from pg_locks where not granted')).length === 0);
      await sql`select from sources, spaces`.execute(trx);
      await sql`update evidence_logs set size = size`.execute(trx);
      return { upgrade };
    });
    t.match(await upgrade, ['0120-usage-counts']);
  });

  await t.test('a restart fails only the work in flight, and listeners are told to re-read', async (t) => {
    const database = await open(t, { url: postgres.url });
    const early = await hear(database, 'early');
    await Promise.all([database.rows('select 1'), database.rows('select 1')]);
    await t.rejects(database.db.transaction().execute(() => postgres.halt()));
    await t.rejects(database.rows('select 1'));
    const late = await hear(database, 'late');
    await postgres.start();
    t.same(await Promise.all([early.until(1), late.until(1)]), [[''], ['']]);
    await notify(database.db, 'late', 'back');
    t.same(await late.until(2), ['', 'back']);
  });
});
