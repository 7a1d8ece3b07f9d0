import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createClient } from '@keystone/client';
import {
  ADMIN_MCP,
  addPerson,
  addServiceAccount,
  connectMcp,
  consoleTab,
  eventually,
  launchBrowser,
  mockCodeHost,
  newKey,
  outcome,
  runCli,
  sharedDeployment,
  startOrg,
  withoutBrowser,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const { owner, ida, ben } = await startOrg(deployment, { ida: 'admin', ben: 'member' });

/** The names in the events that each path has received. */
const received = {};
const receiver = createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  received[request.url] = [...(received[request.url] ?? []), body.data?.name];
  response.end();
});
await once(receiver.listen(0, '127.0.0.1'), 'listening');
t.teardown(() => receiver.close().closeAllConnections());
const origin = `http://127.0.0.1:${receiver.address().port}`;
const hookOf = async ({ api }, path) => (await api.createWebhook({ url: origin + path, types: ['group'] })).id;
await hookOf(owner, '/witness');

/** Makes an event, and waits until a webhook that nobody left has it. */
async function announce(name) {
  await owner.api.createGroup({ name });
  await eventually(() => received['/witness']?.includes(name));
}
const named = (things) => things.map(({ kind, name }) => `${kind} ${name}`).sort();
const leftBy = async (person) => named((await ida.api.listLeftBehind({ user_id: person?.id })).items);
const disable = ({ id }, disabled = true) => owner.api.updateUser({ user_id: id, disabled });

t.test('what an owner leaves is listed, and taken over without a way to read more', async (t) => {
  const ana = await addPerson(owner, 'ana', 'owner');
  const { url: host, token } = await mockCodeHost(t, 'gitlab');
  await ana.api.createConnection({ kind: 'gitlab', namespace: 'acme', url: host, token, include: ['none'] });
  const webhook_id = await hookOf(ana, '/ana');
  await ana.api.updateEvidenceSettings({ webhook_url: `${origin}/checkpoints?token=hidden` });
  const bot = await addServiceAccount(ana, 'bot');
  const { id: space_id } = await ana.api.createSpace({ name: 'Payroll' });
  const { id: document_id } = await ana.api.createDocument({ space_id, title: 'Salaries', body: 'Figures.' });
  const shared = await ana.api.createSpace({ name: 'Shared' });
  const team = await owner.api.createGroup({ name: 'Team' });
  await owner.api.addGroupMember({ group_id: team.id, user_id: ben.id });
  await ana.api.setGrant({ space_id: shared.id, principal_id: team.id, role: 'admin' });
  await eventually(() => received['/ana']?.includes('Team'));

  const things = [
    `checkpoint_webhook ${origin}`,
    `connection ${host}/acme`,
    'service_account bot',
    `webhook ${origin}`,
  ];
  const all = [...things, 'space Payroll'].sort();
  t.same([await leftBy(), await leftBy(ana)], [[], all], 'before she goes, they are listed only when asked about');
  const disabled = await runCli(['user', 'disable', ana.email], { as: owner });
  t.match(disabled.stderr, /1 webhook \(now paused\), .* and 1 space with no admin/);
  t.same(await leftBy(), all);
  t.equal(await outcome(ben.api.listLeftBehind()), '403 policy.denied');
  t.equal(await outcome(ben.api.takeOver({ user_id: ana.id, principal_id: ben.id })), '403 policy.denied');

  const agent = await connectMcp(t, await newKey(ida), { path: ADMIN_MCP });
  const byKey = JSON.parse((await agent.call('list_left_behind', {})).text);
  t.same(named(byKey.items), ['space Payroll']);
  t.match(byKey.warning, /only spaces/);

  await announce('After she left');
  t.match(await ida.api.getWebhook({ webhook_id }), { enabled: false, status: 'paused', warning: /has left/ });
  const first = (await runCli(['user', 'take-over', ana.email, '--json'], { as: ida })).json();
  t.same([named(first.taken), named(first.remaining)], [things, ['space Payroll']]);
  t.notMatch(JSON.stringify(first), /whsec_|keystone_ss_|hidden/);
  t.equal(await outcome(createClient(bot).getMe()), 'ok', 'jobs go on');
  await announce('After the takeover');
  t.same(received['/ana'], ['Team'], 'the webhook has sent nothing more');
  await ida.api.updateWebhook({ webhook_id, enabled: true });
  await eventually(() => received['/ana'].length >= 3);
  t.same(received['/ana'], ['Team', 'After she left', 'After the takeover'], 'and has lost nothing');

  for (const principal_id of [ana.id, bot.id])
    t.equal(await outcome(ida.api.takeOver({ user_id: ana.id, principal_id })), '400 left_behind.admin.invalid');
  const second = await runCli(['user', 'take-over', ana.email, '--space-admin', ben.email], { as: ida });
  t.match(second.stdout, /Payroll.*ben is now its admin/);
  t.same(await leftBy(), []);
  t.equal(await outcome(ben.api.getDocument({ document_id })), 'ok');
  t.equal(await outcome(ida.api.getDocument({ document_id })), '404 document.not_found');
  t.same(await leftBy(ida), things, 'they are hers now');

  const byIda = async () =>
    (await owner.api.listEvents({ limit: 1000 })).items.filter(({ actor_id }) => actor_id === ida.id);
  const recorded = (await byIda()).map(({ type }) => type).filter((type) => /taken_over|grant/.test(type));
  const kinds = ['evidence_settings', 'connection', 'service_account', 'webhook'];
  t.same(recorded, [...kinds.map((kind) => `${kind}.taken_over`), 'grant.set']);
  await owner.api.updateEvidenceSettings({ webhook_url: null });
});

t.test('a webhook stops however its person goes, and resumes if that is undone', async (t) => {
  const authorization = `Bearer ${(await owner.api.createScimToken({ name: 'Directory' })).token}`;
  const scim = (method, { id }, body) => owner.fetch(method, `/scim/v2/Users/${id}`, body, { authorization });
  const setActive = (person, active) => scim('PATCH', person, { Operations: [{ op: 'replace', value: { active } }] });
  const [cy, di, eve] = await Promise.all(['cy', 'di', 'eve'].map((name) => addPerson(owner, name, 'admin')));
  const hooks = [await hookOf(cy, '/cy'), await hookOf(di, '/di'), await hookOf(owner, '/owner')];
  await eve.api.updateWebhook({ webhook_id: hooks[2], url: `${origin}/eve` });
  const { id: space_id } = await eve.api.createSpace({ name: 'Orphan' });

  await setActive(cy, false);
  t.match(await owner.api.updateUser({ user_id: di.id, role: 'member' }), { warning: /1 webhook/ });
  await scim('DELETE', eve);
  await announce('Unseen');
  t.same([received['/cy'], received['/di'], received['/eve']], [undefined, undefined, undefined]);
  const { items } = await ida.api.listLeftBehind();
  t.same(Object.fromEntries(items.map(({ id, user_email }) => [id, user_email])), {
    [hooks[0]]: cy.email,
    [hooks[1]]: di.email,
    [hooks[2]]: null,
    [space_id]: null,
  });

  await setActive(cy, true);
  await eventually(() => received['/cy']?.includes('Unseen'));
  t.equal(await outcome(ida.api.takeOver({ ids: hooks })), '404 left_behind.not_found', 'a stale list');
  t.equal((await leftBy()).length, 3, 'takes nothing');
  t.match(await ida.api.updateWebhook({ webhook_id: hooks[1], enabled: true }), { status: 'active' });
  await ida.api.takeOver({ ids: [hooks[2], space_id], principal_id: ida.id });
  t.same(await leftBy(), []);
});

t.test('an administrator takes over in the console', { skip: withoutBrowser }, async (t) => {
  const fay = await addPerson(owner, 'fay', 'admin');
  await fay.api.createServiceAccount({ name: 'Nightly job' });
  await hookOf(fay, '/fay');
  const { id: space_id } = await fay.api.createSpace({ name: 'Research' });
  await disable(fay);

  const { page, open, faults } = await consoleTab(await launchBrowser(t), ida);
  await open('people');
  await page.getByRole('link', { name: 'what they left behind' }).click();
  const dialog = page.getByRole('dialog');
  const row = (name) => page.getByRole('row', { name });
  await row('Nightly job').waitFor();
  await row('Nightly job').getByRole('button', { name: 'Take over' }).click();
  await dialog.getByRole('button', { name: 'Take over' }).click();
  await row('Nightly job').waitFor({ state: 'detached' });
  await row('Research').getByRole('button', { name: 'Name an admin' }).click();
  await dialog.getByPlaceholder('Person or group').fill(ben.email);
  await page.getByRole('option').filter({ hasText: ben.email }).click();
  await dialog.getByRole('button', { name: 'Grant' }).click();
  await row('Research').waitFor({ state: 'detached' });
  t.equal((await ben.api.getSpace({ space_id })).role, 'admin');
  t.same([await leftBy(), faults], [[`webhook ${origin}`], []]);
});
