import { readdirSync, rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, truncate, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KeystoneError } from '@keystone/contracts';
import { migrate, openDatabase } from '@keystone/db';
import { buildSegment, INDEX_FORMAT } from '@keystone/search';
import { copyEmptyDatabase, tempFolder } from '@keystone/testkit';
import { register } from 'prom-client';
import t from 'tap';
import { storedTexts } from './derived-parts.ts';
import { DiskCache } from './disk-cache.ts';
import { mergeWords } from './merged-part.ts';
import { readPart } from './open-part.ts';
import { SegmentCache } from './segment-cache.ts';
import { TextCache } from './text-cache.ts';

const dataDir = await tempFolder(t);
await copyEmptyDatabase(dataDir);
const database = await openDatabase({ dataDir, poolSize: 2, onError: t.threw });
t.teardown(() => database.close());
await migrate(database);
const insert = (table, row) => database.db.insertInto(table).values(row).execute();
await insert('organisations', { id: 'o', name: 'o' });
await insert('spaces', { id: 's', organisation_id: 'o', level: 'project', name: 's' });
const ids = ['kept', 'edited', 'deleted'];
for (const id of ids) {
  const data = buildSegment([{ path: 'a.md', contentId: id, text: id }]);
  const counts = { weight: 1, files_indexed: 1, files_skipped: 0 };
  await insert('sources', { id, organisation_id: 'o', space_id: 's', kind: 'git' });
  await insert('segments', {
    id,
    source_id: id,
    classification: 'team',
    data,
    live: true,
    format: INDEX_FORMAT,
    ...counts,
  });
  await insert('contents', { id, source_id: id, text: id });
}
// Large enough to be mapped.
const large = Buffer.alloc(100_000, 'part');
await insert('segment_parts', { segment_id: 'kept', name: 'large', data: large });

const warnings = [];
function start(folder, maxBytes = 1e6, refusal = () => undefined) {
  const disk = new DiskCache(folder, maxBytes, refusal);
  const log = { warn: (_, message) => warnings.push(message) };
  return { disk, segments: new SegmentCache({ db: database.db, log }, disk, 1e6) };
}
async function missCount(wanted = () => true) {
  const { values } = await register.getSingleMetric('keystone_index_cache_misses_total').get();
  return values.filter(({ labels }) => wanted(labels)).reduce((sum, { value }) => sum + value, 0);
}

t.test('a part is fetched once, outlives a restart, and is fetched again if its file is damaged or gone', async (t) => {
  const folder = await tempFolder(t);
  async function fetches(segments) {
    const before = await missCount();
    const [[path, lacking], [bytes]] = await Promise.all([
      segments.paths(['kept', 'edited'], 'large'),
      segments.part(['kept'], 'large'),
    ]);
    t.ok(large.equals(bytes) && large.equals(readPart(path)));
    t.equal(lacking, undefined);
    return (await missCount()) - before;
  }
  t.equal(await fetches(start(folder).segments), 1);
  t.equal(await fetches(start(folder).segments), 0);

  const file = join(folder, 'kept.large');
  const sound = await readFile(file);
  for (const damaged of [Buffer.from(sound).fill(0, 500, 501), sound.subarray(0, 5000), '', Buffer.alloc(4)]) {
    await rm(file);
    await writeFile(file, damaged);
    t.equal(await fetches(start(folder).segments), 1);
  }
  const { segments } = start(folder);
  await fetches(segments);
  await rm(folder, { recursive: true });
  t.equal(await fetches(segments), 1);
});

t.test('a file that is cut short while it is mapped is fetched again, for this thread and for workers', async (t) => {
  const { segments } = start(await tempFolder(t));
  const read = async () => [
    (await segments.part(['kept'], 'large'))[0],
    readPart((await segments.paths(['kept'], 'large'))[0]),
  ];
  await read();
  await truncate((await segments.paths(['kept'], 'large'))[0]);
  for (const bytes of await read()) t.ok(large.equals(bytes));
});

/** As a failing disk does it, leaving the file's size and time as they were. */
async function damage(path, at) {
  const [{ mtime }, bytes] = [await stat(path), await readFile(path)];
  bytes[at] ^= 1;
  await writeFile(path, bytes);
  await utimes(path, mtime, mtime);
}
const damagedCount = (name) => missCount(({ part, cause }) => part === name && cause === 'damaged');

async function merge({ disk, segments }, name, members) {
  const paths = await segments.paths(members, 'words');
  return disk.put(name, 0, (path) => mergeWords({ path, parts: members.map((id, at) => [id, paths[at]]) }));
}

t.test('after a restart, silent damage is found before a part or a merge is used, and is counted', async (t) => {
  const folder = await tempFolder(t);
  const [earlier, before] = [start(folder), await damagedCount('large')];
  await damage((await earlier.segments.paths(['kept'], 'large'))[0], 500);
  // Long enough to be mapped.
  await damage(await merge(earlier, 'a.merged', Array(500).fill('kept')), 40_000);
  await merge(earlier, 'b.merged', ['edited']);

  const { segments } = start(folder);
  await segments.evictRetired();
  t.same([segments.merges.of('kept'), segments.merges.of('edited').merge.name], [undefined, 'b.merged']);
  t.ok(large.equals((await segments.part(['kept'], 'large'))[0]));
  t.same([await damagedCount('large'), await damagedCount('merged')], [before + 1, 1]);
});

t.test('a request starts again if a file goes between being fetched and being opened', async (t) => {
  const folder = await tempFolder(t);
  const { disk, segments } = start(folder);
  const put = disk.put.bind(disk);
  disk.put = (...given) => put(...given).finally(() => rmSync(join(folder, 'kept.large')));
  await t.rejects(segments.part(['kept'], 'large'), { code: 'context.index.changed' });
  disk.put = put;
  t.ok(large.equals((await segments.part(['kept'], 'large'))[0]));
});

t.test("a file's text and locators come from the disk cache once it has them", async (t) => {
  const locators = [{ line: 1, label: 'page é' }];
  await insert('contents', { id: 'paged', source_id: 'edited', text: 'naïve', locators: JSON.stringify(locators) });
  for (const [path, content_id] of Object.entries({ 'a.md': 'edited', 'b.pdf': 'paged' })) {
    const row = { path, stamp: path, content_id, status: 'indexed', dlp_version: '1' };
    await insert('segment_files', { segment_id: 'edited', source_id: 'edited', ...row });
  }
  const { segments } = start(await tempFolder(t));
  await segments.preload('edited', 'text');
  const wanted = [0, 1].map((number) => ({
    source: { id: 'edited', index_version: 0 },
    contentId: `not in the database ${number}`,
    at: { segmentId: 'edited', number, dlpVersion: '1' },
  }));
  t.has(await new TextCache(database.db, segments, 1e6).get(wanted), [{ text: 'edited' }, { text: 'naïve', locators }]);
});

t.test("a file's text is right whichever byte of its cached part is damaged", async (t) => {
  const { segments } = start(await tempFolder(t));
  const wanted = ['edited', 'paged'].map((contentId, number) => ({
    source: { id: 'edited', index_version: 0 },
    contentId,
    at: { segmentId: 'edited', number, dlpVersion: '1' },
  }));
  const read = async () =>
    (await new TextCache(database.db, segments, 1e6).get(wanted)).map(({ text, locators }) => [text, locators]);
  const { length } = readPart(await segments.preload('edited', 'text'));
  const [sound, answers] = [await read(), []];
  for (let at = 0; at < length; at++) {
    await damage(await segments.preload('edited', 'text'), at);
    answers.push(await read());
  }
  t.same(answers, Array(length).fill(sound));
  t.equal(await damagedCount('text'), length);
});

t.test('the disk cache drops the least recently used, but nothing that a request may be about to open', async (t) => {
  const folder = await tempFolder(t, { 'kept.large.1.tmp': 'half' });
  const { disk, segments } = start(folder, large.length + 10);
  await segments.get(ids);
  await segments.part(['kept'], 'large');
  await disk.list();
  t.same(await disk.trim(), []);
  await disk.trim(Date.now() + 120_000);
  t.same(await readdir(folder), ['kept.large']);
  t.equal(disk.whyMissing('kept.words'), 'evicted');
});

t.test("the disk cache takes none of the disk's reserve, and gives back what is idle", async (t) => {
  const [folder, full] = [await tempFolder(t), new KeystoneError('storage.full')];
  const { disk, segments } = start(folder, 1e6, () => (readdirSync(folder).length > 1 ? full : undefined));
  for (const id of ids) t.equal((await segments.get([id]))[0].contentId(0), id);
  t.same([(await readdir(folder)).length, disk.whyMissing('deleted.words')], [2, 'unwritable']);
  t.same(await disk.trim(Date.now() + 120_000), ['kept.words']);
});

t.test('ranking goes on when the disk cache cannot be written', async (t) => {
  const { segments } = start(join(await tempFolder(t, { file: '' }), 'file', 'cache'));
  t.equal((await segments.get(['kept']))[0].path(0), 'a.md');
  const misses = await missCount();
  await t.rejects(segments.paths(['kept'], 'words'), { code: 'ENOTDIR' });
  t.equal(await missCount(), misses, 'asking for its file does not read it from the database again');
  t.same(warnings, ['the disk cache could not be written']);
});

t.test('files are numbered with the ranked first, then the grep-only, then those with no text', async (t) => {
  await insert('contents', { id: 'lock', source_id: 'kept', text: 'locked' });
  const entries = [
    { path: 'z.md', contentId: 'kept', reason: null },
    { path: 'b.lock', contentId: 'lock', reason: 'lock_file' },
    { path: 'a.png', contentId: null, reason: 'binary' },
  ];
  for (const { path, contentId, reason } of entries.toReversed()) {
    const row = { path, stamp: path, content_id: contentId, reason, status: reason ? 'skipped' : 'indexed' };
    await insert('segment_files', { segment_id: 'kept', source_id: 'kept', dlp_version: '1', ...row });
  }
  t.same(await start(await tempFolder(t)).segments.files(['kept', 'unknown']), [entries, undefined]);
  t.match(await storedTexts(database.db, 'kept'), [{ text: 'kept' }, { text: 'locked' }]);
});

t.test('deletion reaches the caches', async (t) => {
  const [folder, folderOfStopped] = [await tempFolder(t), await tempFolder(t)];
  const [{ segments }, texts] = [start(folder), new TextCache(database.db, start(folder).segments, 1e6)];
  await merge(start(folderOfStopped), 'all.merged', ids);
  await mkdir(join(folderOfStopped, 'lost+found'));
  const held = async () => [
    (await segments.get(ids)).flatMap((segment) => segment?.contentId(0) ?? []),
    (await texts.get(ids.map((id) => ({ source: { id, index_version: 0 }, contentId: id })))).flatMap(
      (file) => file?.text ?? [],
    ),
  ];
  t.same(await held(), [ids, ids]);

  await database.pool.query(`
    delete from sources where id = 'deleted';
    delete from segments where id = 'edited';
    delete from contents where id = 'edited';
    update sources set index_version = 1 where id = 'edited'`);
  t.same(await held(), [ids, ids], 'they are really in memory');
  t.same([await segments.evictRetired(), await texts.evictRetired()], [2, 2]);
  t.same(await held(), [['kept'], ['kept']]);
  await start(folderOfStopped).segments.evictRetired();
  t.same([await readdir(folder), await readdir(folderOfStopped)], [['kept.words'], ['kept.words', 'lost+found']]);
});
