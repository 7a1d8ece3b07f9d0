import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { eventually } from '../../testkit/src/eventually.ts';
import { startPostgres, withoutRealServices } from '../../testkit/src/real-services.ts';
import { startRelay, withoutRelay } from '../../testkit/src/relay.ts';
import { isOutage, openDatabase } from './index.ts';

/** Longer than a test may take, so that no time-out is what ends a wait. */
const NEVER_MS = 3_600_000;

async function open(t, url, options = {}) {
  const database = await openDatabase({ url, dataDir: '', poolSize: 4, timeoutMs: NEVER_MS, onError() {}, ...options });
  t.teardown(() => database.close());
  return { ...database, rows: async (text) => (await database.pool.query(text)).rows };
}

t.test('real Postgres', { skip: withoutRealServices }, async (t) => {
  const postgres = await startPostgres();
  t.teardown(() => postgres.stop());

  await t.test('a partition drops every connection, and a slow query drops none', { skip: withoutRelay }, async (t) => {
    const relay = await startRelay(t, postgres.port);
    const { rows, pool } = await open(t, `postgres://postgres@127.0.0.1:${relay.port}/postgres`);
    const slow = (await open(t, postgres.url)).rows('select pg_sleep(6)');
    await Promise.all([1, 2, 3].map(() => rows('select pg_sleep(0.1)')));
    t.equal(pool.totalCount, 3);

    await relay.cut();
    const error = await rows('select 1').catch((error) => error);
    t.match(error.message, /Nothing comes back from 127.0.0.1/);
    t.ok(isOutage(error));
    await eventually(() => pool.totalCount === 0, 'the idle connections to go');
    relay.heal();
    t.same(await rows('select 1 as n'), [{ n: 1 }]);
    await t.resolves(slow);
  });

  await t.test('Postgres is told to end the session of a client that it has lost', async (t) => {
    const { rows, listen } = await open(t, postgres.url, { timeoutMs: undefined });
    t.same(await rows('show tcp_keepalives_idle'), [{ tcp_keepalives_idle: '5' }]);
    await listen('news', () => {});
    const [{ query }] = await rows('select query from pg_stat_activity where query like \'%listen "news"\'');
    t.match(query, /tcp_keepalives_idle/, 'on the listening connection too');
  });

  await t.test(
    'a server reads nothing from a primary that came back as a standby, and waits for a primary',
    async (t) => {
      const [server, backup] = [await open(t, postgres.url, { needsPrimary: true }), await open(t, postgres.url)];
      const heard = [];
      await server.listen('news', (payload) => heard.push(payload));
      const [{ data_directory }] = await server.rows('show data_directory');
      await postgres.halt();
      writeFileSync(join(data_directory, 'standby.signal'), '');
      await postgres.start();

      t.same(await backup.rows('select pg_is_in_recovery() as standby'), [{ standby: true }]);
      const error = await server.rows('select 1').catch((error) => error);
      t.match(error.message, /is a standby/);
      t.ok(isOutage(error));
      t.equal(server.pool.totalCount, 0, 'no connection stays with it');

      await backup.rows('select pg_promote()');
      await server.rows('create table written (n int)');
      await eventually(() => heard.includes(''), 'the listener to return');
    },
  );
});
