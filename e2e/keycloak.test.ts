// Single sign-on through the real Keycloak, set up as docs/single-sign-on.md says.
import { createClient } from '@keystone/client';
import {
  launchBrowser,
  outcome,
  runCli,
  sharedDeployment,
  startKeycloak,
  startOrg,
  withoutBrowser,
  withoutKeycloak,
} from '@keystone/testkit';
import t from 'tap';

const root = t;

t.test('Keycloak', { skip: withoutKeycloak || withoutBrowser }, async (t) => {
  const deployment = await sharedDeployment(root);
  const { url } = deployment;
  const [keycloak, { owner, id }] = await Promise.all([
    startKeycloak(t, url, [
      { username: 'ana', groups: ['eng/payments', 'ops'] },
      { username: 'ben' },
      { username: 'cy', emailVerified: false },
    ]),
    startOrg(deployment),
  ]);
  const { issuer, client_id, client_secret } = keycloak.settings;
  const start = `${url}/sso/start?organisation=${id}`;
  async function groupsOf(email: string) {
    const [user] = (await owner.api.listUsers({ email })).items;
    return user && (await owner.api.getUser({ user_id: user.id })).groups.map(({ name }) => name);
  }

  await t.test('a wrong client secret is found before it is saved', async (t) => {
    const mistyped = { ...keycloak.settings, client_secret: 'mistyped' };
    t.equal(await outcome(owner.api.setSso(mistyped)), '400 sso.client.refused');
    const set = await runCli(['sso', 'set', issuer, client_id, '--json'], { as: owner, stdin: `${client_secret}\n` });
    t.match(set.json(), { issuer, sign_in_url: start });
  });

  await t.test('a person signs in with a browser, and gets their groups', async (t) => {
    const page = await (await launchBrowser(t)).newPage();
    page.setDefaultTimeout(120_000);
    await page.goto(start);
    await page.getByLabel('Username or email').fill('ana');
    await page.getByLabel('Password', { exact: true }).fill(keycloak.password);
    await page.getByRole('button', { name: 'Sign In' }).click();
    await page.waitForURL(`${url}/sign-in/done`);
    t.match(await page.textContent('main'), 'ana@example.com');
    t.same(await groupsOf('ana@example.com'), ['eng/payments', 'ops']);
  });

  await t.test("a group's grant ends at the first sign-in after Keycloak removes the person from it", async (t) => {
    const space = await owner.api.createSpace({ name: 'Runbooks' });
    const ops = (await owner.api.listGroups({})).items.find(({ name }) => name === 'ops');
    await owner.api.setGrant({ space_id: space.id, principal_id: ops?.id ?? '', role: 'reader' });
    async function reading() {
      const { token } = await keycloak.signIn('ana', start);
      return outcome(createClient({ url, token }).getSpace({ space_id: space.id }));
    }
    t.equal(await reading(), 'ok');
    const [ana] = await keycloak.call<{ id: string }[]>('GET /users?username=ana&exact=true');
    const group = await keycloak.call<{ id: string }>('GET /group-by-path/ops');
    await keycloak.call(`DELETE /users/${ana?.id}/groups/${group.id}`);
    t.match(await reading(), /^404/);
    t.same(await groupsOf('ana@example.com'), ['eng/payments']);
  });

  await t.test('a person in no group signs in, and one whose email is not verified does not', async (t) => {
    await keycloak.signIn('ben', start);
    t.same(await groupsOf('ben@example.com'), []);
    t.match(await keycloak.signIn('cy', start), { status: 403, text: /verified/, token: undefined });
  });
});
