// The whole of docs/rollout.md, from an empty server, with the real Keycloak, Gitea and Tinyproxy from KEYSTONE_TEST_BIN.
// The administrators use only that page's commands. The API stands in for people's agents, and checks the results.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createClient } from '@keystone/client';
import {
  eventually,
  outcome,
  ownDeployment,
  pageCommands,
  startForwardProxy,
  startGitea,
  startKeycloak,
  tempFolder,
  withoutKeycloak,
  writeFiles,
} from '@keystone/testkit';
import t from 'tap';

const SERVICES = Array.from({ length: 47 }, (_, at) => `svc-${at + 1}`);
const REPOSITORIES = {
  ...Object.fromEntries(SERVICES.map((name) => [name, `The service ${name} answers pings.`])),
  'svc-billing': 'Invoices are numbered by the sequencer.',
  'pay-ledger': 'A refund reverses its ledger entry.',
  'pay-cards': 'Cards are tokenised at the edge.',
};
const PEOPLE = [
  { username: 'ana', groups: ['engineering'] },
  { username: 'pia', groups: ['engineering', 'payments'] },
  { username: 'lee', groups: ['engineering'] },
  { username: 'pat', groups: ['platform'] },
  ...Array.from({ length: 196 }, (_, at) => ({ username: `person${at}`, groups: at % 4 ? ['engineering'] : [] })),
];

async function eachOf(items, run) {
  const waiting = items.values();
  await Promise.all(
    Array.from({ length: 4 }, async () => {
      for (const item of waiting) await run(item);
    }),
  );
}

async function fillGitea(t) {
  const gitea = await startGitea(t);
  const add = (owner, name, description) =>
    gitea.call(`POST /orgs/${owner}/repos`, { name, description, private: true, auto_init: true, readme: 'Default' });
  for (const username of ['acme', 'docs']) await gitea.call('POST /orgs', { username });
  await add('docs', 'handbook', 'Expenses are claimed monthly.');
  for (const [name, text] of Object.entries(REPOSITORIES)) await add('acme', name, text);
  return gitea;
}

t.test('a company goes from an empty server to everyday use', { skip: withoutKeycloak }, async (t) => {
  const proxy = await startForwardProxy(t);
  const deployment = await ownDeployment(t, { env: { ...proxy.env, KEYSTONE_ADMIN_EMAIL: 'owner@example.com' } });
  const { url } = deployment;
  const [gitea, keycloak] = await Promise.all([fillGitea(t), startKeycloak(t, url, PEOPLE)]);
  const folder = await tempFolder(t);
  const page = await pageCommands('docs/rollout.md', folder, {
    'https://keystone.example.com': url,
    'https://keycloak.example.com': keycloak.url,
    'https://git.example.com': gitea.url,
  });
  await writeFiles(folder, {
    'password.txt': `${deployment.operator.password}\n`,
    'client-secret.txt': `${keycloak.settings.client_secret}\n`,
    'keystone.yaml': page.block('yaml'),
  });
  const owner = {
    KEYSTONE_CONFIG_DIR: join(folder, 'config'),
    GITEA_TOKEN: await gitea.tokenOf('site', ['read:organization', 'read:repository', 'read:issue']),
    HANDBOOK_TOKEN: await gitea.tokenOf('site', ['read:repository']),
  };
  const tokens = new Map();
  const as = (name) => ({ HOME: join(folder, name), KEYSTONE_URL: url, KEYSTONE_TOKEN: tokens.get(name) });
  const agentOf = (name) => createClient({ url, token: tokens.get(name) });
  async function run(start, env = owner, added = undefined) {
    const result = await page.run(start, env, added);
    if (result.code !== 0) throw new Error(`${start} exited with ${result.code}:\n${result.stdout}${result.stderr}`);
    return result;
  }
  const json = async (start, env = owner) => (await run(start, env, '--json')).json();
  const health = async () => (await page.run('keystone source health', owner, '--json')).json().items;
  // Each look starts a process, and a busy machine may need longer for 50 clones than one wait allows.
  async function allReady(before = Infinity) {
    const { left } = await eventually(
      async () => {
        const left = (await health()).filter(({ status }) => status !== 'ready').length;
        return left < before && { left };
      },
      'another source to be ready',
      2000,
    );
    if (left > 0) await setTimeout(1000).then(() => allReady(left));
  }
  async function finds(name, query, repository) {
    const repo_url = repository && `${gitea.url}/acme/${repository}`;
    const { passages } = await agentOf(name).retrieve({ query, repo_url, scope: repository ? 'project' : 'all' });
    return passages.map(({ text }) => text).join('\n');
  }
  let signInUrl = '';

  await t.test('the server is checked, and sign-on is connected', async (t) => {
    t.match((await run('keystone doctor', { ...deployment.env, KEYSTONE_PORT: new URL(url).port })).stdout, /proxy/i);
    await run('keystone login');
    signInUrl = (await json('keystone sso set')).sign_in_url;
  });

  await t.test('one file brings 50 repositories, and a first answer', async (t) => {
    t.match((await run('keystone apply keystone.yaml --dry-run')).stdout, 'Plan: 8 to create, 1 to update');
    t.match((await run('keystone apply keystone.yaml --yes')).stdout, 'Applied: 58 created, 1 updated');
    t.match(await json('keystone apply keystone.yaml --yes'), { changes: { length: 0 }, kept: { length: 0 } });
    await allReady();
    t.equal((await json('keystone source health')).items.length, 51);

    t.match((await run("keystone bulk grant me --match 'acme/svc-*' --preview")).stdout, '48 changes would be made');
    t.notMatch((await page.run('keystone ask', owner)).stdout, 'sequencer');
    await run("keystone bulk grant me --match 'acme/svc-*' --yes");
    t.match((await run('keystone ask')).stdout, 'Invoices are numbered by the sequencer.');

    const proxied = await proxy.requests();
    const clones = Object.keys(REPOSITORIES).filter((name) =>
      proxied.some((one) => one.includes(`/acme/${name}.git/`)),
    );
    t.equal(clones.length, 50, 'each was cloned through the proxy');
  });

  await t.test('200 people sign in, and each finds what their groups may read', async (t) => {
    const wrong = [];
    await eachOf(PEOPLE, async ({ username, groups }) => {
      tokens.set(username, (await keycloak.signIn(username, signInUrl)).token);
      const text = await finds(username, 'expenses invoices refund');
      const found = ['Expenses', 'sequencer', 'ledger entry'].map((words) => text.includes(words));
      if (`${found}` !== `${[true, groups.includes('engineering'), groups.includes('payments')]}`) wrong.push(username);
    });
    t.same([tokens.size, wrong], [200, []]);
    await run('keystone connect', as('ana'));
    t.match(await readFile(join(folder, 'ana/.cursor/mcp.json'), 'utf8'), url);
  });

  await t.test('a person asks for access, and gets it', async (t) => {
    t.notMatch(await finds('ana', 'refund', 'pay-ledger'), 'ledger entry');
    await run('keystone grant request acme', as('ana'));
    t.same((await json('keystone grant requests', as('lee'))).items, []);
    t.match((await json('keystone grant requests', as('pia'))).items, [{ user_email: 'ana@example.com' }]);
    await run('keystone grant approve', as('pia'));
    t.match(await finds('ana', 'refund', 'pay-ledger'), 'ledger entry');
  });

  await t.test('a source breaks, is found and is mended', async (t) => {
    const issued = await gitea.call('GET /users/site/tokens');
    const { id } = issued.find((one) => owner.HANDBOOK_TOKEN.endsWith(one.token_last_eight));
    await gitea.call(`DELETE /users/site/tokens/${id}`);
    await run('keystone bulk sync --space');
    await eventually(async () => (await health())[0].status === 'failed', 'the failed source to come first');
    t.match(await page.run('keystone source health --status failed', owner), { code: 1, stdout: /docs\/handbook/ });
    t.match(await finds('ana', 'expenses'), 'claimed monthly', 'its last index still serves');
    t.match((await run('keystone bulk sync --all')).stdout, '1 change made');

    owner.HANDBOOK_TOKEN = await gitea.tokenOf('site', ['read:repository']);
    t.match((await run('keystone apply keystone.yaml --update-secrets')).stdout, '0 created, 2 updated, 0 deleted');
    await allReady();
    await run('keystone source health');
  });

  await t.test('the report shows who uses it, and what they miss', async (t) => {
    for (const name of ['ana', 'lee']) await finds(name, 'routes', 'mobile');
    t.match(await json('keystone audit adoption'), {
      total: { people: 201, active_people: 201 },
      not_indexed: { length: 1, 0: { repository: '127.0.0.1/acme/mobile', people: 2 } },
    });
  });

  await t.test("a leaver's access ends, and what they leave is taken over", async (t) => {
    const { id: space_id } = await agentOf('lee').createSpace({ name: 'Release notes' });
    await agentOf('lee').createDocument({ space_id, title: 'Freeze', body: 'The freeze starts on Friday.' });
    await run('keystone user disable');
    t.match(await outcome(agentOf('lee').retrieve({ query: 'invoices' })), /^401/);
    t.notOk((await keycloak.signIn('lee', signInUrl)).token);
    t.match((await json('keystone user left-behind')).items, { length: 1, 0: { kind: 'space', id: space_id } });
    await run('keystone user take-over');
    t.same((await json('keystone user left-behind')).items, []);
    t.match((await agentOf('pat').retrieve({ query: 'freeze', space_id })).passages, [{ text: /Friday/ }]);
  });

  await t.test('the log of it all verifies', async (t) => {
    await run('keystone audit checkpoint');
    await run('keystone audit verify');
    t.same(page.notRun(), []);
  });
});
