import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createClient } from '@keystone/client';
import { openDatabase } from '@keystone/db';
import { askAs, eventually, ownDeployment, runCli, startOrg, textOf, topology } from '@keystone/testkit';
import t from 'tap';

const folder = t.testdir();
const deployment = await ownDeployment(t, {
  env: { KEYSTONE_CHECKPOINT_DIR: folder, KEYSTONE_CHECKPOINT_SECONDS: '1' },
  processes: [[], ['attribution-worker']],
});
const { id, owner } = await startOrg(deployment);
const ask = async () => (await askAs(owner, 'editor/1', { query: 'quokka' })).attribution_id;
const killAll = () => Promise.all(deployment.processes.map((one) => one.kill('SIGKILL')));
const startAll = () => Promise.all(deployment.processes.map((one) => one.start()));

async function sealed(type) {
  const { items } = await owner.api.listEvidenceRecords({ type, limit: 1000 });
  return items.map(({ attribution_id }) => attribution_id).sort();
}

t.test('after kill -9 straight after an answer and a link, each is sealed exactly once', async (t) => {
  const replicas = deployment.processes.map(({ url }) => createClient({ url, token: owner.token }));
  async function answerAndLink() {
    const attribution_id = await ask();
    await Promise.all(replicas.map((api) => api.linkAttribution({ attribution_id, request_id: 'r' })));
    return attribution_id;
  }
  const ids = await Promise.all(Array.from({ length: 30 }, answerAndLink));
  const last = await answerAndLink();
  const unlinked = await ask();
  await killAll();
  await startAll();

  t.same(await sealed('context_attribution_link'), [...ids, last].sort());
  await owner.api.linkAttribution({ attribution_id: last, request_id: 'r' });
  t.same(await sealed('context_attribution_link'), [...ids, last].sort(), 'a retry adds nothing');
  t.same(await sealed('context_attribution'), [...ids, last, unlinked].sort());
});

t.test('with no reader to prompt it, a record is sealed and its checkpoint is copied out', async (t) => {
  const received = [];
  const webhook = createServer(async (request, response) => {
    received.push(Buffer.concat(await request.toArray()).toString());
    response.end();
  }).listen(0, '127.0.0.1');
  await once(webhook, 'listening');
  t.teardown(() => webhook.close());
  await owner.api.updateEvidenceSettings({ webhook_url: `http://127.0.0.1:${webhook.address().port}` });
  await deployment.redis?.stop();
  const size = Number((await textOf(owner.api.getCheckpoint())).split('\n')[1]) + 1;
  await ask();
  const name = `${String(size).padStart(12, '0')}.checkpoint`;
  await eventually(async () => (await readdir(join(folder, id)).catch(() => [])).includes(name));
  const file = join(folder, id, name);
  await eventually(async () => received.includes(await readFile(file, 'utf8')));
  t.match(await runCli(['audit', 'verify', '--checkpoint', file], { as: owner }), {
    code: 0,
    stdout: `${size} records`,
  });
});

t.test('audit verify fails on an edited row, and queries expire with age', async (t) => {
  const aged = await startOrg(deployment);
  await askAs(aged.owner, 'editor/1', { query: 'old' });
  await aged.owner.api.getCheckpoint();
  if (topology === 'embedded') await killAll();
  const { dataDir, databaseUrl: url } = deployment;
  const database = await openDatabase({ url, dataDir, poolSize: 1, onError: t.threw });
  await database.pool.query(`update evidence_texts set value = '"harmless"' where name = 'query'`);
  await database.pool.query(
    `update evidence_texts set time = time - interval '3 days' where log = (select number from evidence_logs where organisation_id = $1)`,
    [aged.id],
  );
  await database.close();
  if (topology === 'embedded') await startAll();
  t.match(await runCli(['audit', 'verify'], { as: owner }), {
    code: 1,
    stderr: /query of record \d+ has been altered/,
  });

  await askAs(aged.owner, 'editor/1', { query: 'new' });
  async function queriesKept(query_retention_days) {
    await aged.owner.api.updateEvidenceSettings({ query_retention_days });
    const { items } = await aged.owner.api.listEvidenceRecords({ type: 'context_attribution' });
    return items.map(({ query }) => query !== undefined);
  }
  t.same(await queriesKept(4), [true, true]);
  t.same(await queriesKept(2), [false, true]);
});
