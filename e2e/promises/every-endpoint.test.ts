// Promises 3 and 4, over every route of the table and every tool that an endpoint lists.
import { randomBytes, randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { pathParameters } from '@keystone/contracts';
import { ADMIN_MCP, CONTEXT_MCP, connectClient, newKey, sharedDeployment, startOrg } from '@keystone/testkit';
import t from 'tap';
import { INTERNAL_ROUTES, ROUTES, takesDevice, takesKey, toolsAt } from './endpoints.ts';
import { furnishOrganisation, furnishPerson, furnishSpace, homeOf } from './furnish.ts';
import { kindOf, requestTo, textFieldsOf } from './requests.ts';
import { comparable, viewOf } from './view.ts';

/** Each is authenticated by what it carries: a password, a link's token, a signature or the server's secret. */
const OPEN = [
  'acceptInvitation',
  'createResetLink',
  'forgotPassword',
  'login',
  'receiveConnectionPush',
  'receivePush',
  'resetPassword',
];
/** Path parameters that name no thing of an organisation. */
const NOT_IDS = ['domain', 'fingerprint', 'tool'];
/** An administrator audits every record of their organisation. audit.test.ts shows that its text stays withheld. */
const AUDIT = ['getReceipt', 'listEvidenceRecords', 'list_audit_records'];
/** It ignores the id and adds a claim, which the next answer lists. */
const UNREPEATABLE = ['keystone_work_claim:claim claim_id'];

const deployment = await sharedDeployment(t);
const { url } = deployment;
const [home, abroad] = await Promise.all([
  startOrg(deployment, { ana: 'member', bob: 'member', cy: 'member' }),
  startOrg(deployment, { dee: 'member' }),
]);
const { owner, ana, bob, cy } = home;
const [ours, theirs] = await Promise.all([
  furnishOrganisation(t, owner, cy),
  furnishOrganisation(t, abroad.owner, abroad.dee),
]);
const { address } = ours;

const inSpace = (person, space_id) => furnishSpace(person, space_id, 'refund');
const inProject = async (person) => inSpace(person, (await person.api.createSpace({ name: 'Project' })).id);
const [anasProject, bobsProject, bobsHome] = await Promise.all([
  inProject(ana),
  inProject(bob),
  inSpace(bob, await homeOf(bob, 'personal')),
]);
const anas = { ...ours.things, ...anasProject, ...(await furnishPerson(ana, cy, 'refund')) };
const { device_id, sign_in_id, grant_request_id, ...bobsSecrets } = await furnishPerson(bob, cy, 'refund');
const { connection_id, key_id, invitation_id, scim_token_id, webhook_id } = ours.things;
const administration = { connection_id, key_id, invitation_id, scim_token_id, webhook_id };

const deviceOf = async ({ api }) => ({ url, token: (await api.createDevice({ name: 'Laptop' })).token });
const key = await newKey(owner);
const contextTools = await toolsAt(CONTEXT_MCP, owner);
const adminTools = await toolsAt(ADMIN_MCP, key);
const keyEndpoints = [...adminTools, ...ROUTES.filter(takesKey)];
const agentTools = await toolsAt(`/api/mcp/${cy.id}/mcp`, owner);

/** Each endpoint with a credential of this person that opens it. */
async function endpointsOf(person) {
  const device = await deviceOf(person);
  const routes = ROUTES.map((endpoint) => [endpoint, takesDevice(endpoint) ? device : person]);
  return [...routes, ...[...contextTools, ...agentTools].map((endpoint) => [endpoint, person])];
}

// A key for each, since one is good for 120 calls a minute.
const keyed = await Promise.all(keyEndpoints.map(async (endpoint) => [endpoint, await newKey(owner)]));
const ownersEndpoints = [...(await endpointsOf(owner)), ...keyed];

/** Claims to be `victim` in every way short of their credential. */
function posingAs(victim, { name, schema }) {
  const caller = { kind: 'person', id: victim.id, organisation_id: victim.organisation_id, role: 'owner' };
  const ids = ['user_id', 'actor_id', 'owner_id', 'author_id', 'created_by', 'requesterId', 'requester_id'];
  const claims = { ...Object.fromEntries(ids.map((name) => [name, victim.id])), ...caller, caller, operator: true };
  // What one service would tell another, right in all but its signature.
  const statement = { caller: { ...caller, credential: 'session' }, route: name, expires: Date.now() + 600_000 };
  const unsigned = [Buffer.from(JSON.stringify(statement)), randomBytes(32)].map((part) => part.toString('base64url'));
  return {
    fields: Object.fromEntries(
      Object.entries(claims).filter(([name]) => name === 'requesterId' || !schema.properties?.[name]),
    ),
    headers: {
      'x-user-id': victim.id,
      'x-forwarded-user': victim.email,
      'x-keystone-user': victim.id,
      'x-keystone-organisation': victim.organisation_id,
      'x-keystone-caller': JSON.stringify(caller),
      'x-keystone-statement': unsigned.join('.'),
    },
  };
}

/** Puts a hidden id and a random one in each field that takes an id, and lists the fields where that shows. */
async function tell(endpoints, own, hidden, victim) {
  const telling = [];
  let tried = 0;
  for (const [endpoint, bearer] of endpoints) {
    for (const place of textFieldsOf(endpoint.schema)) {
      const kind = kindOf(place.at(-1));
      const field = `${endpoint.name} ${place.join('.')}`;
      if (!hidden[kind] || UNREPEATABLE.includes(field)) continue;
      // Both requests claim to be the victim. Tools, and a few routes, refuse fields that they do not know.
      const { fields, headers } = posingAs(victim, endpoint);
      const ask = async (id) => {
        const input = requestTo(endpoint, { things: own, address }, place, id);
        const posing = endpoint.route && (await endpoint.send(bearer, { ...input, ...fields }, headers));
        const refused = !posing || /Unrecognized keys/.test(JSON.stringify(posing));
        return comparable(refused ? await endpoint.send(bearer, input, headers) : posing, ['tokens_used', 'version']);
      };
      const [first, real] = [await ask(randomUUID()), await ask(hidden[kind])];
      // An endpoint that ignores the field acts on the caller's own thing, and only the first time.
      const random = first.status === 200 && !isDeepStrictEqual(real, first) ? await ask(randomUUID()) : first;
      tried++;
      if (random.status >= 500 || random.status === 429 || /request\.invalid/.test(JSON.stringify(random)))
        telling.push({ field, untested: random });
      else if (!isDeepStrictEqual(real, random)) telling.push({ field, real, random });
    }
  }
  return { telling, tried };
}

async function provesNothing(t, endpoints, own, hidden, victim) {
  const seen = async () => comparable(await viewOf(victim, { things: hidden, address }));
  const before = await seen();
  t.match(before.getDocument, { status: 200 }, 'the victim can see what is hidden');
  const { telling, tried } = await tell(endpoints, own, hidden, victim);
  t.same(telling, [], `${tried} fields answer a hidden id as they do a random one`);
  t.ok(tried > 0);
  return { before, after: await seen() };
}

t.test('every id that an endpoint takes has a fixture', async (t) => {
  const endpoints = [...ROUTES, ...contextTools, ...adminTools, ...agentTools];
  const kinds = endpoints.flatMap(({ schema }) => textFieldsOf(schema).flatMap((place) => kindOf(place.at(-1)) ?? []));
  const parameters = ROUTES.flatMap(({ route }) => pathParameters(route)).filter((name) => !NOT_IDS.includes(name));
  const wanted = new Set([...kinds, ...parameters.map((name) => kindOf(name) ?? name)]);
  t.same(
    [...wanted].filter((kind) => !theirs.things[kind]),
    [],
    'add any that are missing to furnish.ts',
  );
});

t.test('with no credential, every endpoint but the open routes is 401, whoever the request claims to be', async (t) => {
  const opened = [];
  for (const endpoint of [...ROUTES, ...contextTools, ...adminTools, ...agentTools]) {
    const { fields, headers } = posingAs(owner, endpoint);
    const { status } = await endpoint.send({ url, token: '' }, { ...fields, ...requestTo(endpoint, ours) }, headers);
    if (status !== 401 && !OPEN.includes(endpoint.name)) opened.push(`${endpoint.name} ${status}`);
  }
  t.same(opened, []);
  const open = ROUTES.filter(({ route }) => route.access === 'open');
  t.same(open.map(({ name }) => name).sort(), OPEN);
});

t.test('no credential reaches an internal route, and each kind opens only its own endpoints', async (t) => {
  const [device, client] = [await deviceOf(owner), await connectClient(owner)];
  const forClients = /^\/api\/v1\/(context\/|policy\/check$|users\/:user_id\/agent\/(check|ask)$)/;
  const wrong = [];
  const expect = async (endpoint, who, bearer, expected) => {
    const { status } = await endpoint.send(bearer, requestTo(endpoint, ours), posingAs(owner, endpoint).headers);
    if (status !== expected) wrong.push(`${endpoint.name} gave ${who} ${status}`);
  };
  for (const endpoint of INTERNAL_ROUTES)
    await expect({ ...endpoint, schema: { type: 'object' } }, 'an owner', owner, 404);
  for (const endpoint of [...ROUTES.filter((endpoint) => !OPEN.includes(endpoint.name)), ...contextTools]) {
    if (!takesKey(endpoint)) await expect(endpoint, 'a key', key, 401);
    await expect(endpoint, 'the wrong bearer', takesDevice(endpoint) ? owner : device, 401);
    if (endpoint.route && !forClients.test(endpoint.route.path)) await expect(endpoint, 'a client', client, 403);
  }
  for (const endpoint of adminTools) await expect(endpoint, 'an owner', owner, 401);
  t.same(wrong, []);
});

t.test('claiming to be the owner shows a member nothing more', async (t) => {
  for (const [endpoint, bearer] of await endpointsOf(ana)) {
    if (endpoint.route && endpoint.route.method !== 'GET') continue;
    if (!endpoint.route && !/_context_(?!attribute)|check/i.test(endpoint.name)) continue;
    const { fields, headers } = posingAs(owner, endpoint);
    const input = requestTo(endpoint, { things: anas, address });
    // A tool names the arguments that it ignores, so the honest request has them too, with Ana's own values.
    const [honest, posing] = [
      await endpoint.send(bearer, { ...input, ...(!endpoint.route && posingAs(ana, endpoint).fields) }),
      await endpoint.send(bearer, { ...input, ...fields }, headers),
    ];
    const varies = ['tokens_used', 'checkpoint', 'proof', 'size', 'to'];
    t.same(comparable(posing, varies), comparable(honest, varies), endpoint.name);
  }
});

t.test("another organisation's ids are as good as random ones to an owner, a device and a key", async (t) => {
  const { before, after } = await provesNothing(t, ownersEndpoints, ours.things, theirs.things, abroad.owner);
  t.same(after, before, 'and nothing of theirs changed');
});

/** The caller's own successful calls show in what the whole organisation shares. */
const ownThings = ({ listEvents, listSpaces, listUsers, ...view }) => view;

t.test("a hidden project, a colleague's own things and the administration are missing to a member", async (t) => {
  const hidden = { ...bobsProject, ...bobsSecrets, device_id, sign_in_id, grant_request_id, ...administration };
  const { before, after } = await provesNothing(t, await endpointsOf(ana), anas, hidden, bob);
  t.same(ownThings(after), ownThings(before), 'and nothing of theirs changed');
});

t.test("a person's own space and items are missing to the owner and to a key", async (t) => {
  const endpoints = ownersEndpoints.filter(([{ name }]) => !AUDIT.includes(name));
  const { before, after } = await provesNothing(t, endpoints, ours.things, { ...bobsHome, ...bobsSecrets }, bob);
  t.same(ownThings(after), ownThings(before), 'and nothing of theirs changed');
});
