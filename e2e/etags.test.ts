import { randomUUID } from 'node:crypto';
import { changeLatest } from '@keystone/client';
import { EDITABLE, editableOf, routeNames, routes } from '@keystone/contracts';
import {
  addAuthenticator,
  operatorOf,
  outcome,
  sharedDeployment,
  startIdentityProvider,
  startOrg,
} from '@keystone/testkit';
import t from 'tap';
import { ROUTES } from './promises/endpoints.ts';
import { furnishOrganisation } from './promises/furnish.ts';
import { requestTo } from './promises/requests.ts';
import { viewOf } from './promises/view.ts';

/** These hold no value that one person could overwrite for another: each is set or not, or is a heartbeat. */
const NOT_EDITS = ['acceptShare', 'acceptSpace', 'addGroupMember', 'announcePresence', 'confirmSpace'];
const RACERS = 4;

const deployment = await sharedDeployment(t);
const [{ id: organisation_id, owner, ana, bob }, abroad, operator] = await Promise.all([
  startOrg(deployment, { ana: 'member', bob: 'member' }),
  startOrg(deployment),
  operatorOf(deployment),
]);
const { api } = owner;
const filling = await furnishOrganisation(t, owner, ana);
const { things } = filling;
const { settings: provider } = await startIdentityProvider(t, deployment.url);
const domain = `${randomUUID()}.example`;
await api.setSso(provider);
await api.setGrant({ space_id: things.space_id, principal_id: ana.id, role: 'reader' });
await api.setCodeHostLink({ connection_id: things.connection_id, user_id: ana.id, host_user_id: '1' });
await operator.api.setSsoDomain({ domain, organisation_id });
await addAuthenticator(abroad.owner);

const named = (now, n) => ({ name: `${now.name.slice(0, 50)} ${n}` });
/** For each editable thing, an edit that differs from how it is `now`. */
const EDITS = {
  agentFile: ({ path }, n) => ({ path, content: `Rule ${n}` }),
  agentPolicy: (now) => ({ public_access_allowed: !now.public_access_allowed }),
  claim: (_, n) => ({ task: `Task ${n}` }),
  clientPolicy: (_, n) => ({ allowed: [`https://${n}.example`] }),
  codeHostLink: (_, n) => ({ host_user_id: String(100 + n) }),
  collaborationPolicy: (now) => ({ features: { presence: !now.features.presence } }),
  conclusion: (_, n) => ({ label: `Label ${n}` }),
  connection: (_, n) => ({ exclude: [`old-${n}`] }),
  contextAgent: (now) => ({ public_access: !now.public_access }),
  device: named,
  dlpRules: (_, n) => ({ patterns: [{ kind: 'ticket', pattern: `TICKET-${n}-\\d{8}` }] }),
  document: (_, n) => ({ body: `Text ${n}` }),
  evidenceSettings: (_, n) => ({ query_retention_days: 100 + n }),
  grant: (now) => ({ role: now.role === 'reader' ? 'writer' : 'reader' }),
  group: named,
  handoff: (_, n) => ({ summary: `Summary ${n}` }),
  item: (_, n) => ({ raw_excerpt: `Excerpt ${n}` }),
  lens: named,
  memory: (_, n) => ({ text: `Fact ${n}` }),
  organisation: named,
  pairSession: (now) => ({ status: now.status === 'open' ? 'ended' : 'open' }),
  presenceSetting: (now) => ({ visible: !now.visible }),
  secondFactorPolicy: (now) => ({ required: !now.required }),
  serviceAccount: named,
  share: (_, n) => ({ files: [{ path: 'notes.md', content: `Note ${n}` }] }),
  source: (_, n) => ({ exclude: [`old-${n}/`] }),
  space: named,
  sso: (_, n) => ({ scopes: [`scope${n}`] }),
  ssoDomain: (now) => ({ organisation_id: now.organisation_id === abroad.id ? organisation_id : abroad.id }),
  user: named,
  webhook: (now) => ({ enabled: !now.enabled }),
};

const endpoint = (name) => ROUTES.find((route) => route.name === name);
const personFor = (kind) => ({ ssoDomain: operator, secondFactorPolicy: abroad.owner })[kind] ?? owner;
const requestFor = (name) => ({ ...requestTo(endpoint(name), filling), ...(/SsoDomain/.test(name) && { domain }) });

async function withEtag(person, name, input, ifMatch) {
  let etag = '';
  const body = await person.api[name](input, { ifMatch, onEtag: (given) => (etag = given) });
  return { body, etag };
}
const read = (kind) => withEtag(personFor(kind), EDITABLE[kind].read, requestFor(EDITABLE[kind].read));

let edits = 0;
function edit(kind, { body }, ifMatch) {
  const [name] = EDITABLE[kind].writes;
  const version = body.version && { version: body.version };
  return withEtag(personFor(kind), name, { ...requestFor(name), ...version, ...EDITS[kind](body, ++edits) }, ifMatch);
}

t.test(
  'every route that edits or deletes an editable thing is declared, and the OpenAPI document says so',
  async (t) => {
    const served = routeNames.filter((name) => routes[name].access !== 'internal');
    const edits = served.filter((name) => ['PUT', 'PATCH'].includes(routes[name].method));
    t.same(edits.filter((name) => !editableOf(name)).sort(), NOT_EDITS, 'add any other to EDITABLE');
    const paths = Object.values(EDITABLE).map(({ read }) => routes[read].path);
    const deletions = served.filter((name) => routes[name].method === 'DELETE' && paths.includes(routes[name].path));
    t.same(
      deletions.filter((name) => !editableOf(name)),
      [],
    );
    t.same(Object.keys(EDITS), Object.keys(EDITABLE));

    const document = await (await owner.fetch('GET', '/api/v1/openapi.json')).json();
    const { get, patch } = document.paths['/api/v1/documents/{document_id}'];
    t.ok(get.responses[200].headers.ETag);
    t.match(patch.parameters.at(-1), { name: 'If-Match', in: 'header', required: false });
  },
);

for (const kind of Object.keys(EDITABLE)) {
  t.test(`${kind}: a stale write changes nothing, and of writes that race one wins`, async (t) => {
    const first = await read(kind);
    t.match(first.etag, /^"[^"]+"$/);
    const second = await edit(kind, first, first.etag);
    t.not(second.etag, first.etag);
    t.notMatch(JSON.stringify(second.body), '"revision"');
    t.equal((await read(kind)).etag, second.etag, 'a write answers with the new ETag');

    for (const name of EDITABLE[kind].writes) {
      const given = { setSso: provider, uploadShareFile: { content: Buffer.from('Late.') } }[name];
      const edited = name === EDITABLE[kind].writes[0] ? edit(kind, second, first.etag) : undefined;
      const person = name === 'deleteOrganisation' ? operator : personFor(kind);
      const device = name === 'bindDevice' && (await api.createDevice({ name: 'Desktop' }));
      const input = { ...requestFor(name), ...given, ...(device && { device_id: device.id, token: device.token }) };
      t.equal(
        await outcome(edited ?? withEtag(person, name, input, first.etag)),
        '412 request.precondition_failed',
        name,
      );
    }
    const third = await read(kind);
    t.equal(third.etag, second.etag, 'none of them changed it');

    const raced = await Promise.all(Array.from({ length: RACERS }, () => outcome(edit(kind, third, third.etag))));
    t.same(raced.sort(), [...Array(RACERS - 1).fill('412 request.precondition_failed'), 'ok']);
    t.not((await edit(kind, await read(kind))).etag, third.etag, 'a write with no If-Match works as before');
    // The context agent's own test needs public access to be allowed.
    if (kind === 'agentPolicy') await api.setAgentPolicy({ public_access_allowed: true });
  });
}

t.test('an ETag follows the editable fields alone, and is no hash of them', async (t) => {
  const kinds = ['source', 'group', 'serviceAccount', 'claim', 'handoff', 'contextAgent', 'document', 'user'];
  const etags = () => Promise.all(kinds.map(async (kind) => (await read(kind)).etag));
  const before = await etags();
  const { source_id, group_id, service_account_id, claim_id, handoff_id, document_id, space_id } = things;
  await api.syncSource({ source_id });
  await api.addGroupMember({ group_id, user_id: ana.id });
  await api.rotateServiceAccountSecret({ service_account_id });
  await api.renewClaim({ claim_id, lease_seconds: 600 });
  await ana.api.acceptHandoff({ handoff_id });
  await api.createItem({ claim: { decision: 'Another', reason: '', confidence: 1 } });
  await api.createDocument({ space_id, title: 'Another', body: 'Text' });
  const { body } = await api.getDocument({ document_id });
  await api.updateDocument({ document_id, body });
  t.same(await etags(), before);

  await api.updateDocument({ document_id, body: 'Something else' });
  await api.updateDocument({ document_id, body });
  t.notOk(before.includes((await read('document')).etag), 'the same text again has another ETag');

  const fresh = (await startOrg(deployment)).owner;
  const defaults = () => Promise.all(['getDlpRules', 'getMyAgent'].map((name) => withEtag(fresh, name, {})));
  const unset = await defaults();
  await fresh.api.createItem({ claim: { decision: 'The first', reason: '', confidence: 1 } });
  t.same(await defaults(), unset, 'nor does the first use of a default change it');
});

t.test('If-Match is read as HTTP defines it, and a refused write leaves no event', async (t) => {
  const path = `/api/v1/spaces/${things.space_id}`;
  const rename = async (ifMatch) =>
    (await owner.fetch('PATCH', path, { name: randomUUID() }, { 'if-match': ifMatch })).status;
  const current = async () => (await owner.fetch('GET', path)).headers.get('etag');
  t.equal(await rename(`"other", ${await current()}`), 200);
  t.equal(await rename('*'), 200);
  const renames = async () =>
    (await api.listEvents({ limit: 1000 })).items.filter(({ type }) => type === 'space.updated');
  const before = await renames();
  t.ok(before.length > 0);
  for (const wrong of [`W/${await current()}`, (await current()).slice(1, -1), '""']) t.equal(await rename(wrong), 412);
  t.same(await renames(), before);

  const grant = { space_id: things.space_id, principal_id: bob.id, role: 'reader' };
  t.equal(await outcome(api.setGrant(grant, { ifMatch: '*' })), '412 request.precondition_failed');
  const { etag } = await withEtag(owner, 'setGrant', grant);
  await api.removeGrant(grant, { ifMatch: etag });
  t.equal(await outcome(api.setGrant(grant, { ifMatch: etag })), '412 request.precondition_failed', 'it stays revoked');
});

t.test('a change to part of a whole starts again after another, and keeps both', async (t) => {
  const add = (rules, kind) => ({ patterns: [...rules.patterns, { kind, pattern: `${kind}-\\d{9}` }] });
  await api.resetDlpRules();
  const { patterns } = await changeLatest(
    (options) => api.getDlpRules({}, options),
    async (rules, options) => {
      if (rules.patterns.length === 0) await api.updateDlpRules(add(rules, 'theirs'));
      return api.updateDlpRules(add(rules, 'mine'), options);
    },
  );
  t.match(patterns, [{ kind: 'theirs' }, { kind: 'mine' }]);
});

t.test('If-Match tells nothing to someone who may not make the write', async (t) => {
  for (const person of [bob, abroad.owner]) {
    for (const name of Object.values(EDITABLE).flatMap(({ writes }) => writes)) {
      const input = requestFor(name);
      if (!Object.values(input).some((value) => Object.values(things).includes(value))) continue;
      const { send } = endpoint(name);
      const [plain, stale] = [await send(person, input), await send(person, input, { 'if-match': '"stale"' })];
      t.ok([403, 404].includes(plain.status), `${name} is refused`);
      t.same(stale, plain, name);
    }
  }
});

t.test('no answer holds a revision', async (t) => {
  const view = await viewOf(owner, filling);
  t.same(
    Object.keys(view).filter((name) => /"revision":"[\da-f]{8}-/.test(JSON.stringify(view[name]))),
    [],
  );
});
