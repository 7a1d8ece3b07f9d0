// Source health, and changes to many spaces at once.
import { createClient } from '@keystone/client';
import {
  addSource,
  connectionSettled,
  eventually,
  mockCodeHost,
  newKey,
  outcome,
  runCli,
  sharedDeployment,
  startOrg,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const org = await startOrg(deployment, { ana: 'member', bo: 'member' });
const { owner, ana, bo } = org;
const host = await mockCodeHost(t, 'gitlab');
await host.add('acme/api', { 'retry.ts': 'export function retryFailedPayment() {}\n' });
await host.add('acme/web', { 'page.md': 'The checkout page.\n' });
const effects = ({ items }) => Object.fromEntries(items.map(({ name, outcome }) => [name, outcome]));
const healthOf = ({ items }) => items.map(({ space_name, health }) => `${space_name} ${health}`);
const atRest = () =>
  eventually(async () => {
    const list = await owner.api.listSourceHealth();
    return list.items.every(({ status }) => status === 'ready' || status === 'failed') && list;
  }, 'every sync to end');

// Ana's own project has a name that `acme/*` matches.
const { id: anas } = await ana.api.createSpace({ name: 'acme/scratch' });
const hidden = await addSource(ana, anas, { 'plan.md': 'A plan.\n' }, { classification: 'restricted' });
await addSource(ana, (await ana.api.listSpaces({ level: 'personal' })).items[0].id, { 'diary.md': 'A diary.\n' });
let connection_id = '';

t.test("an administrator sees every shared source's health, worst first, and mends it without a grant", async (t) => {
  host.refusesGit = true;
  ({ id: connection_id } = await owner.api.createConnection({
    kind: 'gitlab',
    namespace: 'acme',
    url: host.url,
    token: host.token,
  }));
  await connectionSettled(owner, connection_id);
  const list = await atRest();
  t.same(healthOf(list), ['acme/api failed', 'acme/web failed', 'acme/scratch ok'], 'but no personal one');
  t.match(list.items[0], {
    status: 'failed',
    synced_at: null,
    error: /^source\.credential\.refused$/,
    repo_url: /acme\/api/,
  });
  t.has(list.items[2], { id: hidden.id, space_id: anas, repo_url: hidden.repo_url, status: 'ready' });
  t.equal(await outcome(owner.api.getSource({ source_id: hidden.id })), '404 source.not_found');
  const first = await owner.api.listSourceHealth({ status: 'failed', limit: 1 });
  const second = await owner.api.listSourceHealth({ status: 'failed', cursor: first.next_cursor });
  t.same([healthOf(first), healthOf(second)], [['acme/api failed'], ['acme/web failed']]);
  t.has(first.counts, { failed: 2, ok: 1, stale: 0 });
  t.equal(await outcome(ana.api.listSourceHealth()), '403 policy.denied');
  t.match(await runCli(['source', 'health'], { as: owner }), {
    code: 1,
    stdout: /failed +acme\/api.*3 sources: 2 failed, 1 ok/s,
  });

  host.refusesGit = false;
  t.same(effects(await owner.api.bulkSync({ names: ['ACME/*'], status: 'failed' })), {
    'acme/api': 'changed',
    'acme/scratch': 'unchanged',
    'acme/web': 'changed',
  });
  t.has((await atRest()).counts, { failed: 0, ok: 3 });

  host.refusesGit = true;
  await owner.api.bulkSync({ names: ['*/web'] });
  t.same(healthOf(await atRest()), ['acme/web stale', 'acme/api ok', 'acme/scratch ok']);
  host.refusesGit = false;
});

t.test('a key watches and syncs only what it reaches', async (t) => {
  const [key, reader] = [await newKey(owner), await newKey(owner, 'read')];
  const space_id = (await owner.api.listSpaces({ level: 'organisation' })).items[0].id;
  const { id } = await addSource(owner, space_id, { 'a.md': 'Shared.\n' });
  await addSource(owner, space_id, { 'b.md': 'Private.\n' }, { classification: 'private' });
  const listed = await createClient({ url: reader.url, token: reader.token }).listSourceHealth();
  t.match(listed, { items: { length: 1, 0: { id } }, counts: { ok: 1, stale: 0 } });
  t.same(await reader.call('list_source_health'), listed);

  const sync = { action: 'sync', space_ids: [space_id, anas], apply: true };
  t.equal(await reader.outcome('change_spaces', sync), 'policy.denied');
  const { items, mirror } = await key.call('change_spaces', sync);
  t.same(effects({ items }), { Organisation: 'changed', 'acme/scratch': 'refused' });
  t.match(mirror, { length: 1, 0: { type: 'source.sync_requested', subject_id: id } });

  const grant = { action: 'grant', names: ['acme/api'], principal_id: bo.id };
  t.match(await key.call('change_spaces', grant), { preview: true, mirror: { length: 0 } });
  t.equal(await reader.outcome('change_spaces', { ...grant, apply: true }), 'policy.denied');
  for (const principal_id of [org.id, owner.id])
    t.equal(await key.outcome('change_spaces', { ...grant, principal_id, apply: true }), 'policy.denied');
});

t.test('a grant in many spaces is previewed, lowers nothing, and leaves out an unconfirmed space', async (t) => {
  const roles = async () =>
    Object.fromEntries((await bo.api.listSpaces({ level: 'project' })).items.map(({ name, role }) => [name, role]));
  const request = { names: ['acme/*'], principal_id: bo.id };
  await owner.api.bulkGrant({ ...request, names: ['acme/web'], role: 'admin' });
  const preview = await owner.api.bulkGrant({ ...request, preview: true });
  t.same(effects(preview), { 'acme/api': 'changed', 'acme/scratch': 'unchanged', 'acme/web': 'unchanged' });
  t.same(await roles(), { 'acme/web': 'admin' });
  t.same((await owner.api.bulkGrant(request)).items, preview.items);
  t.same(await roles(), { 'acme/api': 'reader', 'acme/web': 'admin' });

  const byBo = await bo.api.bulkGrant({ all: true, principal_id: ana.id, preview: true });
  t.same(effects(byBo), { 'acme/api': 'refused', 'acme/web': 'changed' }, 'a member changes only what they manage');
  t.equal(await outcome(bo.api.bulkConfirm({ all: true })), '403 policy.denied');
  for (const names of [['acme/scratch'], ['acme/web', 'acme/w_b'], ['%']])
    t.equal(await outcome(bo.api.bulkGrant({ names, principal_id: ana.id })), '404 bulk.spaces.not_found', `${names}`);
  t.equal(
    await outcome(owner.api.bulkGrant({ principal_id: bo.id })),
    '400 request.invalid',
    'no selection is not all',
  );
  t.equal(
    await outcome(owner.api.bulkGrant({ all: true, principal_id: org.id, role: 'admin' })),
    '400 grant.organisation_admin',
  );

  const revoked = await owner.api.bulkRevoke({ connection_id, principal_id: bo.id });
  t.match(revoked.items, [{ detail: 'From reader to no grant.' }, { detail: /no admin/ }]);
  t.same(await roles(), {});
});

t.test('the command shows a preview, and confirms many spaces', async (t) => {
  const confirmed = async () => (await ana.api.getSpace({ space_id: anas })).confirmed;
  const preview = await runCli(['bulk', 'confirm', '--match', 'acme/*', '--preview'], { as: owner });
  t.match(preview.stdout, `Made by ${ana.email}`);
  t.match(preview.stdout, '1 change would be made, 2 left alone, 0 refused.');
  t.equal(await confirmed(), false);
  t.match((await runCli(['bulk', 'confirm', '--all', '--json'], { as: owner })).json(), {
    preview: false,
    items: { length: 3 },
  });
  t.equal(await confirmed(), true);
});

t.test('connecting a host from the command line ends in an answer', async (t) => {
  const { owner } = await startOrg(deployment);
  const add = ['connection', 'add', 'gitlab', 'acme', '--url', host.url, '--token-file', '-'];
  const ask = () => runCli(['ask', 'retry failed payment', '--scope', 'all'], { as: owner });
  const advice = 'keystone bulk grant me --connection acme';
  t.match((await runCli(add, { as: owner, stdin: host.token })).stderr, advice);
  const [{ id }] = (await owner.api.listConnections()).items;
  await connectionSettled(owner, id);
  t.match((await ask()).stderr, advice, 'an empty answer says why');
  await owner.api.deleteConnection({ connection_id: id });

  const added = await runCli([...add, '--grant', 'organisation'], { as: owner, stdin: host.token });
  t.match(added, { code: 0, stderr: /Granted reader in 2 spaces.*2 sources: 2 ok/s, stdout: 'keystone ask' });
  t.match((await ask()).stdout, 'retryFailedPayment');
});

t.test('a repository that its host deleted needs attention, and one that is left out does not', async (t) => {
  const { owner } = await startOrg(deployment);
  const old = await host.add('acme/old', { 'a.md': 'Old.\n' });
  const { id } = await owner.api.createConnection({
    kind: 'gitlab',
    namespace: 'acme',
    url: host.url,
    token: host.token,
  });
  const listOnce = (counts) =>
    eventually(async () => {
      const list = await owner.api.listSourceHealth();
      return Object.entries(counts).every(([health, count]) => list.counts[health] === count) && list;
    }, JSON.stringify(counts));
  await connectionSettled(owner, id);
  await listOnce({ ok: 3 });

  host.repositories.splice(host.repositories.indexOf(old), 1);
  await owner.api.updateConnection({ connection_id: id, exclude: ['web'] });
  const list = await listOnce({ gone: 1, excluded: 1, ok: 1 });
  t.same(healthOf(list), ['acme/old gone', 'acme/api ok', 'acme/web excluded']);
  t.match(await runCli(['source', 'health'], { as: owner }), { code: 1, stdout: 'delete the source or its space' });
  t.has(effects(await owner.api.bulkSync({ all: true, status: 'failed', preview: true })), { 'acme/web': 'unchanged' });

  await owner.api.deleteSpace({ space_id: list.items[0].space_id });
  t.match(await runCli(['source', 'health'], { as: owner }), { code: 0, stdout: '2 sources: 1 ok, 1 excluded' });
});
