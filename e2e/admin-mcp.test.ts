import { readdir } from 'node:fs/promises';
import {
  ADMIN_MCP,
  addSource,
  callTool,
  connectMcp,
  eventually,
  gitRepo,
  newKey,
  operatorOf,
  outcome,
  type Person,
  postMcp,
  sharedDeployment,
  startOrg,
  toolRequest,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const FILES = { 'retry.ts': 'export function retryRefund() {}\n' };

const READ_TOOLS =
  `list_users get_user list_left_behind list_groups list_spaces get_space list_sources get_source list_content get_content
  search_content list_audit_records get_usage get_adoption list_source_health list_grant_requests`.split(/\s+/);
const WRITE_TOOLS = `update_user_role create_group add_group_member remove_group_member create_space set_grant
  remove_grant add_source sync_source remove_source create_content update_content publish_content
  delete_content`.split(/\s+/);
/** Each makes several records. bulk.test.ts and grant-requests.test.ts call them with every kind of key. */
const COMPOUND_TOOLS = ['change_spaces', 'decide_grant_request'];

const homeOf = async ({ api }: Person) => (await api.listSpaces({ level: 'organisation' })).items[0]?.id ?? '';

/** An organisation with one of everything, and a good value for every argument of every tool. */
async function startFurnished() {
  const org = await startOrg(deployment, { ana: 'member' });
  const { owner, ana } = org;
  const space_id = await homeOf(owner);
  const { id: group_id } = await owner.api.createGroup({ name: 'Support' });
  await owner.api.addGroupMember({ group_id, user_id: ana.id });
  await owner.api.setGrant({ space_id, principal_id: group_id, role: 'writer' });
  const { id: source_id, url } = await addSource(owner, space_id, FILES);
  const { id } = await owner.api.createDocument({ space_id, title: 'Refunds', body: 'Five days', status: 'draft' });
  const { attribution_id } = await ana.api.retrieve({ query: 'refund' });
  const ids = { id, user_id: ana.id, principal_id: group_id, group_id, space_id, source_id, attribution_id };
  const values: Record<string, string> = { ...ids, url, name: 'New', title: 'New', body: 'Text', query: 'refund' };
  return { ...org, ids, values };
}

const [ours, theirs] = await Promise.all([startFurnished(), startFurnished()]);
const tools = await (await connectMcp(t, await newKey(ours.owner, 'read'), { path: ADMIN_MCP })).listTools();

function inputFor({ name, inputSchema }: (typeof tools)[number]): Record<string, string | undefined> {
  const values = { ...ours.values, role: name === 'set_grant' ? 'reader' : 'guest' } as Record<string, string>;
  const fields = [...(inputSchema.required ?? []), ...(name === 'update_content' ? ['title'] : [])];
  return Object.fromEntries(fields.map((field) => [field, values[field]]));
}

async function stateOf({ owner: { api }, ids: { space_id } }: typeof ours) {
  const lists = [api.listUsers(), api.listGroups(), api.listSpaces(), api.listSources()];
  const { items } = await api.listEvidenceRecords({ limit: 1000 });
  const changes = items.filter(({ type }) => type.includes('.')).length;
  return {
    changes,
    lists: await Promise.all([...lists, api.listGrants({ space_id }), api.listDocuments({ space_id })]),
  };
}

t.test('the table holds the tools of the contract, with their hints', async (t) => {
  const names = (readOnly: boolean) =>
    tools.filter((tool) => tool.annotations?.readOnlyHint === readOnly).map(({ name }) => name);
  t.same(names(true).sort(), READ_TOOLS.toSorted());
  t.same(names(false).sort(), [...WRITE_TOOLS, ...COMPOUND_TOOLS].sort());
  for (const { name, annotations } of tools.filter(({ name }) => /^(remove|delete|update)_/.test(name))) {
    t.equal(annotations?.destructiveHint, true, name);
  }
});

t.test('over the whole table, these change nothing', async (t) => {
  const [reader, writer] = [await newKey(ours.owner, 'read'), await newKey(ours.owner)];
  const before = await Promise.all([stateOf(ours), stateOf(theirs)]);
  for (const tool of tools.filter(({ name }) => !COMPOUND_TOOLS.includes(name))) {
    const { name, inputSchema } = tool;
    const input = inputFor(tool);
    t.equal(
      await reader.outcome(name, input),
      READ_TOOLS.includes(name) ? 'ok' : 'policy.denied',
      `${name}: a read key`,
    );

    for (const field of Object.keys(inputSchema.properties ?? {}).filter((field) => /(^|_)id$/.test(field))) {
      const withId = (id: unknown) => callTool(writer, name, { ...input, [field]: id }, ADMIN_MCP);
      const foreign = await withId(theirs.values[field]);
      t.match(foreign, { isError: true, text: /^[\w.]+\.not_found: / }, `${name}: another organisation's ${field}`);
      t.same(foreign, await withId(crypto.randomUUID()), 'as a missing one');
    }
    const [field = 'misspelt'] = Object.keys(input);
    const wrong = await callTool(writer, name, { ...input, [field]: { wrong: true } }, ADMIN_MCP);
    t.match(wrong, { isError: true, text: new RegExp(`^request\\.invalid: .*${field}`) }, `${name}: a wrong ${field}`);
  }
  t.same(await Promise.all([stateOf(ours), stateOf(theirs)]), before);
});

t.test('every write is on the record with the key and its creator, and mirrors its events', async (t) => {
  const key = await newKey(ours.owner);
  const [role, ...others] = WRITE_TOOLS.filter((name) => !/^(add_group|remove_source)/.test(name));
  for (const name of [...others, 'add_group_member', 'remove_source', role]) {
    const tool = tools.find((tool) => tool.name === name);
    if (!tool) throw new Error(`${name} is not listed`);
    const records = async () => (await ours.owner.api.listEvidenceRecords({ user_id: key.id })).items;
    const earlier = (await records()).length;
    const { cursor } = await ours.owner.api.listEvents({ cursor: 'latest' });
    const { mirror } = await key.call(tool.name, inputFor(tool));
    const written = (await records()).slice(earlier);
    t.match(written, [{ type: /\./, key_id: key.id, key_creator_id: ours.owner.id }], tool.name);
    const published = (await ours.owner.api.listEvents({ cursor })).items.filter(({ actor_id }) => actor_id === key.id);
    const brief = (events: { type: string; subject_id?: string }[]) => events.map((one) => [one.type, one.subject_id]);
    t.same([brief(mirror), brief(published)], [brief(written), brief(written)], `${tool.name}: mirror`);
  }
});

t.test('each call of a batch mirrors only its own events', async (t) => {
  const batch = ['One', 'Two'].map((name, id) => toolRequest('create_group', { name }, id));
  const response = await postMcp(await newKey(ours.owner), batch, { path: ADMIN_MCP });
  for (const { result } of (await response.json()) as { result: { content: [{ text: string }] } }[]) {
    const { id, mirror } = JSON.parse(result.content[0].text);
    t.match(mirror, { length: 1, 0: { type: 'group.created', subject_id: id } });
  }
});

for (const major of [1, 2] as const) {
  t.test(`an agent onboards a team, with the official client of major ${major}`, async (t) => {
    const { owner, ana, bo } = await startOrg(deployment, { ana: 'member', bo: 'member' });
    const { url } = await gitRepo(t, FILES);
    const client = await connectMcp(t, await newKey(owner), { path: ADMIN_MCP, major });
    const call = async (name: string, input: Record<string, unknown>) =>
      JSON.parse((await client.call(name, input)).text);

    const { items } = await call('list_users', { email: ana.email });
    const { id: group_id } = await call('create_group', { name: 'Payments' });
    await call('add_group_member', { group_id, user_id: items[0].id });
    const { id: space_id } = await call('create_space', { name: 'Payments' });
    const { id: source_id, mirror } = await call('add_source', { space_id, url });
    t.match(mirror, [{ type: 'source.created' }]);
    t.match(await call('set_grant', { space_id, principal_id: group_id, role: 'reader' }), {
      mirror: [{ type: 'grant.set' }],
    });
    await eventually(async () => (await call('get_source', { source_id })).status === 'ready');

    const paths = async ({ api }: Person) =>
      (await api.retrieve({ query: 'refund', repo_url: url })).passages.map(({ path }) => path);
    t.same([await paths(ana), await paths(bo), await paths(owner)], [['retry.ts'], [], []]);
    t.match(await call('get_space', { space_id }), { confirmed: true, grants: { length: 1, 0: { role: 'reader' } } });
    t.same((await call('list_users', { group_id })).items, items);
    t.same((await call('search_content', { query: 'refund' })).passages, [], 'the key does not read what it indexed');

    const stored = async () =>
      (await readdir(deployment.dataDir, { recursive: true })).some((path) => path.includes(source_id));
    t.ok(await stored());
    t.match(await call('remove_source', { source_id }), { mirror: [{ type: 'source.deleted' }] });
    t.same(await paths(ana), []);
    t.notOk(await stored(), 'the clone is gone');
    t.match(await client.call('get_source', { source_id }), { text: /^source\.not_found/ });
  });
}

t.test('a document from draft to deletion', async (t) => {
  const { owner, ana } = await startOrg(deployment, { ana: 'member' });
  const key = await newKey(owner);
  const found = async () => (await ana.api.retrieve({ query: 'refund' })).passages.map(({ text }) => text.trim());
  const { id, status } = await key.call('create_content', { title: 'Policy', body: `A refund needs ${key.token}` });
  t.same([status, await found()], ['draft', []]);
  await key.call('publish_content', { id });
  t.same(await found(), ['A refund needs [REDACTED:keystone_api_key]']);
  await key.call('update_content', { id, body: 'A refund takes five days.' });
  t.same(await found(), ['A refund takes five days.']);
  t.match(await key.call('search_content', { query: 'refund' }), { passages: [{ id, title: 'Policy' }] });

  await key.call('create_content', { title: 'Later', body: 'Text' });
  const { next_cursor: cursor } = await key.call('list_content', { limit: 1 });
  t.match(await key.call('list_content', { limit: 1, cursor }), { items: [{ id }], next_cursor: null });

  await key.call('delete_content', { id });
  t.same(await found(), []);
  t.equal(await outcome(owner.api.getDocument({ document_id: id })), '404 document.not_found');
});

t.test("a key carries none of its creator's access", async (t) => {
  const { owner } = await startOrg(deployment);
  const key = await newKey(owner);
  const home = await homeOf(owner);
  const { id: project } = await owner.api.createSpace({ name: 'Mergers' });
  const personal = (await owner.api.listSpaces({ level: 'personal' })).items[0]?.id ?? '';
  const places = [
    { space_id: home, classification: 'private' as const },
    { space_id: project },
    { space_id: personal },
  ];
  for (const place of places) {
    const { id } = await owner.api.createDocument({ ...place, title: 'Takeover', body: 'A refund for the takeover.' });
    const { id: source_id } = await addSource(owner, place.space_id, FILES, place);
    for (const tool of ['get_content', 'publish_content', 'delete_content'])
      t.equal(await key.outcome(tool, { id }), 'document.not_found');
    for (const tool of ['get_source', 'sync_source', 'remove_source'])
      t.equal(await key.outcome(tool, { source_id }), 'source.not_found');
  }
  await owner.api.retrieve({ query: 'takeover', scope: 'all' });
  await owner.api.retrieve({ query: 'severance' });
  for (const tool of ['list_content', 'list_sources']) t.same((await key.call(tool)).items, [], tool);
  t.same((await key.call('search_content', { query: 'refund' })).passages, []);
  const records = JSON.stringify(await key.call('list_audit_records'));
  t.match(records, 'context_attribution');
  t.notMatch(records, /takeover|severance|refund/i);
  t.equal(await key.outcome('get_space', { space_id: personal }), 'context.space.not_found');

  const { url, path } = await gitRepo(t, FILES);
  const { id } = await key.call('create_content', { title: 'Plan', body: 'Text' });
  const refused = [
    key.outcome('add_source', { space_id: project, url }),
    key.outcome('add_source', { space_id: home, url, classification: 'private' }),
    key.outcome('create_content', { title: 'Plan', body: 'Text', classification: 'private' }),
    key.outcome('update_content', { id, classification: 'public' }),
  ];
  t.same(await Promise.all(refused), Array(4).fill('policy.denied'));

  const operator = await operatorOf(deployment);
  const operators = await newKey(operator);
  const space_id = await homeOf(operator);
  for (const source of [{ url: path }, { url: `file://${path}` }, { url: path, kind: 'folder' }]) {
    t.equal(
      await operators.outcome('add_source', { space_id, ...source }),
      'policy.denied',
      "not even the operator's key adds a path",
    );
  }
  await operator.api.revokeMcpKey({ key_id: operators.id });
});
