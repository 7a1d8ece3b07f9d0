import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { textOf } from '@keystone/client';
import { VERSION } from '@keystone/contracts';
import { PARTS_VERSION } from '@keystone/search';
import {
  addAuthenticator,
  addSource,
  eventually,
  fileOutcomes,
  freePort,
  freshDatabase,
  gitRepo,
  ownDeployment,
  pathsFound,
  pdfOf,
  runCli,
  serverProcess,
  signIn,
  startOrg,
  startPostgres,
  syncNow,
  tempFolder,
  topology,
} from '@keystone/testkit';
import t from 'tap';
import { FIXTURE } from '../scripts/compat/backup-fixture.ts';
import { whileStopped } from './promises/traces.ts';

const folder = await tempFolder(t);
const postgres = topology === 'split' ? await startPostgres() : undefined;
t.teardown(() => postgres?.stop());

/** The settings of an empty deployment: on Postgres when the split topology is under test. */
async function emptyDeployment(name, KEYSTONE_SECRET) {
  const database = postgres && { KEYSTONE_DATABASE_URL: await freshDatabase(postgres.url) };
  return { KEYSTONE_DATA_DIR: join(folder, name), KEYSTONE_SECRET, KEYSTONE_ALLOWED_HOSTS: '127.0.0.1', ...database };
}

async function serve(t, env) {
  const server = serverProcess(await freePort(), [], env, join(folder, 'log'));
  t.teardown(() => server.kill());
  await server.start();
  return server;
}

t.test('an embedded deployment moves whole, and its secret can be replaced', async (t) => {
  const old = await ownDeployment(t, { topology: 'embedded' });
  const { owner, ana } = await startOrg(old, { ana: 'member' });
  const { id: space_id } = await owner.api.createSpace({ name: 'Payments' });
  await owner.api.setGrant({ space_id, principal_id: ana.id, role: 'reader' });
  const source = await addSource(owner, space_id, {
    'refund.ts': 'export function refund() {}\n',
    '退款.md': '# Refund\n"quoted" \\ café\n',
  });
  await owner.api.createDocument({ space_id, title: 'Refund limits', body: 'refund', classification: 'private' });
  // Its first version then comes before it in the table.
  const instructions = { space_id, path: 'AGENTS.md' };
  await owner.api.putAgentFile({ ...instructions, content: 'Use tabs.' });
  await owner.api.putAgentFile({ ...instructions, content: 'Use spaces.', version: 1 });
  const { id: webhook_id, url } = await owner.api.createWebhook({ url: source.repo.url, types: ['nothing'] });
  const app = await addAuthenticator(ana);
  const passages = async ({ api }) => (await api.retrieve({ query: 'refund', space_id })).passages;
  const answers = [await passages(owner), await passages(ana)];
  t.same(
    answers.map(({ length }) => length),
    [3, 2],
  );
  const rota = await owner.api.createDocument({ space_id, title: 'Rota', body: 'Ask lee@acme-payments.net' });
  await owner.api.updateDlpRules({ actions: { email: 'redact' } });
  t.equal((await owner.api.getDocument({ document_id: rota.id })).body, 'Ask [REDACTED:email]');
  await eventually(async () => (await owner.api.getSource({ source_id: source.id })).status === 'ready');
  const [checkpoint, file] = [join(folder, 'checkpoint'), join(folder, 'backup.gz')];
  writeFileSync(checkpoint, await textOf(await owner.api.getCheckpoint()));

  t.match(
    await runCli(['backup', file], { env: old.env }),
    { code: 1, stderr: /data folder/ },
    'not while the server holds the folder',
  );
  await old.processes[0].kill('SIGTERM');
  t.match(await runCli(['rotate-secret'], { env: old.env }), { code: 0 });
  t.match(await runCli(['backup', file], { env: old.env }), { code: 0 });

  const env = await emptyDeployment('new', readFileSync(join(old.dataDir, 'secret'), 'utf8'));
  t.match(
    (await runCli(['restore', file], { env: { ...env, KEYSTONE_SECRET: 'not the right secret' } })).stderr,
    'another secret',
  );
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -40));
  t.match((await runCli(['restore', `${file}.cut`], { env })).stderr, 'not a whole Keystone backup');
  t.match(await runCli(['restore', file], { env }), { code: 0 });
  t.match((await runCli(['restore', file], { env })).stderr, 'already has tables');

  const server = await serve(t, env);
  const people = [await signIn(server.url, owner), await signIn(server.url, { ...ana, code: await app.code() })];
  t.same([await passages(people[0]), await passages(people[1])], answers);
  t.equal((await people[0].api.getWebhook({ webhook_id })).url, url, 'encrypted values decrypt');
  t.match((await people[0].api.listAgentFiles({ space_id })).items, [{ path: 'AGENTS.md', version: 2 }]);
  await people[0].api.resetDlpRules();
  t.equal((await people[0].api.getDocument({ document_id: rota.id })).body, rota.body, "DLP's original came along");
  t.equal((await syncNow(people[0], source.id)).status, 'ready');
  t.match(await runCli(['audit', 'verify', '--checkpoint', checkpoint], { as: people[0] }), { code: 0 });
  if (postgres) {
    t.match(await runCli(['backup', `${file}.live`], { env }), { code: 0 }, 'Postgres is backed up while it serves');
    t.match(
      (await runCli(['rotate-secret'], { env: { ...env, KEYSTONE_NEW_SECRET: 'a brand new secret' } })).stderr,
      'still running',
    );
  }
});

const released = fileURLToPath(new URL('../compat/backups', import.meta.url));
for (const version of readdirSync(released)) {
  t.test(`the backup of ${version} opens`, async (t) => {
    const env = await emptyDeployment(version, FIXTURE.secret);
    t.match(await runCli(['restore', join(released, version, 'backup.gz')], { env }), { code: 0 });
    const server = await serve(t, env);
    const owner = await signIn(server.url, FIXTURE);
    const expected = JSON.parse(readFileSync(join(released, version, 'passages.json'), 'utf8'));
    const ask = async () => (await owner.api.retrieve({ query: 'refund', scope: 'all' })).passages;
    const passages = await ask();
    t.same(passages.map(({ text }) => text).sort(), expected, 'with no wait for a rebuild');
    t.match((await owner.api.grep({ pattern: 'function refund(' })).items, [{ path: 'refund.ts', line: 1 }]);
    t.match((await owner.api.symbol({ name: 'refund' })).items, [{ path: 'refund.ts', role: 'definition' }]);
    const space_id = passages[0].space_id;
    t.match((await owner.api.listAgentFiles({ space_id })).items, [{ path: 'AGENTS.md', version: 2 }]);
    t.match((await owner.api.listShares()).items, [{ files: [{ path: 'brief.md' }] }]);
    t.match((await owner.api.listItems()).items, [{ claim: { decision: 'Refund within 30 days' } }]);
    t.match(await runCli(['audit', 'verify', '--checkpoint', join(released, version, 'checkpoint')], { as: owner }), {
      code: 0,
    });

    const { total, days } = await owner.api.getUsage({ days: 366 });
    const { items } = await owner.api.listEvidenceRecords({ type: 'context_attribution', since: days[0].date });
    const tokens = items.reduce((sum, record) => sum + record.tokens_used, 0);
    const links = (await owner.api.listEvidenceRecords({ type: 'context_attribution_link' })).items;
    const linked = items.filter(({ id }) => links.some(({ attribution_id }) => attribution_id === id)).length;
    t.match(total, { retrievals: items.length, tokens, linked }, 'usage counts the retrievals from before the upgrade');

    const stopped = { processes: [server], dataDir: env.KEYSTONE_DATA_DIR, databaseUrl: env.KEYSTONE_DATABASE_URL };
    const current = `select distinct kind from segments join sources on sources.id = source_id
      where live and parts_version = '${PARTS_VERSION}'`;
    const rebuilt = await eventually(async () => {
      const kinds = await whileStopped(stopped, (query) => query(current));
      await server.start();
      t.same((await ask()).map(({ text }) => text).sort(), expected);
      return kinds.length > 0 && kinds;
    }, 'the documents to be rebuilt');
    // A backup holds no clone and this repository's host is gone, so it still answers from the release's own segment.
    t.same(rebuilt.map(({ kind }) => kind).sort(), version === VERSION ? ['documents', 'git'] : ['documents']);
  });
}

t.test('the records that 0.1.0 sealed move to an archive, and its checkpoint still verifies', async (t) => {
  const env = await emptyDeployment('archived', FIXTURE.secret);
  t.match(await runCli(['restore', join(released, '0.1.0', 'backup.gz')], { env }), { code: 0 });
  const server = await serve(t, {
    ...env,
    KEYSTONE_ARCHIVE: await tempFolder(t),
    KEYSTONE_ARCHIVE_AFTER_DAYS: '0',
    KEYSTONE_ARCHIVE_SECONDS: '1',
  });
  const owner = await signIn(server.url, FIXTURE);
  const { api } = owner;
  const [old] = (await api.listEvidenceRecords({ type: 'context_attribution' })).items;
  const { id: attribution_id, passages } = old;
  const found = async () => [
    await api.getAttribution({ attribution_id }),
    (await api.listExposure({ path: passages[0].path })).items,
    (await api.getReceipt({ attribution_id })).leaf,
  ];
  const before = await found();
  const { id: space_id } = await api.createSpace({ name: 'Filler' });
  const upsert = Array.from({ length: 256 }, (_, n) => ({ key: `${n}`, title: 'Filler', body: 'filler' }));
  await api.batchDocuments({ space_id, upsert });
  await eventually(async () => (await api.getEvidenceSettings()).archive.size === 256, 'the records to move');
  t.same(await found(), before);
  const checkpoint = join(released, '0.1.0', 'checkpoint');
  t.match(await runCli(['audit', 'verify', '--checkpoint', checkpoint], { as: owner }), { code: 0 });
});

t.test('a source that 0.1.0 indexed is read again unasked, with the files that it skipped', async (t) => {
  const env = await emptyDeployment('read-again', FIXTURE.secret);
  t.match(await runCli(['restore', join(released, '0.1.0', 'backup.gz')], { env }), { code: 0 });
  const repo = await gitRepo(t, {
    'refund.ts': 'export function refund(): void {}\n',
    'bmi.csv': 'BMI,weight\n',
    'fees.pdf': pdfOf(['Overdrafts']),
  });
  const head = await repo.git('rev-parse', 'HEAD');
  // The host answers with the commit that is indexed and no sync is due, so only the new readers call for one.
  const stopped = { processes: [], dataDir: env.KEYSTONE_DATA_DIR, databaseUrl: env.KEYSTONE_DATABASE_URL };
  const [{ id, space_id }] = await whileStopped(stopped, async (query) => {
    await query("update segment_files set status = 'skipped', reason = 'binary' where path = 'refund.ts'");
    return query(`update sources set url = '${repo.url}', indexed_url = '${repo.url}', commit = '${head}',
      next_sync_at = now() + interval '1 year' where kind = 'git' returning id, space_id`);
  });
  const owner = await signIn((await serve(t, env)).url, FIXTURE);
  await eventually(async () => (await pathsFound(owner, space_id, 'overdrafts')).length > 0, 'the source to be read');
  t.same(await fileOutcomes(owner, id), { 'refund.ts': 'indexed', 'bmi.csv': 'indexed', 'fees.pdf': 'indexed' });
});
