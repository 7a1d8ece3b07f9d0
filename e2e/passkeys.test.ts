// Passkeys in Chromium, with its virtual authenticator.
import {
  addAuthenticator,
  consoleTab,
  launchBrowser,
  ownDeployment,
  runCli,
  startOrg,
  withoutBrowser,
} from '@keystone/testkit';
import { isoCBOR } from '@simplewebauthn/server/helpers';
import axe from 'axe-core';
import t from 'tap';

const root = t;

t.test('passkeys', { skip: withoutBrowser }, async (t) => {
  const [deployment, browser] = await Promise.all([ownDeployment(root, { named: true }), launchBrowser(t)]);
  const { url } = deployment;
  const { owner, ana } = await startOrg(deployment, { ana: 'member' });
  const { page, faults, loaded } = await consoleTab(browser, { url });
  await page.addInitScript(axe.source);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const plugIn = () =>
    devtools.send('WebAuthn.addVirtualAuthenticator', { options: { protocol: 'ctap2', transport: 'usb' } });
  let key = await plugIn();

  const press = (name) => page.getByRole('button', { name }).click();
  const sees = (name) => page.getByRole('heading', { name, level: 1 }).waitFor();
  const violations = () => page.evaluate(async () => (await axe.run('main')).violations.map(({ id }) => id));
  async function givePassword() {
    await page.context().clearCookies();
    await page.goto(`${url}/sign-in`);
    await page.getByLabel('Email').fill(ana.email);
    await page.getByLabel('Password').fill(ana.password);
    await press('Sign in');
  }

  await t.test('an owner requires a second factor in the console', async (t) => {
    await addAuthenticator(owner);
    const tab = await consoleTab(browser, owner);
    await tab.open('sign-on?tab=second-factor');
    await tab.page.getByRole('row', { name: ana.email }).waitFor();
    await tab.page.getByLabel('Require a second factor').check();
    await tab.page.getByRole('button', { name: 'Save' }).click();
    await tab.page.getByText('Saved.').waitFor();
    t.same(await owner.api.getSecondFactorPolicy(), { required: true });
    await tab.page.close();
  });

  let recoveryCode = '';
  await t.test('a person adds one at their next sign-in', async (t) => {
    await givePassword();
    await sees('Add a second factor');
    t.same(await violations(), []);
    await page.getByLabel('Its name').fill('<b>Blue</b> key');
    await press('Add a passkey');
    await sees('Save your recovery codes');
    [recoveryCode] = (await page.locator('pre').innerText()).split('\n');
    await page.goto(`${url}/dashboard/second-factors`);
    await loaded();
    t.match(await page.getByRole('table').innerText(), /<b>Blue<\/b> key\s+Passkey/);
    await page.getByRole('link', { name: 'Add or remove' }).click();
    await press('Add a passkey');
    await page.getByText('You have already added this passkey').waitFor();
    t.same(await violations(), []);
  });

  await t.test('it signs them in, and its answer works once', async (t) => {
    await givePassword();
    await sees('Confirm that it is you');
    t.same(await violations(), []);
    const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join('; ');
    const sent = page.waitForRequest((request) => request.method() === 'POST');
    await press('Use a passkey');
    await sees('You are signed in');
    const body = new URLSearchParams((await sent).postData() ?? '');
    const replayed = await fetch(`${url}/sign-in/verify`, {
      method: 'POST',
      body,
      headers: { cookie, origin: url },
      redirect: 'manual',
    });
    t.match([replayed.status, await replayed.text()], [403, /passkey was not accepted/]);
  });

  await t.test('a reset link asks for it', async (t) => {
    const place = ['--port', new URL(url).port, '--data-dir', deployment.dataDir];
    await page.goto((await runCli(['reset-password', ana.email, ...place])).stdout.trim());
    ana.password = crypto.randomUUID();
    await page.getByLabel('New password').fill(ana.password);
    await press('Use a passkey');
    await t.resolves(sees('Your password is set'));
  });

  await t.test('with the key lost, a recovery code lets them replace it', async (t) => {
    await devtools.send('WebAuthn.removeVirtualAuthenticator', key);
    key = await plugIn();
    await givePassword();
    await press('Use a passkey');
    await page.getByText('No passkey was given').waitFor();
    await page.getByLabel('Or a code').fill(recoveryCode);
    await press('Continue');
    await sees('You are signed in');
    await page.goto(`${url}/sign-in/second-factors`);
    await page.getByLabel('Its name').fill('Red key');
    await page.keyboard.press('Enter');
    await page.locator('dd', { hasText: 'Red key' }).waitFor();
    await page.getByText('Remove it', { exact: true }).first().click();
    await press('Yes, remove it');
    await page.locator('dd', { hasText: 'Blue' }).waitFor({ state: 'detached' });
    t.match(await owner.api.listSecondFactors({ user_id: ana.id }), {
      items: [{ name: 'Red key' }],
      recovery_codes_left: 9,
    });
  });

  await t.test("an attestation's certificate is never read, so it cannot name an address to fetch", async (t) => {
    await devtools.send('WebAuthn.removeVirtualAuthenticator', key);
    await plugIn();
    let attested = 0;
    function attest(encoded: string): string {
      const fields = isoCBOR.decodeFirst(new Uint8Array(Buffer.from(encoded, 'base64url')));
      fields.set('fmt', 'apple').set('attStmt', new Map([['x5c', [new TextEncoder().encode('no certificate')]]]));
      attested++;
      return Buffer.from(isoCBOR.encode(fields)).toString('base64url');
    }
    await page.route(`${url}/sign-in/**`, (route) =>
      route.continue({
        postData: route
          .request()
          .postData()
          ?.replace(/(?<=attestationObject%22%3A%22)[\w-]+/, attest),
      }),
    );
    await page.getByLabel('Its name').fill('Green key');
    await press('Add a passkey');
    await page.locator('dd', { hasText: 'Green key' }).waitFor();
    t.equal(attested, 1);
  });
  t.same(faults, []);
});
