import { createClient } from '@keystone/client';
import {
  addPerson,
  addServiceAccount,
  addSource,
  newKey,
  outcome,
  runCli,
  sharedDeployment,
  startOrg,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const org = await startOrg(deployment, { lead: 'member', ana: 'member', gus: 'guest' });
const { owner, lead, ana, gus } = org;

t.test('a grant to the organisation reaches members and administrators, and nobody else', async (t) => {
  const { id: space_id } = await lead.api.createSpace({ name: 'Handbook' });
  await lead.api.createDocument({ space_id, title: 'Refunds', body: 'Refunds take five days.' });
  const toAll = { space_id, principal_id: org.id };
  const reads = ({ url, token }) => outcome(createClient({ url, token }).retrieve({ space_id, query: 'refunds' }));
  const robot = await addServiceAccount(owner);
  const outsider = (await startOrg(deployment)).owner;
  const key = await newKey(owner);

  t.equal(await outcome(lead.api.setGrant({ ...toAll, role: 'admin' })), '400 grant.organisation_admin');
  t.equal(await key.outcome('set_grant', { ...toAll, role: 'reader' }), 'policy.denied');
  const abroad = { space_id, principal_id: outsider.organisation_id, role: 'reader' };
  t.equal(await outcome(lead.api.setGrant(abroad)), '404 principal.not_found');
  t.equal(await reads(ana), '404 context.space.not_found');

  t.match(
    (await runCli(['grant', 'add', 'Handbook', 'organisation'], { as: lead })).stdout,
    /^Every member of .* reader/,
  );
  const newcomer = await addPerson(owner, 'newcomer', 'member');
  for (const person of [ana, owner, newcomer]) t.equal(await reads(person), 'ok');
  for (const other of [gus, robot, outsider]) t.equal(await reads(other), '404 context.space.not_found');
  t.match(await gus.api.listSpaces({ level: 'project', limit: 1 }), { items: { length: 0 }, next_cursor: null });
  t.match((await ana.api.listSpaces({ level: 'project' })).items, [{ id: space_id, role: 'reader' }]);
  t.equal(await outcome(ana.api.createDocument({ space_id, title: 'Mine', body: 'Text' })), '403 policy.denied');

  const readers = (await lead.api.listSpaceReaders({ space_id })).items;
  t.same(readers.map(({ principal_id }) => principal_id).sort(), [owner.id, lead.id, ana.id, newcomer.id].sort());
  t.match((await ana.api.explainPolicy({ space_id })).grants, [{ role: 'reader', organisation: true }]);

  await owner.api.updateUser({ user_id: newcomer.id, role: 'guest' });
  t.equal(await reads(newcomer), '404 context.space.not_found', 'a member who becomes a guest loses it');
  t.equal(await key.outcome('remove_grant', toAll), 'policy.denied');
  await lead.api.removeGrant(toAll);
  t.equal(await reads(ana), '404 context.space.not_found');

  const heard = async ({ api }) =>
    (await api.listEvents({ limit: 1000 })).items.filter((one) => one.subject_id === org.id).map(({ type }) => type);
  t.same(await heard(ana), ['grant.set', 'grant.removed']);
  t.same(await heard(gus), []);
});

t.test("a member's space neither blocks nor diverts an administrator's command", async (t) => {
  const [real, twin] = [
    await owner.api.createSpace({ name: 'Billing' }),
    await ana.api.createSpace({ name: 'billing' }),
  ];
  const source = await addSource(owner, real.id, { 'a.md': 'Invoices' });
  await addSource(ana, twin.id, { 'a.md': 'Planted' });
  await ana.api.setGrant({ space_id: twin.id, principal_id: org.id, role: 'reader' });
  await owner.api.confirmSpace({ space_id: twin.id });

  const granted = await runCli(['grant', 'add', 'billing', lead.email], { as: owner });
  t.match(granted, { code: 0, stderr: twin.id }, 'it names the one that it passed over');
  t.equal((await lead.api.getSpace({ space_id: real.id })).role, 'reader');
  t.equal((await runCli(['source', 'status', 'billing', '--json'], { as: owner })).json().id, source.id);

  const removal = await runCli(['space', 'remove', 'billing', '--yes'], { as: owner });
  t.match(removal.stderr, /More than one space/, 'but a deletion does not guess at another spelling');
  t.equal(await outcome(owner.api.getSpace({ space_id: real.id })), 'ok');

  const colleague = await addPerson(owner, 'colleague', 'admin');
  await owner.api.unconfirmSpace({ space_id: real.id });
  await ana.api.updateSpace({ space_id: twin.id, name: 'Billing' });
  const shown = await runCli(['space', 'show', 'Billing', '--json'], { as: colleague });
  t.equal(shown.json().id, real.id, "even an administrator's unconfirmed space comes before a member's confirmed one");

  await owner.api.createSpace({ name: 'Billing' });
  t.match((await runCli(['space', 'show', 'Billing'], { as: owner })).stderr, /More than one space/);
});
