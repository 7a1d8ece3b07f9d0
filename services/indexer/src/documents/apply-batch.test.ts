// A connector's side of batches. e2e/document-batches.test.ts covers the route.
import { migrate, openDatabase, readerListTest } from '@keystone/db';
import { DEFAULT_DLP_POLICY } from '@keystone/dlp';
import { fakeSecret } from '@keystone/dlp/fakes';
import { copyEmptyDatabase, tempFolder } from '@keystone/testkit';
import t from 'tap';
import { indexFiles } from '../files/build-segment.ts';
import { applyBatch, deleteOrigin, storedKeys } from './apply-batch.ts';
import { setReaderList } from './reader-lists.ts';
import { scanDocuments } from './scan-document.ts';

const dataDir = await tempFolder(t);
await copyEmptyDatabase(dataDir);
const database = await openDatabase({ dataDir, poolSize: 2, onError: t.threw });
t.teardown(() => database.close());
await migrate(database);
const { db, pool } = database;
await db.insertInto('organisations').values({ id: 'o', name: 'o' }).execute();

const tasks = { indexFiles, scanDocuments };
const context = {
  db,
  settings: { segmentBytes: 256 * 1024, maxTextFileBytes: 1000, ocrLanguageFiles: [] },
  documentWrites: new Map(),
  inTurn: (step) => step(),
  storage: { requireRoom: () => undefined },
  documentThreads: { size: 2, run: async (name, input) => tasks[name](input) },
  apiAs: () => ({ getDlpPolicies: async () => ({ organisation: DEFAULT_DLP_POLICY, spaces: {} }) }),
};
const issue = (number, more = {}) => ({ key: `issues/${number}`, title: 'Refund', body: 'It failed.', ...more });
const keysIn = async (place) => (await storedKeys(db, place)).map(({ key }) => key).sort();
const column = async (text) => (await pool.query(text)).rows.map((row) => Object.values(row)[0]);

async function newPlace(space_id) {
  await db
    .insertInto('spaces')
    .values({ id: space_id, organisation_id: 'o', level: 'project', name: space_id })
    .execute();
  return { organisation_id: 'o', space_id, origin: 'desk' };
}

t.test('what runs alongside commits with the documents, or neither does', async (t) => {
  const place = await newPlace('cursor');
  const alongside = () => Promise.reject(new Error('The lease was lost.'));
  await t.rejects(applyBatch(context, place, { upsert: [issue(1)] }, { alongside }), /lease/);
  t.same(await keysIn(place), []);
  await t.rejects(applyBatch(context, place, {}, { alongside }), /lease/, 'it runs for an empty batch too');
});

t.test('a document that cannot be stored is skipped, and its older version goes', async (t) => {
  const place = await newPlace('skips');
  await applyBatch(context, place, { upsert: [issue(1), issue(2)] });
  const upsert = [
    issue(1, { body: 'x'.repeat(1001) }),
    issue(fakeSecret('npm_token', 'key')),
    issue(3, { body: 'a\0\ud800' }),
  ];
  const { skipped } = await applyBatch(context, place, { upsert });
  t.same(
    skipped.map(({ key, code }) => `${key} ${code}`),
    ['issues/1 limit.text_file', 'issues/[REDACTED:npm_token] document.withheld'],
  );
  t.same(await keysIn(place), ['issues/2', 'issues/3']);
});

t.test("nobody else changes or deletes a connector's documents", async (t) => {
  const place = await newPlace('origins');
  const [other, pushing] = [
    { ...place, origin: 'wiki' },
    { ...place, origin: undefined },
  ];
  await applyBatch(context, place, { upsert: [issue(1), issue(2)] });
  const batch = { upsert: [issue(1)], delete: ['issues/2'] };
  t.match(await applyBatch(context, other, batch), {
    upserted: 0,
    deleted: 0,
    skipped: [{ code: 'document.path_taken' }],
  });
  t.match(await applyBatch(context, pushing, batch), { upserted: 1, deleted: 0 });
  t.same(await keysIn(place), ['issues/1', 'issues/2']);
  await deleteOrigin(context, place);
  t.same(await column(`select path from documents where space_id = 'origins'`), ['pushed/issues/1.md']);
});

t.test('a list lets its accounts read from when it is set until it expires, and rebuilds no segment', async (t) => {
  const place = await newPlace('lists');
  await applyBatch(context, place, { upsert: [issue(1)] });
  const segments = () => column('select id from segments order by id');
  const before = await segments();
  await applyBatch(context, place, { readers: [{ key: 'issues/1', readers: { list: 'staff' } }] });
  const [list] = await column('select reader_list_id from source_files where reader_list_id is not null');
  const reads = async (id) => (await readerListTest(db, [{ reader_ids: [id] }], [list]))(list);
  const set = (accounts, fromNow) =>
    setReaderList(db, place, 'staff', {
      host: 'https://a.example',
      accounts,
      expires_at: new Date(Date.now() + fromNow),
    });
  t.notOk(await reads('https://a.example 7'));
  await set(['7'], 3_600_000);
  t.same(await Promise.all(['https://a.example 7', 'https://b.example 7', '7', 'space'].map(reads)), [
    true,
    false,
    false,
    false,
  ]);
  await set(['7'], -3_600_000);
  t.notOk(await reads('https://a.example 7'));
  await set('space', 3_600_000);
  t.ok(await reads('space'));
  t.same(await segments(), before);
  await deleteOrigin(context, place);
  t.same(await column('select id from reader_lists'), []);
});
