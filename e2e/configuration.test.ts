import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  gitRepo,
  mockCodeHost,
  pathsFound,
  runCli,
  settled,
  sharedDeployment,
  startOrg,
  tempFolder,
  writeFiles,
} from '@keystone/testkit';
import t from 'tap';
import { parse } from 'yaml';
import { Configuration } from '../services/cli/src/configuration/schema.ts';

const deployment = await sharedDeployment(t);
const FILES = { 'refunds.md': 'A refund is retried.\n', 'drafts/next.md': 'A refund may change.\n' };

async function start(t) {
  const org = await startOrg(deployment, { adam: 'admin', ana: 'member', ben: 'member' });
  const folder = await tempFolder(t);
  async function apply(text, flags = [], { as = org.owner, env = {} } = {}) {
    await writeFiles(folder, { 'keystone.yaml': text });
    return runCli(['apply', join(folder, 'keystone.yaml'), ...flags], { as, env });
  }
  const records = async () => (await org.owner.api.listEvidenceRecords({ limit: 1000 })).items.map(({ type }) => type);
  const spaces = async () => (await org.owner.api.listSpaces({ level: 'project' })).items;
  const grants = async (space_id) =>
    (await org.owner.api.listGrants({ space_id })).items.map((one) => `${one.principal_id} ${one.role}`).sort();
  return { ...org, apply, records, spaces, grants };
}

t.test('the example in the docs is a valid file', async (t) => {
  const [, example] = /```yaml\n(.*?)```/s.exec(await readFile('docs/configuration.md', 'utf8'));
  t.same(Configuration.safeParse(parse(example)).error, undefined);
});

t.test('a file is planned, applied once, exported and pruned', async (t) => {
  const { owner, adam, ana, ben, apply, spaces, grants } = await start(t);
  const [repo, host] = await Promise.all([gitRepo(t, FILES), mockCodeHost(t, 'github')]);
  for (const name of ['pay-api', 'web']) await host.add(`acme/${name}`, FILES);
  const planted = await ben.api.createSpace({ name: 'Handbook' });
  await owner.api.confirmSpace({ space_id: planted.id });
  const env = { HOST_TOKEN: host.token };
  const text = `
groups:
  - name: platform
    members: [${ana.email.toUpperCase()}, ${adam.email}]
policies:
  dlp: { actions: { email: redact } }
  collaboration: { groups: { Platform: { presence: false } } }
  context_agents: { public_access_allowed: false }
spaces:
  - name: Handbook
    grants: { organisation: reader, groups: { platform: admin } }
    sources:
      - { url: "${repo.url}", exclude: [drafts/], encoding: latin1 }
connections:
  - kind: github
    url: ${host.url}/
    namespace: ACME
    token: { env: HOST_TOKEN }
    repositories:
      - { name: "acme/pay-*", grants: { people: { ${ben.email}: reader } } }
`;
  const planned = await apply(text, ['--dry-run']);
  t.match(
    planned.stdout,
    /^\+ group "platform"$.*token: from the variable HOST_TOKEN.*Plan: 9 to create, 2 to update/ms,
  );
  t.match(await apply(text), { code: 2, stderr: /line 18: token: the variable HOST_TOKEN is not set/ });
  t.same([(await spaces()).length, (await owner.api.listGroups()).items], [1, []], 'neither run changed anything');

  t.match(await apply(text, [], { env }), { code: 0, stdout: /Applied: 10 created, 2 updated, 0 deleted/ });
  const made = await spaces();
  const handbook = made.find(({ id, name }) => name === 'Handbook' && id !== planted.id);
  const [source] = (await owner.api.listSpaceSources({ space_id: handbook.id })).items;
  await settled(owner, source.id);
  t.same(await pathsFound(ben, handbook.id, 'refund'), ['refunds.md']);
  t.same(await grants(made.find(({ name }) => name === 'acme/pay-api').id), [`${ben.id} reader`]);
  t.same(await grants(made.find(({ name }) => name === 'acme/web').id), []);
  t.equal((await ana.api.getCapabilities()).presence, false);

  const nothing = { changes: [], kept: [], not_compared: [], warnings: [], notes: [] };
  t.same((await apply(text, ['--json', '--prune', '--prune-spaces'])).json(), nothing, 'a second run changes nothing');
  const exported = await runCli(['export'], { as: owner });
  t.notMatch(exported.stdout, host.token);
  t.match(parse(exported.stdout), {
    groups: [{ name: 'platform', members: { length: 2 } }],
    spaces: { length: 2 },
    connections: [{ token: { env: String }, repositories: { length: 1, 0: { name: 'acme/pay-api' } } }],
  });
  const entry = (id) => parse(exported.stdout).spaces.find((space) => space.id === id);
  t.match(entry(undefined), { grants: { organisation: 'reader' }, sources: [{ exclude: ['drafts/'] }] });
  t.ok(entry(planted.id), "a member's space is known by its id");
  const again = await apply(exported.stdout, ['--json', '--prune', '--prune-spaces'], { as: adam });
  t.same(again.json(), nothing, 'nor does the exported file, for another administrator');

  const less = text
    .replace(`${ana.email.toUpperCase()}, `, '')
    .replace('organisation: reader, ', '')
    .replace('exclude: [drafts/], ', '');
  t.match((await apply(less, ['--json'])).json(), {
    changes: { length: 1, 0: { action: 'update', details: ['exclude: ["drafts/"] → []'] } },
    kept: { length: 2 },
  });
  t.match(await apply(less, ['--prune']), { code: 0, stdout: /0 created, 0 updated, 2 deleted/ });
  t.same(
    (await ben.api.listSpaces({ search: 'Handbook' })).items.map(({ id }) => id),
    [planted.id],
  );
  t.match(await apply(exported.stdout), { stdout: /2 created, 1 updated/ }, 'the earlier file undoes that');

  t.match(await apply('spaces: []', ['--prune']), { stdout: /kept without --prune-spaces: space "Handbook"/ });
  t.match(await apply('spaces: []', ['--prune-spaces']), { stdout: /Only a backup.*1 deleted/s });
  t.same((await spaces()).map(({ name }) => name).sort(), ['Handbook', 'acme/pay-api', 'acme/web']);

  const empty = () => apply('spaces: []\nconnections: []', ['--prune', '--prune-spaces']);
  t.match(await empty(), { stdout: /Its spaces stay.*without another run: space "acme\/web".* 1 deleted/s });
  t.equal((await spaces()).length, 3, 'no space goes that the first plan did not show');
  t.match(await empty(), { stdout: /^- space "acme\/web".* 2 deleted/ms });
});

t.test("--prune spares a group that the file uses, and an identity provider's members", async (t) => {
  const { owner, ana, ben, apply } = await start(t);
  const { id: group_id } = await owner.api.createGroup({ name: 'platform' });
  t.match(await apply('groups: []\norganisation_space: { grants: { groups: { platform: writer } } }', ['--prune']), {
    code: 2,
    stderr: /line 2: platform: --prune would delete the group "platform"/,
  });
  t.match((await owner.api.listGroups()).items, [{ id: group_id }]);

  const { token } = await owner.api.createScimToken({ name: 'provider' });
  const made = await fetch(`${deployment.url}/scim/v2/Groups`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/scim+json' },
    body: JSON.stringify({
      schemas: ['urn:ietf:params:scim:schemas:core:2.0:Group'],
      displayName: 'payments',
      members: [{ value: ana.id }],
    }),
  });
  const text = `groups: [{ name: platform }, { name: payments, members: [${ben.email}] }]`;
  t.match(await apply(text, ['--prune']), { code: 0, stdout: /1 created, 0 updated, 0 deleted/ });
  t.equal((await owner.api.listGroupMembers({ group_id: (await made.json()).id })).items.length, 2);
});

t.test('a file with faults changes nothing, and each is named by its line', async (t) => {
  const { ana, apply, records, spaces } = await start(t);
  // The first listing makes the home spaces.
  await spaces();
  const before = await records();
  const secret = crypto.randomUUID();
  const faults = async (text) =>
    (await apply(text)).stderr
      .split('\n')
      .slice(1, -1)
      .map((line) => line.trim());

  t.same(await faults(`spaces:\n  - name: 2026\n    grant: {}\n    sources:\n      - token: ${secret}\n`), [
    'line 5: url: it is missing',
    'line 5: token: a secret does not go in this file, so write { env: NAME } or { file: PATH }',
    'line 2: name: expected string, received number. Put it in quotes',
    'line 3: grant: there is no such field',
  ]);
  const unknown = `groups:\n  - name: a\n    members: [nobody@example.com]\n  - name: A
spaces:\n  - name: S\n    grants: { groups: { b: reader } }\n    sources: [{ url: "https://me:${secret}@example.com/a" }]`;
  t.same(await faults(unknown), [
    'line 4: groups: a is listed twice',
    'line 3: members: there is no person "nobody@example.com". Give the email of an account',
    'line 8: url: a credential does not go in the address. Give username and token',
    'line 7: b: there is no group "b". List it under groups',
  ]);
  t.match(await faults('groups:\r\t- name: a\r'), [/^line 2: it is indented with a tab/]);
  t.same(await records(), before);
  t.match(await apply('groups: []', [], { as: ana }), { code: 1, stderr: /policy.denied/ });
});

t.test('a run that stops says so, and the next goes on', async (t) => {
  const { adam, apply, spaces } = await start(t);
  const repo = await gitRepo(t, FILES);
  const text = (kind) => `spaces:\n  - name: "Équipe\\u202e"\n    sources: [{ kind: ${kind}, url: "${repo.url}" }]\n`;
  t.match(await apply(text('folder')), { code: 2, stderr: /Could not create the source .* 1 change had been made/ });
  const saved = Buffer.from(`\ufeff${text('git').replaceAll('\n', '\r\n')}`, 'utf16le');
  t.match(await apply(saved), { code: 0, stdout: /Applied: 1 created/ });
  t.equal((await spaces()).length, 1);

  t.match(await apply(text('git'), [], { as: adam }), { code: 1, stdout: /Not compared: the sources of space/ });
  const { stdout, stderr } = await runCli(['export'], { as: adam });
  t.match(stderr, /^Left out: the sources of space/);
  t.match(parse(stdout).spaces, [{ name: 'Équipe\u202e', sources: undefined }]);
});
