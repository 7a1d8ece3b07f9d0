import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import {
  addSource,
  copyEmptyDatabase,
  eventually,
  operatorOf,
  ownDeployment,
  pathsFound,
  runCli,
  tempFolder,
} from '@keystone/testkit';
import t from 'tap';
import { dump, finderIn, whileStopped } from './promises/traces.ts';

const deployment = await ownDeployment(t, {
  processes: [[]],
  env: { KEYSTONE_SEGMENT_BYTES: '200000', KEYSTONE_DRAIN_SECONDS: '0' },
});
const [server] = deployment.processes;
const operator = await operatorOf(deployment);
const { api } = operator;
const purging = async () =>
  Number(/^keystone_sources_purging (\d+)$/m.exec(await (await fetch(`${server.url}/metrics`)).text())?.[1]);
const many = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const files = (word) =>
  Object.fromEntries(many(12, (n) => [`${word}${n}.md`, `${word} ${n} is a line of the ledger\n`.repeat(3000)]));

const [kept, doomed] = [await api.createSpace({ name: 'Kept' }), await api.createSpace({ name: 'Doomed' })];
await addSource(operator, kept.id, { 'kept.md': 'keptword' });
const source = await addSource(operator, kept.id, files('sourceword'));
await addSource(operator, doomed.id, files('spaceword'));
const upsert = many(300, (n) => ({
  key: `${n}`,
  title: 'titleword',
  body: `bodyword ${randomBytes(4).toString('hex')}`,
}));
await api.batchDocuments({ space_id: doomed.id, upsert });
const { id: document_id } = await api.createDocument({ space_id: doomed.id, title: 'titleword', body: 'bodyword' });
const WORDS = ['sourceword', 'spaceword', 'titleword', 'bodyword'];
const wordsIn = (text) => [...WORDS, 'keptword'].filter((word) => text.includes(word));
const wordsFound = async () =>
  wordsIn(
    (await Promise.all(WORDS.map((query) => api.retrieve({ query, scope: 'all' }))))
      .flatMap(({ passages }) => passages.map(({ text }) => text))
      .join(),
  );

t.test('a large source or space is hidden at once, left out of backups, and purged after a crash', async (t) => {
  t.same(await wordsFound(), WORDS);
  // This fails every step of the purge, so that the state in between can be looked at.
  await whileStopped(deployment, (query) =>
    query(`create function refuse() returns trigger language plpgsql as $$ begin raise 'held'; end $$;
      create trigger hold before delete on segments for each row execute function refuse()`),
  );
  await server.start();
  await api.deleteSource({ source_id: source.id });
  await api.deleteSpace({ space_id: doomed.id });
  t.equal(await purging(), 3);
  t.same(await wordsFound(), []);
  await t.rejects(api.getDocument({ document_id }), { code: 'document.not_found' });
  t.same(wordsIn(JSON.stringify((await api.listEvents({ limit: 1000 })).items)), []);
  await server.kill('SIGKILL');

  const file = join(await tempFolder(t), 'backup.gz');
  t.match(await runCli(['backup', file], { env: deployment.env }), { code: 0 });
  const lines = gunzipSync(readFileSync(file)).toString().trim().split('\n').map(JSON.parse);
  const content = lines.filter(({ table }) => table && !table.startsWith('evidence_'));
  t.same(wordsIn(JSON.stringify(content)), ['keptword']);
  const elsewhere = await tempFolder(t);
  await copyEmptyDatabase(elsewhere);
  const KEYSTONE_SECRET = readFileSync(join(deployment.dataDir, 'secret'), 'utf8');
  t.match(await runCli(['restore', file], { env: { KEYSTONE_DATA_DIR: elsewhere, KEYSTONE_SECRET } }), { code: 0 });

  await whileStopped(deployment, (query) => query('drop trigger hold on segments'));
  await server.start();
  await eventually(async () => (await purging()) === 0, 'the purge');
  t.same(await pathsFound(operator, kept.id, 'keptword'), ['kept.md']);
  // The queries above name the words, and stay in the log.
  const find = finderIn(await whileStopped(deployment, dump));
  const holders = (word) => find(word).filter((table) => !/evidence_(texts|outbox)/.test(table));
  t.same(WORDS.flatMap(holders), []);
  t.ok(holders('keptword').includes('public.contents'));
});
