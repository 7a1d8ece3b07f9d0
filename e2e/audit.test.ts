import { once } from 'node:events';
import { createServer } from 'node:http';
import { verifyExport } from '@keystone/evidence/verify';
import { eventually, newKey, outcome, runCli, sharedDeployment, startCli, startOrg, textOf } from '@keystone/testkit';
import t from 'tap';
import { startProject } from './audit/project.ts';

const deployment = await sharedDeployment(t);

t.test('a link is made once, straight after the retrieval, by its asker or an admin of the space', async (t) => {
  const { ana, ben, owner, ask, records } = await startProject(deployment);
  const { attribution_id } = await ask(ben, 'refund');
  const link = (person, request_id) => person.api.linkAttribution({ attribution_id, request_id });
  const [first, ...again] = await Promise.all([link(ben, 'r1'), link(ben, 'r1'), link(ana, 'r1')]);
  await records({});
  for (const one of [...again, await link(ben, 'r1')]) t.same(one, first);
  t.same(await link(ben), await link(ben, ''));

  const shown = await ben.api.getAttribution({ attribution_id });
  t.has(shown, { client: 'editor/1.0', actor_id: ben.id, credential: 'session', query: 'refund' });
  t.same(
    shown.links.map(({ request_id }) => request_id),
    ['r1', null],
  );
  t.match(await records({ attribution_id }), [
    { type: 'context_attribution', attribution_id, http_request_id: String },
    { type: 'context_attribution_link', attribution_id, request_id: 'r1', link_id: first.link_id },
    { type: 'context_attribution_link', request_id: null },
  ]);
  t.equal((await records({ attribution_id })).length, 3);

  const anas = (await ask(ana, 'refund')).attribution_id;
  const stranger = (await startOrg(deployment)).owner;
  for (const [person, id] of [
    [ben, anas],
    [owner, anas],
    [stranger, anas],
    [ben, 'unknown'],
    [ben, first.link_id],
  ]) {
    t.equal(await outcome(person.api.linkAttribution({ attribution_id: id })), '404 context.attribution.not_found');
    t.equal(await outcome(person.api.getAttribution({ attribution_id: id })), '404 context.attribution.not_found');
  }
  t.equal(await outcome(ben.api.listEvidenceRecords()), '403 policy.denied');
});

t.test('content that the viewer may not read appears only as ids', async (t) => {
  const { ana, ben, adam, owner, space_id, refunds, ask, records, exported } = await startProject(deployment);
  await ana.api.setGrant({ space_id, principal_id: adam.id, role: 'reader' });
  const open = await ask(ben, 'refund retried');
  const closed = await ask(ana, 'takeover');
  const all = async (viewer) =>
    [
      await exported(viewer),
      JSON.stringify(await records({}, viewer)),
      await textOf(viewer.api.downloadEvidenceRecords({ format: 'csv' })),
    ].join();
  t.notMatch(await all(owner), /[Rr]efund|[Tt]akeover|Personal/, 'without a grant');
  t.notMatch(await all(adam), /takeover/i, 'above the ceiling');
  t.match(await records({ type: 'context_attribution' }, adam), [
    { query: 'refund retried', passages: [{ path: open.passages[0].path }] },
    { withheld: ['query'], passages: [{ source_id: closed.passages[0].source_id, start_line: undefined }] },
  ]);
  t.same(await records({ path: closed.passages[0].path }, adam), [], 'a filter confirms no hidden path');
  t.ok((await verifyExport([await exported()])).texts.withheld > 0);

  await ana.api.updateDocument({ document_id: refunds.id, classification: 'private' });
  t.notMatch(await all(adam), /refund/i, 'what is closed later is closed in older records');
  await ana.api.removeGrant({ space_id, principal_id: ben.id });
  t.notOk((await ben.api.getAttribution(open)).passages[0].path);
});

t.test('queries, exposure and usage', async (t) => {
  const { ana, ben, owner, space_id, ask, records } = await startProject(deployment);
  await ana.api.setGrant({ space_id, principal_id: owner.id, role: 'admin' });
  const answers = [
    await ask(ben, '=HYPERLINK("x") refund, é'),
    await ask(ana, 'refund', 'bot/2'),
    await ask(ana, 'takeover'),
  ];
  const [first, second, third] = answers.map((answer) => answer.attribution_id);
  const { path, source_id } = answers[0].passages[0];
  await ben.api.linkAttribution({ attribution_id: first, request_id: 'msg-1' });
  await outcome(ben.api.getUsage());

  const type = 'context_attribution';
  const found = async (filter) => (await records({ type, ...filter })).map(({ id }) => id);
  t.same(await found({ user_id: ben.id }), [first]);
  t.same(await found({ client: 'bot' }), [second]);
  t.same(await found({ client: 'editor/1.0', user_id: ana.id }), [third]);
  t.same(await found({ path: `./${path}` }), [first, second]);
  t.same(await found({ space_id, source_id, order: 'newest' }), [third, second, first]);
  t.same(await found({ until: '2020-01-01' }), []);
  t.same(await found({ since: '2020-01-01T09:00:00+01:00' }), [first, second, third]);
  t.equal(await outcome(found({ since: '2020-01-01T09:00:00' })), '400 request.invalid');
  const page = await owner.api.listEvidenceRecords({ type, limit: 2, order: 'newest' });
  t.same(await found({ cursor: page.next_cursor, order: 'newest' }), [first]);

  const csv = (
    await runCli(['audit', 'download', '--format', 'csv', '--user', ben.email, '--type', type], { as: owner })
  ).stdout;
  t.match(csv, `,"'=HYPERLINK(""x"") refund, é",`);
  const lines = await textOf(owner.api.downloadEvidenceRecords({ type }));
  t.same(lines.trim().split('\n').map(JSON.parse), await records({ type }));

  t.match((await runCli(['audit', 'exposure', path, '--json'], { as: owner })).json().items, [
    { attribution_id: second, actor_email: ana.email, links: { length: 0 } },
    { attribution_id: first, actor_email: ben.email, passages: [{ path }], links: [{ request_id: 'msg-1' }] },
  ]);

  const { total, days, clients } = await owner.api.getUsage({ days: 7 });
  const tokens = answers.reduce((sum, answer) => sum + answer.tokens_used, 0);
  t.match(total, { retrievals: 3, linked: 1, linked_share: 1 / 3, tokens, denials: 1, latency_p95_ms: Number });
  t.same([days.length, days.slice(-2).reduce((sum, day) => sum + day.retrievals, 0)], [7, 3]);
  t.same(clients, [
    { client: 'editor', retrievals: 2 },
    { client: 'bot', retrievals: 1 },
  ]);
});

t.test('deletion and retention erase text, and only that text, and the log still verifies', async (t) => {
  const { ana, ben, owner, space_id, refunds, ask, records, exported } = await startProject(deployment);
  await ana.api.setGrant({ space_id, principal_id: owner.id, role: 'admin' });
  const personal = (await ben.api.listSpaces()).items.find(({ level }) => level === 'personal');
  await ben.api.createDocument({ space_id: personal.id, title: 'Diary', body: 'A giraffe came by.' });
  await outcome(ben.api.login({ email: ben.email, password: 'not the password' }));
  await ask(ben, 'giraffe');
  await ask(ben, 'refund quokka');
  await ask(ana, 'takeover wombat');
  const checkpoints = [await textOf(owner.api.getCheckpoint())];
  async function left() {
    const text = await exported();
    await verifyExport([text], { checkpoints });
    return [ben.email, ana.email, 'quokka', 'wombat', 'refunds', 'takeover.', 'payments'].filter((word) =>
      text.toLowerCase().includes(word),
    );
  }
  const filesOf = async (type) =>
    (await exported())
      .split('\n')
      .filter((line) => line.includes(type))
      .map((line) => Object.keys(JSON.parse(line).files).length);
  t.same(await left(), [ben.email, ana.email, 'quokka', 'wombat', 'refunds', 'takeover.', 'payments']);
  t.same(await filesOf('text_commitment'), [1, 1, 1]);

  await owner.api.deleteUser({ user_id: ben.id });
  t.same(await left(), [ana.email, 'wombat', 'refunds', 'takeover.', 'payments']);
  t.same(await filesOf('text_commitment'), [0, 1, 1], 'the paths of their personal space go too');
  const about = await records({ user_id: ben.id });
  t.same(
    about.filter((record) => record.address ?? record.query ?? record.email ?? record.name ?? record.withheld),
    [],
  );
  t.match(
    about.find(({ type }) => type === 'sign_in_failure'),
    { erased: ['address'] },
  );

  await ask(ana, 'refund');
  await ana.api.deleteDocument({ document_id: refunds.id });
  t.same(await left(), [ana.email, 'wombat', 'takeover.', 'payments']);
  await owner.api.updateEvidenceSettings({ query_retention_days: 1 });
  t.same(await left(), [ana.email, 'wombat', 'takeover.', 'payments']);
  await owner.api.updateEvidenceSettings({ query_retention_days: 0 });
  await ask(ana, 'wombat');
  t.same(await left(), [ana.email, 'takeover.', 'payments']);
  await owner.api.eraseEvidenceText({ user_id: ana.id });
  t.same(await left(), ['takeover.', 'payments']);
  await ana.api.deleteSpace({ space_id });
  t.same(await left(), []);
  t.same(
    await filesOf('text_commitment'),
    (await filesOf('text_commitment')).map(() => 0),
  );
});

t.test('a document that is renamed at once stays in the record, until it is deleted', async (t) => {
  const { ana, refunds, ask } = await startProject(deployment);
  const answer = await ask(ana, 'refund');
  const path = async () => (await ana.api.getAttribution(answer)).passages[0].path;
  await ana.api.updateDocument({ document_id: refunds.id, title: 'Returns' });
  t.equal(await path(), answer.passages[0].path);
  await ana.api.deleteDocument({ document_id: refunds.id });
  t.equal(await path(), undefined);
});

t.test('records say who did what, by name, and hide what the viewer may not read', async (t) => {
  const { ben, owner, space_id, ask, records } = await startProject(deployment);
  const { api } = owner;
  const group = await api.createGroup({ name: 'Support' });
  await api.addGroupMember({ group_id: group.id, user_id: ben.id });
  await api.setGrant({ space_id, principal_id: group.id, role: 'reader' });
  await ask(ben, 'refund');
  await api.updateUser({ user_id: ben.id, disabled: true });
  await api.updateUser({ user_id: ben.id, disabled: false });
  await api.updateDlpRules({ actions: { contact: 'redact' } });
  await api.updateDlpRules({ patterns: [{ kind: 'badge', pattern: 'EMP-\\d+' }] });
  const key = await newKey(owner);
  await key.call('create_group', { name: 'Bots' });
  const [{ id: key_id, name: keyName }] = await api.listMcpKeys();
  await api.revokeMcpKey({ key_id });
  const account = await api.createServiceAccount({ name: 'ci' });
  await api.setGrant({ space_id, principal_id: account.id, role: 'writer' });

  const all = await records({ limit: 1000 });
  const summaries = all.map(({ summary }) => summary.replace(/^[Oo]wner/, 'owner'));
  const expected = [
    'owner added ben to the group “Support”.',
    'owner gave the group “Support” the reader role in the space “Payments”.',
    'ben searched for a query that is hidden from you in the space “Payments” and received 1 passage.',
    'ana added a document that is hidden from you in the space “Payments”.',
    'owner disabled ben.',
    'owner enabled ben.',
    'owner changed the DLP policy of the organisation: set contact to redact.',
    'owner changed the DLP policy of the organisation: added the pattern badge.',
    `The key “${keyName}” created the group “Bots”.`,
    `owner revoked the key “${keyName}”.`,
    'owner gave the service account “ci” the writer role in the space “Payments”.',
  ];
  t.same(
    expected.filter((sentence) => !summaries.includes(sentence)),
    [],
    summaries.join(' '),
  );
  t.notMatch(summaries.join(), /Takeover|refund|undefined|[\da-f]{8}-/);
  t.match(await runCli(['audit', 'list', '--type', 'key'], { as: owner }), { stdout: /revoked the key/ });
  t.match(await records({ type: 'Retrieval' }), [{ type: 'context_attribution' }]);
  const mistyped = { type: 'grant.sett' };
  const { items, warning } = await owner.api.listEvidenceRecords(mistyped);
  t.same([items, warning?.split('.')[0]], [[], 'No record has that type']);
  t.equal(await outcome(owner.api.downloadEvidenceRecords(mistyped)), '400 evidence.type.unknown');
});

t.test('the stream resumes from an index, and ends when the role or the sign-in does', async (t) => {
  const { owner, adam, eve } = await startOrg(deployment, { adam: 'admin', eve: 'admin' });
  const follower = startCli(['audit', 'follow', '--from', '0', '--type', 'group.created'], { as: adam });
  t.teardown(() => follower.kill());
  let printed = '';
  follower.stdout.on('data', (part) => {
    printed += part;
  });
  const stream = await eve.fetch('GET', '/api/v1/evidence/records/stream', undefined, { 'last-event-id': '1' });
  await owner.api.createGroup({ name: 'Before' });
  await eventually(() => printed.includes('Before'));

  const ended = once(follower, 'close');
  await owner.api.updateUser({ user_id: adam.id, role: 'member' });
  await eve.api.logout();
  await owner.api.createGroup({ name: 'After' });
  t.same(await ended, [1, null]);
  t.match(JSON.parse(printed), { type: 'group.created', name: 'Before' });
  const events = await stream.text();
  t.equal(/^id: (\d+)/m.exec(events)[1], '1', 'it says where it starts');
  t.match(events, /^data: \{"index":2,/m);
  t.notMatch(events, /"index":[01],/);
  t.match(events, /event: error\ndata: .*auth\.required/);
  t.notMatch(events, /After/);
});

t.test('a SIEM follows the log with a read key, which sees no query, until the key is revoked', async (t) => {
  const { owner } = await startOrg(deployment);
  const key = await newKey(owner, 'read');
  const follower = startCli(['audit', 'follow', '--type', 'context_attribution'], { as: key });
  t.teardown(() => follower.kill());
  let printed = '';
  follower.stdout.on('data', (part) => {
    printed += part;
  });
  await eventually(async () => (await owner.api.retrieve({ query: 'zeppelin' })) && printed.includes('\n'));

  const ended = once(follower, 'close');
  await owner.api.revokeMcpKey({ key_id: key.id });
  const { attribution_id } = await owner.api.retrieve({ query: 'zeppelin' });
  t.same(await ended, [3, null]);
  t.match(JSON.parse(printed.split('\n')[0]), { type: 'context_attribution', actor_id: owner.id, withheld: ['query'] });
  t.notMatch(printed, new RegExp(`zeppelin|${attribution_id}`));
});

t.test('a webhook gets the checkpoint, and its failure is shown without its token', async (t) => {
  const { owner } = await startOrg(deployment);
  const received = [];
  const server = createServer(async (request, response) => {
    received.push(Buffer.concat(await request.toArray()).toString());
    response.writeHead(request.url === '/hidden-path' ? 204 : 302, { location: '/hidden-path' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const { webhook } = await owner.api.updateEvidenceSettings({ webhook_url: `${origin}/hidden-path` });
  const checkpoint = await textOf(owner.api.getCheckpoint());
  t.same(received, [checkpoint]);
  t.same(webhook, { origin, delivered_size: Number(checkpoint.split('\n')[1]), error: null });
  t.notMatch(await textOf(owner.api.exportEvidence()), 'hidden-path');
  const moved = await owner.api.updateEvidenceSettings({ webhook_url: `${origin}/moved` });
  t.same(moved.webhook, { origin, delivered_size: null, error: 'The webhook answered 302.' });
  t.same(await owner.api.updateEvidenceSettings({ webhook_url: null }), { query_retention_days: null, webhook: null });
});
