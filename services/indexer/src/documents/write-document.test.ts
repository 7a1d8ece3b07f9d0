import { migrate, openDatabase } from '@keystone/db';
import { openSegment } from '@keystone/search';
import { copyEmptyDatabase, tempFolder } from '@keystone/testkit';
import t from 'tap';
import { indexFiles } from '../files/build-segment.ts';
import { changeBuiltInSource } from './built-in-source.ts';
import { prepareChanges } from './write-document.ts';

const dataDir = await tempFolder(t);
await copyEmptyDatabase(dataDir);
const database = await openDatabase({ dataDir, poolSize: 2, onError: t.threw });
t.teardown(() => database.close());
await migrate(database);
const { db, pool } = database;
await db.insertInto('organisations').values({ id: 'o', name: 'o' }).execute();
await db.insertInto('spaces').values({ id: 's', organisation_id: 'o', level: 'project', name: 's' }).execute();

let filesIndexed = 0;
function run(_, files) {
  filesIndexed += files.length;
  return indexFiles(files);
}
const context = {
  db,
  settings: { segmentBytes: 256 * 1024 },
  documentWrites: new Map(),
  inTurn: (step) => step(),
  documentThreads: { run, size: 2 },
};
const note = (id, more = {}) => ({
  ...{ id, kind: 'document', title: id, extension: '.md', path: `${id}.md`, body: `# ${id}word`, locators: null },
  ...{ classification: 'team', status: 'published', findings: null, dlp_version: '1', created_by: null, ...more },
});

/** Returns how many files the change had to index. */
async function change(changes) {
  const before = filesIndexed;
  await changeBuiltInSource(context, { organisation_id: 'o', space_id: 's' }, '1', (source) =>
    prepareChanges(context, source, changes),
  );
  return filesIndexed - before;
}
async function indexedPaths() {
  const { rows } = await pool.query('select data from segments where live');
  return rows
    .flatMap(({ data }) =>
      openSegment(data)
        .files()
        .map(({ path }) => path),
    )
    .sort();
}
const storedPaths = async () =>
  (await pool.query('select path from documents order by path')).rows.map(({ path }) => path);
const traces = async (word) =>
  (
    await pool.query(
      `select from segments where position($1::text::bytea in data) > 0
     union all select from contents where strpos(text, $1) > 0 union all select from documents where strpos(body, $1) > 0`,
      [word],
    )
  ).rowCount;

t.test('a batch of 1,000 goes in whole or not at all, and each document is indexed once', async (t) => {
  const writes = Array.from({ length: 1000 }, (_, number) => note(`batch${number}`));
  await t.rejects(change({ writes: [...writes, note('clash', { path: 'batch0.md' })] }), { code: '23505' });
  t.same([await storedPaths(), await indexedPaths()], [[], []]);
  t.equal(await change({ writes }), 1000);
  t.same(await indexedPaths(), await storedPaths());
});

t.test('a write indexes only its own document, except when small segments are merged', async (t) => {
  const costs = [];
  for (let number = 0; number < 16; number++) costs.push(await change({ writes: [note(`single${number}`)] }));
  t.same(costs, [1, 1, 1, 1, 1, 1, 1, 8, 1, 1, 1, 1, 1, 1, 1, 8]);
  t.same(await indexedPaths(), await storedPaths());
});

t.test('a deletion takes every earlier text, from merged and retired segments too', async (t) => {
  await change({ writes: [note('single3', { body: '# editedword' })] });
  const words = ['single3word', 'editedword', 'batch7word', 'single4word'];
  const present = async () => (await Promise.all(words.map(traces))).map((count) => count > 0);
  t.same(await present(), [true, true, true, true]);
  const namesakes = ['one', 'two'].map((id) => note(id, { title: 'Same', path: null }));
  await change({ deletions: ['single3', 'batch7'], writes: namesakes });
  t.same(await present(), [false, false, false, true]);
  const paths = await storedPaths();
  t.same([paths.length, ...paths.slice(0, 2)], [1016, 'Same (2).md', 'Same.md']);
  t.same(await indexedPaths(), paths);
});

t.test('a large change is stored ahead, and shows whole or not at all', async (t) => {
  const large = (name) =>
    Array.from({ length: 6 }, (_, at) => note(`${name}${at}`, { body: `${name}word `.repeat(5000) }));
  const unlisted = `select from segments where not live and retired_at > now()`;
  const before = await indexedPaths();
  const failing = changeBuiltInSource(context, { organisation_id: 'o', space_id: 's' }, '1', async (source) => ({
    ...(await prepareChanges(context, source, { writes: large('lost') })),
    commit: () => Promise.reject(new Error('broken')),
  }));
  await t.rejects(failing, /broken/);
  t.same(await indexedPaths(), before);
  const abandoned = `select from segments join segment_files on segment_id = id where retired_at = 'epoch' and path like 'lost%'`;
  t.equal((await pool.query(abandoned)).rowCount, 6, 'left to be collected');

  await change({ writes: large('kept') });
  t.same(await indexedPaths(), [...before, ...large('kept').map(({ path }) => path)].sort());
  t.equal((await pool.query(unlisted)).rowCount, 0);
});
