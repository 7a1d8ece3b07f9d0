import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  eventually,
  operatorOf,
  outcome,
  ownDeployment,
  runCli,
  sharedDeployment,
  startForwardProxy,
  startOrg,
  withoutRealServices,
} from '@keystone/testkit';
import t from 'tap';

t.test('explaining and reviewing access', async (t) => {
  const { admin, ana, bo, gus } = await startOrg(await sharedDeployment(t), {
    admin: 'admin',
    ana: 'member',
    bo: 'member',
    gus: 'guest',
  });
  const { id: space_id } = await ana.api.createSpace({ name: 'Payments' });
  const group = await admin.api.createGroup({ name: 'Payers' });
  await admin.api.addGroupMember({ group_id: group.id, user_id: bo.id });
  await ana.api.setGrant({ space_id, principal_id: group.id, role: 'reader' });

  t.match(await admin.api.explainPolicy({ user_id: bo.id, space_id }), {
    decision: 'allow',
    ceiling: 'team',
    grants: [{ group: { name: 'Payers' } }],
  });
  t.match(await admin.api.explainPolicy({ user_id: gus.id }), { decision: 'deny', reasons: ['no rule allows it'] });
  t.equal(await outcome(bo.api.explainPolicy({ user_id: ana.id })), '403 policy.denied');
  t.equal(await outcome(gus.api.explainPolicy({ space_id })), '404 context.space.not_found');

  const readers = async (space_id) =>
    (await admin.api.listSpaceReaders({ space_id })).items.map(({ name, ceiling }) => `${name} ${ceiling}`);
  t.same(await readers(space_id), ['ana restricted', 'bo team']);
  const [organisation] = (await admin.api.listSpaces({ level: 'organisation' })).items;
  t.same(await readers(organisation.id), ['admin restricted', 'ana team', 'bo team', 'owner restricted']);
  t.same(
    (await admin.api.listReadableSpaces({ user_id: bo.id })).items.map(({ name }) => name),
    ['Organisation', 'Payments'],
  );
  t.match((await runCli(['access', 'review', 'Payments'], { as: admin })).stdout, /bo .* reader by the group Payers/);
  t.match(
    (await runCli(['policy', 'explain', gus.email, 'Payments'], { as: admin })).stdout,
    /deny[\s\S]*no rule allows it/,
  );

  await admin.api.updateUser({ user_id: bo.id, disabled: true });
  t.same(await readers(space_id), ['ana restricted']);
  t.match(await admin.api.explainPolicy({ user_id: bo.id, space_id }), { decision: 'deny', reasons: [/disabled/] });
});

t.test("the operator's own bundle", { skip: withoutRealServices }, async (t) => {
  const folder = t.testdir();
  for (const name of ['trusted', 'stranger']) {
    const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(join(folder, `${name}.pem`), pair.privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(join(folder, `${name}.pub`), pair.publicKey.export({ type: 'spki', format: 'pem' }));
  }
  function build(source, revision, key = 'trusted') {
    const signing = key ? ['--signing-alg', 'ES256', '--signing-key', join(folder, `${key}.pem`)] : [];
    const output = join(folder, 'bundle.tar.gz');
    const flags = ['-t', 'wasm', '-e', 'keystone/custom', '--ignore', '*_test.rego', '-r', revision, '-o', output];
    execFileSync(join(process.env.KEYSTONE_TEST_BIN, 'opa'), ['build', '-b', '.', ...flags, ...signing], {
      cwd: source,
    });
    return readFileSync(output);
  }
  const example = (name) => fileURLToPath(new URL(`../policies/examples/${name}`, import.meta.url));
  function rules(rego) {
    mkdirSync(join(folder, 'own'), { recursive: true });
    writeFileSync(join(folder, 'own/policy.rego'), `package keystone.custom\n${rego}`);
    return join(folder, 'own');
  }

  let served = build(example('guest-hours'), 'hours');
  const server = createServer((_request, response) => response.end(served)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  // Only the proxy can resolve the bundle's host.
  const proxy = await startForwardProxy(t, { names: ['policy.outside.test'] });
  const deployment = await ownDeployment(t, {
    env: {
      ...proxy.env,
      KEYSTONE_POLICY_BUNDLE: `http://policy.outside.test:${server.address().port}/bundle.tar.gz`,
      KEYSTONE_POLICY_PUBLIC_KEY_FILE: join(folder, 'trusted.pub'),
      KEYSTONE_POLICY_POLL_SECONDS: '1',
      KEYSTONE_POLICY_TIME_ZONE: 'Asia/Tokyo',
    },
  });
  const operator = await operatorOf(deployment);
  const { owner, gus } = await startOrg(deployment, { gus: 'guest' });
  const { id: space_id } = await owner.api.createSpace({ name: 'Payments' });
  await owner.api.setGrant({ space_id, principal_id: gus.id, role: 'reader' });
  const explain = (asIf) => owner.api.explainPolicy({ space_id, ...asIf });
  const load = (bundle) => {
    served = bundle;
    return operator.api.reloadPolicy().then(
      ({ revision }) => revision,
      ({ message }) => message,
    );
  };

  t.match(await explain({ user_id: gus.id, at: '2030-01-07T01:00:00Z' }), { decision: 'allow', revision: /\+hours-/ });
  t.match(await explain({ user_id: gus.id, at: '2030-01-07T12:00:00Z' }), {
    decision: 'deny',
    reasons: [/office hours/],
  });

  served = build(example('approved-clients'), 'clients');
  await eventually(
    async () => (await owner.api.getPolicyStatus()).revision.includes('clients'),
    'the bundle to be read again',
  );
  t.equal((await explain({ credential: 'oauth', client_id: 'other' })).ceiling, 'public');

  t.match(await load(build(example('private-needs-device'), 'device')), '+device-');
  await owner.api.createDocument({ space_id, title: 'Open', body: 'refund policy' });
  await owner.api.createDocument({ space_id, title: 'Closed', body: 'refund limits', classification: 'private' });
  const answer = await owner.api.retrieve({ query: 'refund', space_id });
  t.same(
    answer.passages.map(({ classification }) => classification),
    ['team'],
  );
  t.match(await owner.api.explainPolicy({ space_id }), { ceiling: 'restricted', retrieval_ceiling: 'team' });
  const { items } = await owner.api.listEvidenceRecords({ attribution_id: answer.attribution_id });
  t.match(items, [{ policy_revision: /\+device-/ }]);

  const altered = gunzipSync(build(example('approved-clients'), 'altered'));
  altered.write('X', altered.indexOf('claude.ai'));
  t.match(await load(gzipSync(altered)), 'data.json is not as it was signed');
  t.match(await load(build(example('guest-hours'), 'r', 'stranger')), 'not signed by the key');
  t.match(await load(build(example('guest-hours'), 'r', null)), 'It is not signed.');
  t.match(await load(build(rules('deny contains "late" if time.now_ns() > 0'), 'r')), 'cannot run: time.now_ns');
  t.match(await load(build(rules('deny := true'), 'r')), 'trial decision');
  t.match(await load(Buffer.from('<html>')), 'not a .tar.gz');
  await deployment.processes.at(-1).kill();
  await deployment.processes.at(-1).start();
  t.match(
    await owner.api.getPolicyStatus(),
    { revision: /\+device-/, error: /not a .tar.gz/ },
    'the last good one serves, after a restart too',
  );

  t.match(await load(build(rules('allow := true\nceilings contains "restricted"\nvisible := true'), 'wide')), '+wide-');
  t.equal(await outcome(operator.api.retrieve({ query: 'refund', space_id })), '404 context.space.not_found');
  t.equal((await explain({ user_id: gus.id })).ceiling, 'team');

  const failing = 'deny := ["a"] if input.space.name == "Payments"\ndeny := ["b"] if input.space.name == "Payments"';
  t.match(await load(build(rules(failing), 'failing')), '+failing-');
  t.equal(await outcome(owner.api.retrieve({ query: 'refund', space_id })), '503 policy.unavailable');
});
