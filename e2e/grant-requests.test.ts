import { addSource, newKey, outcome, runCli, sharedDeployment, startOrg } from '@keystone/testkit';
import t from 'tap';
import { comparable } from './promises/view.ts';

const deployment = await sharedDeployment(t);
const { owner, lead, squatter, ana, bo } = await startOrg(deployment, {
  lead: 'member',
  squatter: 'member',
  ana: 'member',
  bo: 'guest',
});

async function project(admin, name, repository, { confirmed = true, ...fields } = {}) {
  const { id: space_id } = await admin.api.createSpace({ name });
  await addSource(
    admin,
    space_id,
    { 'a.md': `Refunds in ${name}.\n` },
    { repo_url: `https://example.com/${repository}`, ...fields },
  );
  if (confirmed) await owner.api.confirmSpace({ space_id });
  return space_id;
}
const [payments, ledger] = await Promise.all([
  project(lead, 'Payments', 'acme/pay'),
  project(lead, 'Ledger', 'acme/ledger'),
  project(squatter, 'Payments', 'acme/pay', { confirmed: false }),
  project(lead, 'Vault', 'acme/vault', { classification: 'private' }),
]);
const waiting = async ({ api }, status?) =>
  (await api.listGrantRequests({ status })).items
    .map(({ space_name, repository }) => `${repository} in ${space_name}`)
    .sort();

t.test('declined, unanswered and unknown read alike', async (t) => {
  await ana.api.listSpaces();
  const { cursor } = await ana.api.listEvents({ cursor: 'latest' });
  const names = ['pay', 'ledger', 'nothing'];
  const remote = (name) => `git@example.com:acme/${name}.git`;
  const ask = (name) => ana.api.createGrantRequest({ repo_url: remote(name), reason: 'On call' });
  const ids = (await Promise.all(names.map(ask))).map(({ id }) => id);
  t.same(await waiting(lead), ['example.com/acme/ledger in Ledger', 'example.com/acme/pay in Payments']);
  t.same(await waiting(owner), [...(await waiting(lead)), `${remote('nothing')} in null`]);
  t.same(await waiting(squatter), [], 'an unconfirmed space that claims the repository hears nothing');
  for (const person of [squatter, ana])
    t.equal(
      await outcome(person.api.decideGrantRequest({ grant_request_id: ids[0], decision: 'approved' })),
      '404 grant_request.not_found',
    );
  await lead.api.decideGrantRequest({ grant_request_id: ids[0], decision: 'declined' });

  const seen = [];
  for (const [at, name] of names.entries()) {
    const repo_url = remote(name);
    const view = [
      await ask(name),
      (await ana.api.listMyGrantRequests()).items.find(({ id }) => id === ids[at]),
      (await ana.api.retrieve({ query: 'refunds', repo_url })).notices,
      await ana.api.grep({ pattern: 'Refunds', repo_url }).catch(({ message }) => message),
    ];
    seen.push(JSON.stringify(comparable(view)).replaceAll(repo_url, ''));
  }
  t.same(seen, [seen[2], seen[2], seen[2]]);
  t.equal(seen[0].match(/keystone grant request/g).length, 2, 'both answers say how to ask');
  t.same((await ana.api.listEvents({ cursor })).items, [], 'and the change feed tells her nothing');
  t.same(await waiting(lead, 'declined'), ['example.com/acme/pay in Payments'], 'asking again does not undo a refusal');

  await lead.api.decideGrantRequest({ grant_request_id: ids[0], decision: 'approved' });
  t.match((await ana.api.retrieve({ query: 'refunds', repo_url: 'acme/pay' })).passages, [{ space_id: payments }]);
  t.equal((await ana.api.listMyGrantRequests()).items.find(({ id }) => id === ids[0]).status, 'granted');
  t.equal(await outcome(ask('pay')), '409 grant_request.needless');
  const decline = { grant_request_id: ids[0], decision: 'declined' };
  t.equal(await outcome(owner.api.decideGrantRequest(decline)), '409 grant_request.approved', 'from a stale page');

  await lead.api.removeGrant({ space_id: payments, principal_id: ana.id });
  await ask('pay');
  t.match(await waiting(lead), { length: 2 }, 'after a revocation she can ask again');

  const unknown = { grant_request_id: ids[2], decision: 'approved' };
  t.equal(await outcome(owner.api.decideGrantRequest(unknown)), '409 grant_request.no_space');
  await project(owner, 'New', 'acme/nothing');
  t.match(
    await owner.api.decideGrantRequest(unknown),
    { space_name: 'New' },
    'it waits for the repository to be added',
  );
  for (const grant_request_id of ids) await ana.api.withdrawGrantRequest({ grant_request_id });
  t.same(await waiting(owner), []);
});

t.test('a name that several spaces hold is decided for one, and a grant that would not help says so', async (t) => {
  await project(owner, 'Other ledger', 'other/ledger');
  const { id } = await ana.api.createGrantRequest({ repo_url: 'Ledger' });
  const approval = { grant_request_id: id, decision: 'approved' };
  t.equal(await outcome(owner.api.decideGrantRequest(approval)), '409 grant_request.ambiguous');

  const [key, reader] = [await newKey(owner), await newKey(owner, 'read')];
  const { items } = await reader.call('list_grant_requests');
  t.same(
    items.map((item) => ['repository' in item, 'reason' in item]),
    [
      [false, false],
      [false, false],
    ],
  );
  for (const decision of ['approved', 'declined'])
    t.equal(await reader.outcome('decide_grant_request', { ...approval, decision, space_id: ledger }), 'policy.denied');
  const { mirror } = await key.call('decide_grant_request', { ...approval, space_id: ledger });
  t.same(mirror.map(({ type }) => type).sort(), ['grant.set', 'grant_request.approved']);
  t.same(await waiting(owner), ['example.com/other/ledger in Other ledger']);

  const own = await owner.api.createGrantRequest({ repo_url: 'acme/vault' });
  const vault = { grant_request_id: own.id, decision: 'approved' };
  t.equal(
    await key.outcome('decide_grant_request', vault),
    'policy.denied',
    "a key does not widen its creator's access",
  );
  t.match(await lead.api.decideGrantRequest(vault), { warning: /only an admin/ });
  t.match((await owner.api.listMyGrantRequests()).items, [{ status: 'asked' }]);
});

t.test('a request keeps no credential, and is refused if it names no repository', async (t) => {
  const made = await squatter.api.createGrantRequest({ repo_url: 'https://me:hunter2@example.com/acme/x.git' });
  t.equal(made.repository, 'https://example.com/acme/x.git');
  for (const repo_url of ['/', '../pay', '/home/me/pay', 'me:hunter2@example.com/acme/x'])
    t.equal(await outcome(squatter.api.createGrantRequest({ repo_url })), '400 request.invalid', repo_url);
  for (let n = 1; n < 50; n++) await squatter.api.createGrantRequest({ repo_url: `acme/x${n}` });
  t.equal(await outcome(squatter.api.createGrantRequest({ repo_url: 'one-more' })), '409 limit.grant_requests');
});

t.test('a guest asks, and an admin of the space approves, on the command line', async (t) => {
  t.match(
    (await runCli(['grant', 'request', 'acme/pay', '--reason', 'For the audit'], { as: bo })).stdout,
    'Asked for acme/pay',
  );
  t.match(
    (await runCli(['grant', 'requests'], { as: lead })).stdout,
    /\(guest\) +example.com\/acme\/pay +Payments.*For the audit/,
  );
  t.match(await runCli(['grant', 'approve', bo.email, '--role', 'writer'], { as: lead }), {
    code: 0,
    stdout: 'Approved',
  });
  t.equal((await bo.api.getSpace({ space_id: payments })).role, 'writer');
  t.equal((await runCli(['grant', 'withdraw', 'pay'], { as: bo })).code, 0);
  t.same((await bo.api.listMyGrantRequests()).items, []);
});
