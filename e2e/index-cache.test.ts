import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { addPerson, addSource, eventually, gitRepo, ownDeployment, runCli, startOrg, syncNow } from '@keystone/testkit';
import t from 'tap';

// Each of these files is a segment, and there are enough of them to be merged.
const deployment = await ownDeployment(t, {
  processes: [[]],
  env: { KEYSTONE_SEGMENT_BYTES: '8000', KEYSTONE_SEGMENT_GRACE_SECONDS: '1' },
});
function ledger(number, more = '') {
  const line = (at) => `Account ${number}x${at} paid ${at * 31 + number} to ${at % (number + 2) ? 'us' : 'a heron'}.`;
  return `# Ledger ${number}\n\n${Array.from({ length: 450 }, (_, at) => line(at)).join('\n')}\n${more}`;
}
const files = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`books/ledger${at}.md`, ledger(at)]));

const cache = join(deployment.dataDir, 'cache');
const merges = () => readdirSync(cache).flatMap((name) => (name.endsWith('.merged') ? join(cache, name) : []));
function isMerged(word) {
  try {
    return merges().some((path) => readFileSync(path).includes(word));
  } catch {
    return undefined;
  }
}

const { owner, ana } = await startOrg(deployment, { ana: 'member' });
const { id: space_id } = await owner.api.createSpace({ name: 'Books' });
await owner.api.setGrant({ space_id, principal_id: ana.id, role: 'reader' });
const repo = await gitRepo(t, files);
await repo.git('switch', '--quiet', '--create', 'old');
await repo.commit({ 'books/ledger3.md': null, 'books/ledger4.md': ledger(4, 'A heron, a heron.') });
await repo.git('switch', '--quiet', 'main');
const { id: source_id } = await owner.api.createSource({ space_id, kind: 'git', url: repo.url, refs: ['old'] });
await syncNow(owner, source_id);

async function answers(more = {}, { api } = ana) {
  const asked = ['who paid a heron?', 'ledger3.md', '7x40'].map((query) =>
    api.retrieve({ space_id, query, explain: true, ...more }),
  );
  return (await Promise.all(asked)).map(({ passages }) => passages.map(({ path, text, score }) => [path, text, score]));
}
const atBothRefs = () => Promise.all([answers(), answers({ ref: 'old' })]);
const mergedAgain = (what, isDone) => eventually(async () => (await answers()) && isDone(), what);
const apart = await atBothRefs();

t.test('a crowd, whose ranking leaves the answering thread, gets the answers of one person', async (t) => {
  const crowd = await Promise.all([1, 2, 3, 4, 5, 6].map((number) => addPerson(owner, `reader${number}`)));
  for (const { id } of crowd) await owner.api.setGrant({ space_id, principal_id: id, role: 'reader' });
  t.same(
    await Promise.all(crowd.map((person) => Promise.all([answers({}, person), answers({ ref: 'old' }, person)]))),
    crowd.map(() => apart),
  );
});

t.test('merging changes no answer, at any ref, nor does a restart or a file that is cut short', async (t) => {
  t.ok(apart[0].every((passages) => passages.length > 0));
  t.notSame(apart[0], apart[1]);
  await mergedAgain('a merge', () => isMerged('ledger3.md'));
  t.same(await atBothRefs(), apart);

  await deployment.processes[0].kill('SIGTERM');
  await deployment.processes[0].start();
  t.same(await atBothRefs(), apart);
  for (const path of merges()) truncateSync(path);
  t.same(await atBothRefs(), apart);
  await mergedAgain('the merge to be made again', () => isMerged('ledger3.md'));
});

t.test('doctor reports on the cache', async (t) => {
  const { items } = (
    await runCli(['doctor', '--json', '--port', new URL(deployment.url).port], { env: deployment.env })
  ).json();
  t.match(
    items.find(({ check }) => check === 'index cache'),
    { status: 'ok', detail: /holds \d+ MB of .* Misses/ },
  );
});

t.test('a deleted file stops counting at once, and leaves the merge', async (t) => {
  await repo.git('branch', '--delete', '--force', 'old');
  await repo.commit({ 'books/ledger3.md': null });
  await syncNow(owner, source_id);
  const masked = await answers();
  const fresh = await owner.api.createSpace({ name: 'Fresh' });
  await owner.api.setGrant({ space_id: fresh.id, principal_id: ana.id, role: 'reader' });
  const { 'books/ledger3.md': _, ...rest } = files;
  await addSource(owner, fresh.id, rest);
  // Headers name the repository, so a passage may be cut elsewhere.
  const best = (all) => all.map((passages) => passages.slice(0, 3).map(([path, , score]) => [path, score]));
  t.same(best(masked), best(await answers({ space_id: fresh.id })));
  await eventually(() => isMerged('ledger3.md') === false, 'the merge to be replaced');
});

t.test('a raised classification holds at once, though the list of segments was remembered', async (t) => {
  t.ok((await answers()).flat().length > 0);
  // With its host gone, no sync can rebuild the segments.
  await repo.server.close();
  const classification_rules = [{ pattern: 'books/**', classification: 'restricted' }];
  await owner.api.updateSource({ source_id, classification_rules });
  t.same((await answers()).flat(), []);
});
