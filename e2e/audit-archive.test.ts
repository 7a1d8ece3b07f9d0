// The archive is a folder on the embedded topology, and an S3 server on the split one, where two workers share it.
import { execFileSync } from 'node:child_process';
import { constants } from 'node:fs';
import { cp, mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { fromBase64, parseCheckpoint, verifyConsistency, verifyExport, verifyReceipt } from '@keystone/evidence/verify';
import {
  addSource,
  askAs,
  eventually,
  freePort,
  freshDatabase,
  outcome,
  ownDeployment,
  runCli,
  serverProcess,
  signIn,
  startOrg,
  startS3Store,
  tempFolder,
  textOf,
  topology,
} from '@keystone/testkit';
import pg from 'pg';
import t from 'tap';
import { dump, finderIn, whileStopped } from './promises/traces.ts';

const scratch = await tempFolder(t);
const store = topology === 'split' ? await startS3Store() : undefined;
t.teardown(() => store?.stop());
const files = store?.files ?? join(scratch, 'archive');
await mkdir(files, { recursive: true });
const disconnect = () => store?.halt() ?? rename(files, `${files}.away`);
const reconnect = () => store?.start() ?? rename(`${files}.away`, files);

const settings = { KEYSTONE_ARCHIVE: files, ...store?.env, KEYSTONE_ARCHIVE_SECONDS: '1' };
const deployment = await ownDeployment(t, {
  env: { ...settings, KEYSTONE_RATE_LIMIT_PER_MINUTE: '100000' },
  processes: [[], ['attribution-worker']],
});
const onAll = (act) => Promise.all(deployment.processes.map(act));
const crashAndArchive = async () => {
  await onAll((one) => one.kill('SIGKILL'));
  await onAll((one) => one.start({ KEYSTONE_ARCHIVE_AFTER_DAYS: '0' }));
};
const direct = { skip: deployment.databaseUrl ? false : 'the embedded database takes no second connection' };
async function query(text, url = deployment.databaseUrl) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

const { id, owner, ana, ben } = await startOrg(deployment, { ana: 'member', ben: 'member' });
const { api } = owner;
const { id: space_id } = await api.createSpace({ name: 'Payments' });
for (const { id: principal_id } of [ana, ben]) await api.setGrant({ space_id, principal_id, role: 'writer' });
const source = await addSource(owner, space_id, { 'refund.ts': 'refundPayment();\n', 'zebra.ts': 'stripes();\n' });
const early = await textOf(api.getCheckpoint());

/** Ben asks once, early, for the one file. Ana's requests fill two bundles and begin a third. */
const answer = await askAs(ben, 'editor/1', { query: 'stripes quokka', space_id });
const { attribution_id } = answer;
const link = await ben.api.linkAttribution({ attribution_id, request_id: 'r1' });
const askMany = (count) =>
  Promise.all(
    Array.from({ length: 10 }, async () => {
      for (let asked = 0; asked < count / 10; asked++) await askAs(ana, 'bot/2', { query: 'refund wombat', space_id });
    }),
  );
await askMany(260);
const middle = new Date().toISOString();
await ben.api.linkAttribution({ attribution_id, request_id: 'r2' });
await api.createGroup({ name: 'Support' });
await askMany(260);
const { id: handoff_id } = await ben.api.createHandoff({
  to: [ana.id],
  summary: 'Go on',
  attribution_ids: [attribution_id],
});
const checkpoint = await textOf(api.getCheckpoint());
const { size } = parseCheckpoint(checkpoint);

async function everyPage(filters) {
  const pages = [await api.listEvidenceRecords({ ...filters, limit: 200 })];
  for (let cursor = pages[0].next_cursor; cursor; cursor = pages.at(-1).next_cursor)
    pages.push(await api.listEvidenceRecords({ ...filters, limit: 200, cursor }));
  return pages;
}

const READINGS = {
  export: () => textOf(api.exportEvidence()),
  download: () => textOf(api.downloadEvidenceRecords({ format: 'csv' })),
  'download, newest first': () => textOf(api.downloadEvidenceRecords({ order: 'newest', user_id: ben.id })),
  list: () => everyPage({}),
  'list, newest first': () => everyPage({ order: 'newest' }),
  'by person and space': () => everyPage({ user_id: ben.id, space_id }),
  'by client': () => everyPage({ client: 'editor', source_id: source.id }),
  'by type': () => everyPage({ type: 'context_attribution_link' }),
  'by retrieval': () => everyPage({ attribution_id }),
  'by path': () => everyPage({ path: 'zebra.ts' }),
  since: () => everyPage({ since: middle, type: 'context_attribution' }),
  until: () => everyPage({ until: middle, order: 'newest' }),
  exposure: () => api.listExposure({ path: 'zebra.ts' }),
  attribution: () => ben.api.getAttribution({ attribution_id }),
  receipt: () => ben.api.getReceipt({ attribution_id }),
  inclusion: () => api.getInclusionProof({ index: 100, size }),
  consistency: () => api.getConsistencyProof({ from: parseCheckpoint(early).size, to: size }),
};
async function readAll(read = (reading) => reading()) {
  const answers = {};
  for (const [name, reading] of Object.entries(READINGS)) answers[name] = await read(reading);
  return answers;
}
const outcomes = async () => [...new Set(Object.values(await readAll((reading) => outcome(reading()))))];
const archive = async () => (await api.getEvidenceSettings()).archive;
const bundles = async () =>
  (await readdir(join(files, id)))
    .filter((name) => name.endsWith('.gz'))
    .sort()
    .map((name) => join(files, id, name));
const verified = async (client = api) =>
  verifyExport([await textOf(client.exportEvidence())], { checkpoints: [early, checkpoint] });

const before = await readAll();
const failure = (pattern) => eventually(async () => pattern.test((await archive()).error), `the error ${pattern}`);

t.test('a record stays in Postgres while it is young, and while the archive is down', async (t) => {
  t.same([await archive(), await readdir(files)], [{ size: 0, error: null }, []]);
  await disconnect();
  await crashAndArchive();
  await failure(/cannot be reached/);
  t.equal((await archive()).size, 0);
  t.ok((await READINGS.export()) === before.export);
  t.match(await (await fetch(`${deployment.url}/metrics`)).text(), /^keystone_archives_failing 1$/m);
  const env = { ...deployment.env, KEYSTONE_PORT: new URL(deployment.url).port };
  t.match((await runCli(['doctor', '--json'], { env })).stdout, /"check":\s*"archive",\s*"status":\s*"failed"/);
});

t.test(
  'an altered record is not archived, and a crash before the rows are removed loses nothing',
  direct,
  async (t) => {
    const shift = (by) =>
      query(`update evidence_records set time = time + '${by} second' where id = '${attribution_id}'`);
    await shift(1);
    await failure(/Records 0 to 255 were not archived/);
    await query('alter table evidence_bundles add constraint crash check (false)');
    await shift(-1);
    await reconnect();
    await failure(/Archiving failed/);
    await disconnect();
    await crashAndArchive();
    // The file was written, and is now cut short as if the crash had come during that.
    const [written] = await bundles();
    await writeFile(written, (await readFile(written)).subarray(0, 100));
    await query('alter table evidence_bundles drop constraint crash');
    t.ok((await READINGS.export()) === before.export);
  },
);

t.test('every route answers as it did before the records moved', async (t) => {
  await reconnect();
  await eventually(async () => (await archive()).size === 512 && !(await archive()).error);
  const after = await readAll();
  for (const name of Object.keys(READINGS)) t.ok(JSON.stringify(after[name]) === JSON.stringify(before[name]), name);
  t.match(after.exposure.items, [{ attribution_id, links: [{ request_id: 'r1' }, { request_id: 'r2' }] }]);
  t.equal(after.list.flatMap(({ items }) => items).length, size);
  t.equal((await verified()).size, size);
  t.equal(verifyReceipt(after.receipt, { passages: answer.passages }).record.id, attribution_id);
  t.ok(verifyConsistency(parseCheckpoint(early), parseCheckpoint(checkpoint), after.consistency.proof.map(fromBase64)));

  let streamed = '';
  for await (const part of (await api.streamEvidenceRecords({ from: 0, attribution_id })).body) {
    streamed += part;
    if (streamed.includes('"r2"')) break;
  }
  t.equal(streamed.match(/^event: record/gm).length, 3);
  t.same(await ben.api.linkAttribution({ attribution_id, request_id: 'r1' }), link);
  t.equal(await textOf(api.getCheckpoint()), checkpoint, 'a link that is sent again adds nothing');
  t.match((await ana.api.acceptHandoff({ handoff_id })).context.passages, [{ path: 'zebra.ts' }]);
  t.equal(await outcome(ana.api.getReceipt({ attribution_id })), '404 context.attribution.not_found');
});

t.test('an archive that is unreachable or damaged is an error, and never a shorter answer', async (t) => {
  await disconnect();
  t.same(await outcomes(), ['503 evidence.archive.unavailable']);
  t.match(await runCli(['audit', 'exposure', 'zebra.ts'], { as: owner }), { stdout: /^$/, stderr: /archive/ });
  const recent = await askAs(ana, 'bot/2', { query: 'refund', space_id });
  t.equal(await outcome(ana.api.getReceipt(recent)), 'ok', 'what needs no archived record goes on');
  t.match((await api.listEvidenceRecords({ type: 'group' })).items, [{ name: 'Support' }]);
  await reconnect();

  const [first, second] = await bundles();
  const whole = await readFile(first);
  const damages = {
    edited: () => writeFile(first, gzipSync(`${gunzipSync(whole)}`.replace('editor/1', 'editor/2'))),
    'cut short': () => writeFile(first, whole.subarray(0, -20)),
    'another bundle': () => cp(second, first),
    missing: () => rm(first),
  };
  for (const [name, damage] of Object.entries(damages)) {
    await damage();
    t.equal(await outcome(READINGS.exposure()), '500 evidence.archive.damaged', name);
    await t.rejects(verified(), /evidence\.archive\.damaged/, name);
  }
  const partial = { code: 1, stdout: /\{"checkpoint":.*\n$/, stderr: /lacks records.*has no file/ };
  t.match(await runCli(['audit', 'export'], { as: owner }), partial);
  await writeFile(first, whole);
  t.same(await outcomes(), ['ok']);
  t.match(await runCli(['audit', 'export'], { as: owner }), { code: 0, stderr: /^$/ });
});

t.test('an edit to what Postgres keeps of a bundle fails verification', direct, async (t) => {
  await query('create table kept as select * from evidence_bundles');
  const edits = { tags: 'tags[2:]', keys: 'keys[2:]', types: "'{}'", latest: 'earliest', hashes: 'sha256(hashes)' };
  for (const [column, value] of Object.entries(edits)) {
    await query(`update evidence_bundles set ${column} = ${value}`);
    await t.rejects(verified(), /beside the archived records from 0|archive\.damaged/, column);
    await query(
      `update evidence_bundles set ${column} = kept.${column} from kept where kept.first = evidence_bundles.first`,
    );
  }
  await query('drop table kept');
});

t.test('erasure and retention reach archived records, even while the archive is down', async (t) => {
  await disconnect();
  await api.eraseEvidenceText({ user_id: ben.id });
  await reconnect();
  t.match((await api.listEvidenceRecords({ attribution_id })).items[0], { erased: ['query'] });
  t.match(await READINGS.export(), 'wombat');
  await api.updateEvidenceSettings({ query_retention_days: 0 });
  await api.deleteSource({ source_id: source.id });
  t.ok((await verified()).texts.erased > 1000);

  const archived = await Promise.all((await bundles()).map(async (file) => gunzipSync(await readFile(file))));
  const { tables, left } = await whileStopped(deployment, async (stopped) => ({
    tables: await dump(stopped),
    left: await stopped(`select from evidence_records join evidence_logs on number = log
      where organisation_id = '${id}' and index < 512 and type like 'context_attribution%'`),
  }));
  const evidence = Object.entries(tables).filter(([name]) => name.includes('evidence'));
  const find = finderIn({ ...Object.fromEntries(evidence), archive: archived.join() });
  t.same([left, ['quokka', 'wombat', 'zebra', ben.email].flatMap(find)], [[], []]);
  t.ok(find('editor/1').includes('archive'));
});

t.test('a backup is restored beside a copy of the archive, which a deleted organisation then leaves', async (t) => {
  const [file, copy] = [join(scratch, 'backup.gz'), join(scratch, 'copy')];
  t.match(await runCli(['backup', file], { env: deployment.env }), { code: 0, stdout: /archive holds 512 / });
  await cp(files, copy, { recursive: true });
  const env = {
    ...(deployment.databaseUrl && { KEYSTONE_DATABASE_URL: await freshDatabase(deployment.databaseUrl) }),
    KEYSTONE_DATA_DIR: join(scratch, 'restored'),
    KEYSTONE_SECRET: await readFile(join(deployment.dataDir, 'secret'), 'utf8'),
    KEYSTONE_ARCHIVE: copy,
    KEYSTONE_ARCHIVE_SECONDS: '1',
  };
  t.match(await runCli(['restore', file], { env }), { code: 0, stdout: /Set KEYSTONE_ARCHIVE/ });
  const server = serverProcess(await freePort(), [], env, join(scratch, 'log'));
  t.teardown(() => server.kill());
  await server.start();
  t.ok((await verified((await signIn(server.url, owner)).api)).size > size);

  // Reading a named pipe that has a silent writer never returns, as with a file on a volume whose server is down.
  const hung = join(copy, id, (await readdir(join(copy, id))).sort()[0]);
  await rename(hung, `${hung}.kept`);
  execFileSync('mkfifo', [hung]);
  await server.kill();
  await server.start({
    KEYSTONE_ARCHIVE_SECONDS: '3600',
    KEYSTONE_DRAIN_SECONDS: '0',
    KEYSTONE_STOP_TIMEOUT_SECONDS: '1',
  });
  const reading = outcome((await signIn(server.url, owner)).api.exportEvidence()).catch(() => undefined);
  const writer = await eventually(() => open(hung, constants.O_WRONLY | constants.O_NONBLOCK).catch(() => undefined));
  await t.resolves(server.kill('SIGTERM'), 'SIGTERM ends a process whose archive hangs');
  await Promise.all([reading, writer.close(), rename(`${hung}.kept`, hung)]);
  await server.start();

  if (env.KEYSTONE_DATABASE_URL) {
    const restored = (text) => query(text, env.KEYSTONE_DATABASE_URL);
    await restored(`delete from evidence_outbox; delete from evidence_logs where organisation_id = '${id}';
      update evidence_archives set error = 'before the next round'`);
    await eventually(
      async () => (await restored('select from evidence_archives where error is not null')).length === 0,
    );
    t.equal((await readdir(join(copy, id))).length, 2, 'a log that is lost from Postgres keeps its files');
  }

  const empty = await tempFolder(t);
  const failing = async () =>
    /^keystone_archives_failing 1$/m.test(await (await fetch(`${server.url}/metrics`)).text());
  await server.kill();
  await server.start({ KEYSTONE_ARCHIVE: empty });
  await eventually(failing, 'the wrong archive to be noticed');
  const mistaken = { ...env, KEYSTONE_ARCHIVE: empty, KEYSTONE_PORT: new URL(server.url).port };
  t.match(await runCli(['doctor'], { env: mistaken }), { code: 1, stdout: /failed +archiving/ });
  await (await signIn(server.url, deployment.operator)).api.deleteOrganisation({ organisation_id: id });
  await eventually(
    async () =>
      (await readFile(join(scratch, 'log'), 'utf8')).includes("deleted organisation's files were not removed"),
    'the files to be missed',
  );
  await server.kill();
  await server.start();
  await eventually(async () => (await readdir(join(copy, id))).length === 0, 'the files to go');
  await eventually(async () => !(await failing()), 'the alert to end');
});
