// What takes days or many repositories to come about, and so is written into the database of a stopped server.
import { addSource, outcome, ownDeployment, startOrg } from '@keystone/testkit';
import t from 'tap';
import { whileStopped } from './promises/traces.ts';

const REPOSITORIES = 600;

// One request between services could not ask about all of them.
const deployment = await ownDeployment(t, { env: { KEYSTONE_MAX_BODY_BYTES: '50000' } });
const org = await startOrg(deployment, { ana: 'member' });
const { owner, ana } = org;
const { id: space_id } = await owner.api.createSpace({ name: 'Late' });
const late = await addSource(owner, space_id, { 'a.md': 'Late.\n' }, { repo_url: 'https://example.com/acme/late' });
const expired = await ana.api.createGrantRequest({ repo_url: 'acme/late' });
const open = await ana.api.createGrantRequest({ repo_url: 'acme/svc-7' });

await whileStopped(deployment, async (query) => {
  await query(`update grant_requests set expires_at = expires_at - interval '30 days' where id = '${expired.id}'`);
  await query(`update grant_requests set expires_at = expires_at - interval '29 days' where id = '${open.id}'`);
  await query(`update sources set next_sync_at = now() - interval '61 minutes' where id = '${late.id}'`);
  // No worker gets to it, as behind a long queue.
  await query(`create function keep_row() returns trigger language plpgsql as 'begin return null; end'`);
  await query(`create trigger unreached before update on sources for each row execute function keep_row()`);
  await query(`
    with made as (
      insert into spaces (id, organisation_id, name, level, confirmed)
      select gen_random_uuid(), '${org.id}', 'acme/svc-' || n, 'project', true from generate_series(1, ${REPOSITORIES}) n
      returning *)
    insert into sources (id, organisation_id, space_id, kind, url, repo_key, status, synced_at, next_sync_at)
    select gen_random_uuid(), organisation_id, id, 'git', '/' || name, 'example.com/' || name, 'ready', now(),
      now() + interval '1 day' from made`);
});
await Promise.all(deployment.processes.map((one) => one.start()));

t.test('a source whose sync is over an hour late comes first among many', async (t) => {
  const { items, counts } = await owner.api.listSourceHealth({ limit: 1 });
  t.match(items, [{ id: late.id, status: 'ready', health: 'overdue' }]);
  t.has(counts, { overdue: 1, ok: REPOSITORIES });
});

t.test('many spaces are synced and granted at once', async (t) => {
  const changes = ({ items }) => items.filter(({ outcome }) => outcome === 'changed').length;
  t.equal(changes(await owner.api.bulkSync({ names: ['acme/*'], preview: true })), REPOSITORIES);
  t.equal(changes(await owner.api.bulkGrant({ names: ['acme/*'], principal_id: owner.id })), REPOSITORIES);
});

t.test('a request ends after 30 days, and can then be made afresh', async (t) => {
  const ids = ({ items }) => items.map(({ id }) => id);
  t.same(ids(await ana.api.listMyGrantRequests()), [open.id]);
  t.same(ids(await owner.api.listGrantRequests()), [open.id]);
  const approval = { grant_request_id: expired.id, decision: 'approved' };
  t.equal(await outcome(owner.api.decideGrantRequest(approval)), '404 grant_request.not_found');

  const again = await ana.api.createGrantRequest({ repo_url: 'acme/late' });
  t.same(ids(await owner.api.listGrantRequests()), [open.id, again.id]);
});
