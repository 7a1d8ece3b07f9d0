import { randomBytes } from 'node:crypto';
import { addSource, askAs, newKey, outcome, runCli, sharedDeployment, startOrg, textOf } from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const FILES = { 'retry.ts': 'export function retryRefund() {}\n' };
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

async function startCompany() {
  const org = await startOrg(deployment, { ana: 'member', ben: 'member', idle: 'member' });
  const { id: space_id } = await org.ana.api.createSpace({ name: 'Payments' });
  const source = await addSource(org.ana, space_id, FILES);
  return { ...org, space_id, source, repo_url: source.repo.url };
}

t.test('the report counts people, repositories, clients, tools and empty answers', async (t) => {
  const { owner, ana, ben, space_id, source, repo_url } = await startCompany();
  t.match(await owner.api.getAdoption(), {
    total: { people: 4, active_people: 0, retrievals: 0, empty_share: null },
    weeks: { length: 0 },
  });
  await ana.api.setGrant({ space_id, principal_id: ben.id, role: 'reader' });
  await ben.api.acceptSpace({ space_id });
  const personal = (await ben.api.listSpaces({ level: 'personal' })).items[0];
  await addSource(ben, personal.id, { 'diary.md': 'A giraffe came by.\n' });

  await askAs(ana, 'editor/1.0', { query: 'retryRefund', repo_url });
  await askAs(ana, 'editor/2.0', { query: 'wombat', repo_url });
  await askAs(ben, 'editor/1.0', { query: 'giraffe' });
  await ben.api.grep({ pattern: 'retryRefund', repo_url });
  await ben.api.grep({ pattern: 'wombat', repo_url });

  const report = await owner.api.getAdoption();
  t.same(report.total, { people: 4, active_people: 2, retrievals: 5, empty_share: 0.4 });
  t.same([sum(report.weeks, 'retrievals'), new Date(report.weeks[0].week).getUTCDay()], [5, 1]);
  t.same(report.repositories, [{ source_id: source.id, repo_url, retrievals: 2 }], 'a personal source is left out');
  t.same(report.clients[0], { client: 'editor', retrievals: 3, empty_share: 0.333 });
  t.same(report.tools, [
    { tool: 'retrieve', retrievals: 3, empty_share: 0.333 },
    { tool: 'grep', retrievals: 2, empty_share: 0.5 },
  ]);
  t.equal(await outcome(ana.api.getAdoption()), '403 policy.denied');

  const { stdout } = await runCli(['audit', 'adoption'], { as: owner });
  t.match(stdout, ': 2 of 4. Retrievals: 5, of which 40% found nothing.');
  t.match(stdout, repo_url);
  t.notMatch(stdout, '--top');
  t.match((await runCli(['audit', 'adoption', '--top', '1'], { as: owner })).stdout, /are kept name no.*Raise --top/s);

  const key = await newKey(owner, 'read');
  t.same(await key.call('get_adoption'), { ...report, repositories: [], not_indexed: null });
  const { days } = await key.call('get_usage');
  t.same([days.length <= 2, sum(days, 'retrievals')], [true, 5], 'the tool leaves out empty days');
});

t.test('a repository that people ask about is listed until it is indexed, or their queries are erased', async (t) => {
  const { owner, ana, ben, space_id, repo_url } = await startCompany();
  const missing = async () => (await owner.api.getAdoption()).not_indexed.map((one) => [one.repository, one.people]);
  const secret = `ghp_${randomBytes(18).toString('hex')}`;

  await ana.api.retrieve({ query: 'refund', repo_url: `https://ana:${secret}@git.example.com/acme/Ledger.git` });
  await ana.api.retrieve({ query: 'ledger', repo_url: 'https://git.example.com/acme/ledger' });
  await outcome(ben.api.grep({ pattern: 'refund', repo_url: 'git@git.example.com:acme/ledger.git' }));
  await ben.api.retrieve({ query: 'refund', repo_url: 'https://git.example.com/acme/atlas' });
  await ben.api.retrieve({ query: 'refund', repo_url: `https://git.example.com/acme/${secret}` });
  await ben.api.retrieve({ query: 'refund', repo_url });
  t.same(
    await missing(),
    [
      ['git.example.com/acme/ledger', 2],
      ['git.example.com/acme/atlas', 1],
    ],
    'one that is only hidden from the asker is not listed',
  );
  t.notMatch(await textOf(owner.api.exportEvidence()), secret);

  await addSource(ana, space_id, FILES, { repo_url: 'https://git.example.com/acme/ledger' });
  t.same(await missing(), [['git.example.com/acme/atlas', 1]]);
  await owner.api.eraseEvidenceText({ user_id: ben.id });
  t.same(await missing(), []);

  const { total } = await owner.api.getAdoption();
  await ana.api.deleteSpace({ space_id });
  t.same(await missing(), [['git.example.com/acme/ledger', 1]], "a deleted space's repository is missed again");
  t.same((await owner.api.getAdoption()).total, total);
});

t.test('a retrieval counts as linked once, however many responses use it', async (t) => {
  const { owner, ana, repo_url } = await startCompany();
  const answers = [];
  for (const query of ['retry', 'refund', 'wombat']) answers.push(await ana.api.retrieve({ query, repo_url }));
  const link = (request_id) => ana.api.linkAttribution({ attribution_id: answers[0].attribution_id, request_id });
  await Promise.all([link('a'), link('b')]);
  t.match((await owner.api.getUsage()).total, { retrievals: 3, linked: 1 });
  await link('c');

  const { items } = await owner.api.listEvidenceRecords({ type: 'context_attribution' });
  const [, median, slowest] = items.map(({ latency_ms }) => latency_ms).sort((a, b) => a - b);
  t.match((await owner.api.getUsage()).total, { linked: 1, latency_p50_ms: median, latency_p95_ms: slowest });
});
