import { randomBytes } from 'node:crypto';
import { chownSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  addSource,
  eventually,
  gitRepo,
  logsOf,
  operatorOf,
  ownDeployment,
  pathsFound,
  runCli,
  settled,
  smallDisk,
  syncNow,
  topology,
  unprivileged,
} from '@keystone/testkit';
import pg from 'pg';
import t from 'tap';

const MB = 1024 * 1024;
const FULL = { code: 'storage.full', status: 507 };
const disk = smallDisk(256);
const embedded = topology === 'embedded';
const noise = (bytes: number) => randomBytes(bytes).toString('hex').replace(/.{8}/g, '$& ').replace(/.{90}/g, '$&\n');

t.test('a full disk', { skip: !disk && 'needs the right to mount a tmpfs' }, async (t) => {
  t.teardown(() => disk.unmount());
  const dataDir = join(disk.path, 'data');
  const deployment = await ownDeployment(t, {
    processes: [[]],
    env: { KEYSTONE_DATA_DIR: dataDir, KEYSTONE_DRAIN_SECONDS: '0', KEYSTONE_SYNC_RETRY_SECONDS: '3600' },
  });
  const [server] = deployment.processes;
  const operator = await operatorOf(deployment);
  const { api } = operator;
  const { id: space_id } = await api.createSpace({ name: 'Kept' });
  const source = await addSource(operator, space_id, { 'refund.ts': 'export function refund() {}' });
  const write = (title: string, body = 'Ledger notes') => api.createDocument({ space_id, title, body });
  const readiness = async () => (await fetch(`${deployment.url}/readyz`)).json();
  const logged = (text: string) => eventually(async () => (await logsOf(deployment)).includes(text), text);

  await t.test('refuses new content by name, says so everywhere, and recovers by itself', async (t) => {
    await source.repo.commit({ 'invoice.ts': 'export function invoice() {}' });
    disk.fill(14 * MB);
    t.match(await syncNow(operator, source.id), { status: 'failed', error: /disk .* is full/ });
    if (embedded) {
      await t.rejects(write('Late'), FULL);
      await t.rejects(api.batchDocuments({ space_id, upsert: [{ key: 'a', title: 'A', body: 'a' }] }), FULL);
    } else await t.resolves(write('Late'), 'documents need only Postgres');
    t.same(await pathsFound(operator, space_id, 'refund'), ['refund.ts']);
    t.match(await readiness(), { status: 'degraded', storage: /is full/ });
    t.match(await (await fetch(`${deployment.url}/metrics`)).text(), /^keystone_storage_full 1$/m);
    const doctor = await runCli(['doctor'], { env: { ...deployment.env, KEYSTONE_PORT: new URL(server.url).port } });
    t.match(doctor, { code: 1, stdout: /MB free\. The disk is full/ });
    await logged('is full. New content is refused');

    disk.free();
    await write('After');
    await eventually(async () => (await pathsFound(operator, space_id, 'invoice')).includes('invoice.ts'));
    t.match(await readiness(), { status: 'ready' });
    await logged('Storage has room again');
  });

  await t.test('a fetch that does not fit leaves nothing behind', async (t) => {
    const repo = await gitRepo(t, { 'large.bin': randomBytes(40 * MB) });
    disk.fill(38 * MB);
    const { id } = await api.createSource({ space_id, kind: 'git', url: repo.url });
    t.match(await settled(operator, id), { status: 'failed', error: /disk .* is full/ });
    t.same(readdirSync(join(dataDir, 'clones', id, 'objects/pack')), []);
    await api.deleteSource({ source_id: id });
    disk.free();
  });

  const onlyEmbedded = { skip: !embedded && 'is about the embedded database' };
  await t.test('deleting what filled the disk makes room again', onlyEmbedded, async (t) => {
    const { id } = await api.createSpace({ name: 'Large' });
    const add = () => api.createDocument({ space_id: id, title: 'Draft', status: 'draft', body: noise(400_000) });
    for (let count = 0; count < 15; count++) await add();
    await write('Later', noise(10_000));
    // The log is then as small as it gets, so only the deletion can make the room.
    await server.kill('SIGTERM');
    await server.start();
    disk.fill(26 * MB);
    await t.rejects(write('Late'), FULL);
    await api.deleteSpace({ space_id: id });
    await eventually(() => write('Again').catch(() => undefined), 'room');
    disk.free();
  });

  await t.test('with not a byte free, the server reads, deletes, stops and starts', onlyEmbedded, async (t) => {
    const { id: doomed } = await api.createSpace({ name: 'Doomed' });
    await api.createDocument({ space_id: doomed, title: 'Noise', body: noise(100_000) });
    const { id: document_id } = await write('Spare');
    disk.fill(0);
    for (let count = 0; count < 20; count++) t.same(await pathsFound(operator, space_id, 'refund'), ['refund.ts']);
    await api.updateDocument({ document_id, classification: 'private' });
    await api.deleteDocument({ document_id });
    await api.deleteSpace({ space_id: doomed });
    await t.rejects(api.getSpace({ space_id: doomed }), { status: 404 });
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      await server.kill(signal);
      disk.fill(0);
      await server.start();
      await t.rejects(write('Late'), FULL);
      t.same(await pathsFound(operator, space_id, 'refund'), ['refund.ts']);
    }
    disk.free();
  });

  await t.test('with its ballast gone too, the server exits, says why, and loses nothing', onlyEmbedded, async (t) => {
    await write('Last', 'The quetzal was written last');
    disk.fill(0);
    await eventually(async () => {
      rmSync(join(dataDir, 'ballast'), { force: true });
      disk.fill(0);
      await api.updateSpace({ space_id, name: noise(20).trim() }).catch(() => undefined);
      return server.pid() === undefined;
    }, 'the server to exit');
    await logged('has died: its disk is full');
    disk.fill(0);
    await t.rejects(server.start(), /disk (of \S+ )?is full\. Free some space/);
    disk.free();
    await server.start();
    t.same(await pathsFound(operator, space_id, 'quetzal'), ['Last.md']);
  });

  await t.test("Postgres's own disk", { skip: embedded && 'needs the split topology' }, async (t) => {
    const location = join(disk.path, 'tablespace');
    mkdirSync(location);
    const owner = unprivileged();
    if (owner) chownSync(location, owner.uid, owner.gid);
    const client = new pg.Client(deployment.databaseUrl).on('error', () => undefined);
    await client.connect();
    await client.query(`create tablespace small location '${location}'`);
    await client.query('alter table contents set tablespace small').finally(() => client.end());
    const { id: document_id } = await write('Spare');
    disk.fill(0);
    await t.rejects(write('Large', noise(100_000)), { ...FULL, message: /database's disk is full/ });
    await t.rejects(write('Small'), FULL, 'the next is refused without being tried');
    t.same(await pathsFound(operator, space_id, 'refund'), ['refund.ts']);
    await api.deleteDocument({ document_id });
    await logged("The database's disk is full. New content is refused");
    disk.free();
    await eventually(() => write('Again').catch(() => undefined));
  });

  await t.test('a database at its stated limit takes no more', async (t) => {
    await server.kill('SIGTERM');
    await server.start({ KEYSTONE_DATABASE_MAX_BYTES: `${MB}` });
    await t.rejects(write('Over'), { ...FULL, message: /KEYSTONE_DATABASE_MAX_BYTES/ });
    t.same(await pathsFound(operator, space_id, 'refund'), ['refund.ts']);
  });
});
