import { verifyExport } from '@keystone/evidence/verify';
import {
  addSource,
  askAs,
  gitRepo,
  runCli,
  settled,
  sharedDeployment,
  startOrg,
  syncNow,
  textOf,
} from '@keystone/testkit';
import t from 'tap';
import { startProject } from './audit/project.ts';

const deployment = await sharedDeployment(t);

t.test('exposure gives each commit at which a file was received, until its source is deleted', async (t) => {
  const { owner } = await startOrg(deployment);
  const { id: space_id } = await owner.api.createSpace({ name: 'Billing' });
  const path = 'src/café retry.ts';
  const source = await addSource(owner, space_id, { [path]: 'retryPayment(1);\n' });
  await askAs(owner, 'editor/1', { query: 'retryPayment', space_id });
  const commit = await source.repo.commit({ [path]: 'retryPayment(2);\n' });
  await syncNow(owner, source.id);
  await owner.api.readContext({ source_id: source.id, path });

  const commits = async (typed) =>
    (await owner.api.listExposure({ path: typed })).items.map(({ passages }) => passages[0].commit);
  const spellings = [
    path,
    path.normalize('NFD'),
    'src/',
    'src',
    'café retry.ts',
    'Café Retry',
    ` ./${path}:1-2 `,
    '*.ts',
  ];
  for (const typed of [...spellings, 'src\\café retry.ts', `/home/ana/billing/${path}`])
    t.same(await commits(typed), [commit, source.commit], typed);
  for (const typed of ['sr', 'retry.ts', './café retry.ts', 'src/(', '%']) t.same(await commits(typed), [], typed);
  t.same((await owner.api.listExposure({ path })).not_searched, []);

  const { attribution_id } = await owner.api.browse({ space_id, path: 'src' });
  t.match((await owner.api.listExposure({ path: 'src' })).items[0], { attribution_id }, 'exploring is a release too');

  await owner.api.deleteSource({ source_id: source.id });
  t.match(await owner.api.listExposure({ path }), {
    items: { length: 0 },
    not_searched: [{ reason: 'unknown_path' }, { reason: 'deleted', source_id: source.id, message: /“Billing”/ }],
  });
  const exported = await textOf(owner.api.exportEvidence());
  t.same(
    ['retry.ts', source.repo.url].filter((text) => exported.includes(text)),
    [],
  );
  t.equal((await verifyExport([exported])).texts.erased, 4, 'the URL, and the path in each record');
});

t.test('exposure lists what grep, symbol and history released, and a release at a ref', async (t) => {
  const { api } = (await startOrg(deployment)).owner;
  const path = 'src/retry.ts';
  const code = (count) => `// Billing\nexport function retryPayment() {\n  return ${count};\n}\n`;
  const repo = await gitRepo(t);
  const first = await repo.commit({ [path]: code(1), 'src/other.ts': 'export const other = 1;\n' });
  await repo.git('tag', 'v1');
  const second = await repo.commit({ [path]: code(2) });
  const { id: space_id } = await api.createSpace({ name: 'Billing' });
  const { id: source_id } = await api.createSource({
    space_id,
    kind: 'git',
    url: repo.url,
    refs: ['v1'],
    history: true,
  });
  await settled({ api }, source_id);

  const repo_url = repo.url;
  const releases = {
    grep: [() => api.grep({ repo_url, pattern: 'retryPayment' }), second],
    'grep at a ref': [() => api.grep({ repo_url, pattern: 'retryPayment', ref: 'v1' }), first],
    symbol: [() => api.symbol({ repo_url, name: 'retryPayment' }), second],
    'symbol at a ref': [() => api.symbol({ repo_url, name: 'retryPayment', ref: 'v1' }), first],
    'retrieval at a ref': [() => api.retrieve({ repo_url, query: 'retryPayment', ref: 'v1' }), first],
    'reading at a ref': [() => api.readContext({ source_id, path, ref: 'v1' }), first],
    "a commit's changes": [() => api.history({ repo_url, commit: second }), second],
  };
  for (const [name, [release, commit]] of Object.entries(releases)) {
    const { attribution_id } = await release();
    t.match((await api.listExposure({ path })).items[0], { attribution_id, passages: [{ path, commit }] }, name);
  }
  t.same((await api.listExposure({ path: 'other.ts' })).items, [], 'a file that none of them showed');
});

t.test('exposure names what it did not search, and is an all-clear only when there is none', async (t) => {
  const { ana, ben, owner, space_id, refunds, ask } = await startProject(deployment);
  await ana.api.createDocument({ space_id, title: 'Unread', body: 'Nobody asks for this.' });
  await ask(ben, 'refund');
  await ask(ana, 'takeover');
  const exposure = (...typed) => runCli(['audit', 'exposure', ...typed], { as: owner });
  const reasons = async (path, filters) =>
    (await owner.api.listExposure({ path, ...filters })).not_searched.map(({ reason }) => reason);
  const grant = (role) => ana.api.setGrant({ space_id, principal_id: owner.id, role });

  t.match(await exposure('Refunds.md'), { code: 1, stdout: /no all-clear.*“Payments”.*no grant/s });
  t.same(await reasons('Refunds.md'), await reasons('No such file.md'), 'a guess at a hidden path is not confirmed');
  t.match((await owner.api.listEvidenceRecords({ path: 'Refunds.md' })).not_searched.at(-1), { space_id });
  await grant('reader');
  t.same(await reasons('Refunds.md'), ['classified']);
  await grant('admin');
  t.match(await exposure('Unread.md'), { code: 0, stdout: /^None\.\n$/ });
  t.match(await exposure('Unraed.md', '--json'), { code: 1, stdout: /unknown_path/ });

  await ben.api.saveMemory({ text: 'A private refund note' });
  await ask(ben, 'refund');
  t.same([await reasons('Unread.md'), await reasons('Unread.md', { space_id })], [['personal'], []]);
  await ana.api.deleteDocument({ document_id: refunds.id });
  t.same(await reasons('Unread.md', { space_id }), ['deleted']);
  t.same(await reasons('Unread.md', { space_id, since: '2999-01-01' }), []);
});
