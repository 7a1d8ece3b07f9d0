import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createClient } from '@keystone/client';
import {
  callTool,
  freePort,
  outcome,
  runCli,
  sharedDeployment,
  signIn,
  startCli,
  startOrg,
  tempFolder,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const { url } = deployment;
const { owner, ana } = await startOrg(deployment, { ana: 'member' });
const keystone = (...args: string[]) => runCli(args, { as: owner });

t.test('signing in and out', async (t) => {
  const env = { KEYSTONE_CONFIG_DIR: join(t.testdir(), 'config') };
  const login = ['login', `${url}/`, '--email', ` ${ana.email.toUpperCase()}`, '--password-stdin'];
  t.match(await runCli(login, { env, stdin: 'not the password' }), { code: 3, stderr: /auth\.login\.failed/ });
  t.match(await runCli(login, { env, stdin: `\uFEFF${ana.password}\r\n` }), { code: 0 }, 'a password saved on Windows');
  const file = join(env.KEYSTONE_CONFIG_DIR, 'credentials.json');
  t.equal((await stat(file)).mode & 0o777, 0o600);

  const token = (await runCli(['token'], { env })).stdout.trim();
  t.equal((await createClient({ url, token }).getMe()).id, ana.id);
  const elsewhere = await runCli(['token'], { env: { ...env, KEYSTONE_URL: url.replace('127.0.0.1', 'localhost') } });
  t.match(elsewhere, { code: 3, stdout: /^$/ }, 'the credential is for that server alone');

  t.equal((await runCli(['logout'], { env })).code, 0);
  t.equal(await outcome(createClient({ url, token }).getMe()), '401 auth.required');
  t.notMatch(await readFile(file, 'utf8'), token);
});

t.test('things are named, not numbered', async (t) => {
  const account = { email: `ben.${owner.id}@example.com`, password: crypto.randomUUID() };
  await Promise.all([
    runCli(['user', 'add', account.email, '--password-stdin'], { as: owner, stdin: account.password }),
    keystone('space', 'create', 'Café'),
    keystone('group', 'create', 'support'),
  ]);
  await Promise.all([
    keystone('group', 'add-member', 'Support', account.email.toUpperCase()),
    keystone('grant', 'add', 'cafe\u0301', 'support', 'writer'),
  ]);
  const { items } = await (await signIn(url, account)).api.listSpaces({ level: 'project' });
  t.match(items, [{ name: 'Café', role: 'writer' }]);

  const twin = await owner.api.createSpace({ name: 'Café' });
  const [ambiguous, missing] = await Promise.all([
    keystone('space', 'remove', 'Café'),
    keystone('space', 'show', 'nowhere', '--json'),
  ]);
  t.match(ambiguous, { code: 2, stderr: new RegExp(`More than one space[^]*${twin.id}`) });
  t.match({ code: missing.code, problem: missing.json() }, { code: 1, problem: { code: 'context.space.not_found' } });
});

t.test('lists are paged, and names in them are only text', async (t) => {
  const names = ['a\x1b]0;title\x07', 'b\nforged row', 'c'];
  const org = await startOrg(deployment);
  for (const name of names) await org.owner.api.createGroup({ name });
  const list = (...flags: string[]) => runCli(['group', 'list', ...flags], { as: org.owner });
  const [shown, two] = await Promise.all([list(), list('--limit', '2', '--json')]);
  t.equal(shown.stdout.trimEnd().split('\n').length, 4);
  t.match(shown.stdout, 'a\\u001b]0;title\\u0007');
  t.match(two.json(), { items: [{ name: names[0] }, { name: names[1] }], next_cursor: String });
});

t.test('each kind of failure has its exit code, and is JSON if asked', async (t) => {
  const down = { url: `http://127.0.0.1:${await freePort()}`, token: owner.token };
  const results = await Promise.all([
    runCli(['group', 'create', 'mine', '--json'], { as: ana }),
    keystone('user', 'add', '--json'),
    runCli(['whoami', '--json'], { env: { KEYSTONE_URL: url } }),
    runCli(['whoami', '--json'], { as: down }),
  ]);
  t.same(
    results.map((result) => `${result.code} ${result.json().code}`),
    ['1 policy.denied', '2 cli.usage', '3 auth.required', '4 server.unreachable'],
  );
});

t.test('--json holds for text and for streams', async (t) => {
  const { owner, ben } = await startOrg(deployment, { ben: 'member' });
  t.match((await runCli(['audit', 'checkpoint', '--json'], { as: owner })).json().text, /\n\n— /);

  const { cursor } = await ben.api.listEvents({ cursor: 'latest' });
  await owner.api.createGroup({ name: 'Followed' });
  const follower = startCli(['event', 'follow', '--cursor', cursor, '--types', 'group', '--json'], { as: ben });
  t.teardown(() => follower.kill());
  const [line] = await once(createInterface(follower.stdout), 'line');
  t.match(JSON.parse(line), { type: 'group.created', name: 'Followed' });
  const ended = once(follower, 'exit');
  await owner.api.updateUser({ user_id: ben.id, disabled: true });
  t.equal((await ended)[0], 3, 'a stream that ends with the sign-in says so');
});

t.test("connect --write edits the client's own file", async (t) => {
  const HOME = await tempFolder(t, { '.gemini/settings.json': '{\n  // Mine.\n  "theme": "Dark"\n}\n' });
  const write = (client: string) => runCli(['connect', client, '--write'], { as: owner, env: { HOME } });
  const [gemini, vscode, codex] = await Promise.all(['gemini', 'vscode', 'codex'].map(write));
  t.match([gemini, vscode, codex], [{ code: 0 }, { code: 2, stderr: '--write FILE' }, { code: 2, stderr: 'no JSON' }]);
  t.match(await readFile(join(HOME, '.gemini/settings.json'), 'utf8'), /"httpUrl": "http.*\/\/ Mine\.\n {2}"theme"/s);
});

t.test('connect prints a configuration that works', async (t) => {
  const [plain, withToken] = await Promise.all([
    keystone('connect', 'vscode'),
    keystone('connect', 'cursor', '--with-token'),
  ]);
  t.same(plain.json(), { servers: { keystone: { type: 'http', url: `${url}/mcp/v1/context` } } });
  const server = withToken.json().mcpServers.keystone;
  const bearer = { url: server.url, token: server.headers.Authorization.replace('Bearer ', '') };
  t.equal((await callTool(bearer, 'keystone_policy_check', { action: 'org:admin' }, '')).text, '{"decision":"allow"}');
});
