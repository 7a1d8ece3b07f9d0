import { join } from 'node:path';
import { buildSegment, FileMask, openSegment, rankPassages } from '@keystone/search';
import { tempFolder } from '@keystone/testkit';
import t from 'tap';
import { writePartFile } from './cache/part-file.ts';
import { Company } from './company.ts';
import { filterOf } from './filters.ts';
import { rankStored } from './rank-stored.ts';

t.test('a thread ranks as the answering thread does, under the same masks and filters', async (t) => {
  const paths = ['src/hidden.ts', 'src/refund.ts', 'src/refund.py', 'test/refund.ts'];
  const data = buildSegment(paths.map((path) => ({ path, contentId: path, text: `refund(${path})\n` })));
  const path = join(await tempFolder(t), 'one.words');
  await writePartFile(path, data);
  const segment = openSegment(data);
  const visible = FileMask.of(paths.length, (file) => segment.path(file) !== 'src/hidden.ts');
  const narrowing = { path: 'src/**', language: undefined, lens: { paths: ['*.ts'], languages: [] } };
  const asked = { query: 'refund', limit: 10, explain: true };

  const stored = { ...asked, narrowing, segments: [{ path, visible: visible.bytes, isDiscussion: false }] };
  const ranking = structuredClone(rankStored(structuredClone(stored)));
  t.same(ranking, rankPassages({ ...asked, filter: filterOf(narrowing), segments: [{ segment, visible }] }));
  t.same(
    ranking.passages.map(({ file }) => segment.path(file)),
    ['src/refund.ts'],
  );
});

t.test('four people who wait at once are a crowd, and one with many retrievals is not', async (t) => {
  const company = new Company();
  const ask = (id) => {
    const ends = {};
    const done = company.during(id, () => new Promise((resolve, reject) => Object.assign(ends, { resolve, reject })));
    return (how) => Promise.allSettled([done, ends[how]()]);
  };
  const [first, second] = ['ana', 'ana', 'bob', 'bob', 'cy'].map(ask);
  t.notOk(company.isCrowd);
  ask('di');
  t.ok(company.isCrowd);
  await first('resolve');
  t.ok(company.isCrowd);
  await second('reject');
  t.notOk(company.isCrowd);
});

t.test('a caller has company for a minute after anyone else has asked', async (t) => {
  const company = new Company();
  const asked = [
    ['ana', 0],
    ['ana', 1],
    ['bob', 2],
    ['ana', 3],
    ['ana', 59],
    ['ana', 63],
  ];
  t.same(
    asked.map(([id, second]) => company.joins(id, second * 1000)),
    [false, false, true, true, true, false],
  );
});
