import { createClient } from '@keystone/client';
import { CLI_CLIENT_ID } from '@keystone/contracts';
import {
  addAuthenticator,
  addPerson,
  authenticatorApp,
  connectClient,
  logsOf,
  outcome,
  postOAuth,
  registerClient,
  runCli,
  sharedDeployment,
  startCodeFlow,
  startIdentityProvider,
  startOrg,
  Visitor,
  visitorOf,
} from '@keystone/testkit';
import t from 'tap';

const deployment = await sharedDeployment(t);
const { url } = deployment;
const org = await startOrg(deployment, { ida: 'admin' });
const { owner, ida } = org;
const anyone = createClient({ url });
const provider = await startIdentityProvider(t, url);

const REQUIRED = '403 auth.second_factor.required';
const WRONG = '403 auth.second_factor.wrong';
const login = ({ email, password }, code?: string) => outcome(anyone.login({ email, password, code }));
const works = ({ token }) => outcome(createClient({ url, token }).retrieve({ query: 'refund' }));
const signedIn = (visitor) => visitor.cookies.has('keystone_session');
/** Five digits of the right code, so it is wrong for this step. Another step could match once in 500,000 runs. */
const mistyped = (code) => code.slice(0, 5) + ((Number(code[5]) + 1) % 10);

async function protectedPerson(name, role?) {
  const person = await addPerson(owner, name, role);
  return { ...person, app: await addAuthenticator(person) };
}
async function afterPassword({ email, password }, from = '/sign-in') {
  const visitor = new Visitor(url);
  return { visitor, page: await visitor.submit(await visitor.open(from), { email, password }) };
}
const keyOn = ({ text }) => /(?:[A-Z2-7]{4} ){7}[A-Z2-7]{4}/.exec(text)?.[0].replaceAll(' ', '') ?? '';
async function resetLink(email, ...flags) {
  const place = ['--port', new URL(url).port, '--data-dir', deployment.dataDir];
  return (await runCli(['reset-password', email, ...place, ...flags])).stdout.trim();
}

t.test('a password alone stops working once a second factor is added, and each code works once', async (t) => {
  const ana = await addPerson(owner, 'ana');
  const editor = await connectClient(ana);
  const { secret, setup, uri } = await ana.api.startTotp();
  t.match(uri, new RegExp(`^otpauth://totp/Keystone.*secret=${secret}`));
  const app = authenticatorApp(secret);
  const first = await app();
  t.equal(await outcome(ana.api.addTotp({ setup, code: mistyped(first) })), WRONG);
  t.equal(await outcome(ida.api.addTotp({ setup, code: first })), '400 second_factor.setup.expired');
  t.equal(await login(ana), 'ok', 'nothing changes until it is confirmed');

  const { recovery_codes = [] } = await ana.api.addTotp({ setup, code: `${first.slice(0, 3)} ${first.slice(3)}` });
  t.equal(new Set(recovery_codes).size, 10);
  t.equal(await outcome(ana.api.addTotp({ setup, code: first })), '400 second_factor.setup.expired');
  t.same([await works(ana), await works(editor)], ['ok', '401 auth.required']);
  t.same([await login(ana), await login(ana, first)], [REQUIRED, WRONG]);

  const next = await app();
  t.equal(await login({ ...ana, password: 'a guess' }, next), '401 auth.login.failed');
  t.same((await Promise.all([1, 2, 3].map(() => login(ana, next)))).sort(), [WRONG, WRONG, 'ok']);
  const retyped = ` ${recovery_codes[0].toUpperCase().replaceAll('-', ' ')}\r\n`;
  t.same([await login(ana, retyped), await login(ana, recovery_codes[0])], ['ok', WRONG]);
  t.match(await ida.api.listSecondFactors({ user_id: ana.id }), { items: [{ kind: 'totp' }], recovery_codes_left: 9 });
  t.equal(await outcome(ana.api.listSecondFactors({ user_id: ida.id })), '403 policy.denied');

  const fresh = (await ana.api.replaceRecoveryCodes()).recovery_codes;
  t.same([await login(ana, recovery_codes[1]), await login(ana, fresh[0])], [WRONG, 'ok']);
  const removed = await runCli(['second-factor', 'remove', 'authenticator app'], { as: ana });
  t.same([removed.code, await login(ana), (await ana.api.listSecondFactors()).recovery_codes_left], [0, 'ok', 0]);

  const log = JSON.stringify(await owner.api.listEvidenceRecords({ limit: 1000 }));
  for (const sentence of [
    'ana added an authenticator app to their account',
    'signed in with a password and an authenticator app',
    'failed to sign in as ana with a recovery code',
    'used a recovery code, and has 9 left',
    'replaced their recovery codes',
    'removed an authenticator app',
  ])
    t.ok(log.includes(sentence), sentence);
  const written = log + (await logsOf(deployment));
  t.same(
    [secret, ...recovery_codes, ...fresh].filter((one) => written.includes(one)),
    [],
  );
});

t.test('guesses are limited even when sent together, and cannot keep the holder out', async (t) => {
  const ben = await protectedPerson('ben');
  const code = await ben.app.code();
  const answers = await Promise.all(Array.from({ length: 15 }, () => login(ben, mistyped(code))));
  t.equal(answers.filter((answer) => answer === WRONG).length, 10);
  t.equal(await login(ben, code), '429 auth.second_factor.throttled');
  const guessed = await Promise.all(Array.from({ length: 11 }, () => login(ben, 'not a recovery code')));
  t.equal(guessed.filter((answer) => answer === WRONG).length, 10);
  t.equal(await login(ben, ben.app.recovery_codes[0]), 'ok');
  const password = crypto.randomUUID();
  await ben.api.changePassword({ current_password: ben.password, new_password: password });
  t.equal(await login({ ...ben, password }, code), 'ok', 'a new password lets the app work again');
});

t.test('a factor that was added and removed does not keep a sign-in alive', async (t) => {
  const ivy = await addPerson(owner, 'ivy');
  const { access_token: token } = await anyone.login({ email: ivy.email, password: ivy.password });
  const other = { ...ivy, token, api: createClient({ url, token }) };
  const { id } = await addAuthenticator(other);
  const editor = await connectClient(other);
  await other.api.removeSecondFactor({ second_factor_id: id });
  t.same([await works(other), await works(editor)], ['ok', 'ok']);

  const own = await anyone.login({ email: ivy.email, password: ivy.password });
  await addAuthenticator({ api: createClient({ url, token: own.access_token }) });
  t.same([await works(other), await works(editor)], ['401 auth.required', '401 auth.required']);
});

t.test('the browser, an MCP client, the device flow and the command line all ask for it', async (t) => {
  const cy = await protectedPerson('cy');
  const codes = cy.app.recovery_codes;

  const flow = startCodeFlow(url, (await registerClient(url)).client_id);
  const { visitor, page } = await afterPassword(cy, flow.address);
  t.match(
    (await visitor.open(page.url.searchParams.get('return_to') ?? '')).url,
    { pathname: '/sign-in' },
    'it cannot be skipped',
  );
  t.match(await visitor.submit(page, { code: 'nonsense' }), { status: 403, text: /code is wrong/ });
  t.notOk(signedIn(visitor));
  const consent = await visitor.submit(page, { code: await cy.app.code() });
  const { access_token: token } = await flow.exchange(await visitor.submit(consent, { decision: 'allow' }));
  t.equal(await works({ url, token }), 'ok');

  const device = await postOAuth(url, 'device_authorization', { client_id: CLI_CLIENT_ID });
  const second = await afterPassword(cy, device.verification_uri_complete);
  t.notOk(signedIn(second.visitor));
  const asked = await second.visitor.submit(second.page, { code: codes[0] });
  t.match((await second.visitor.submit(asked, { decision: 'allow' })).text, /device is connected/);

  const command = (...flags) =>
    runCli(['login', url, '--email', cy.email, '--password-stdin', ...flags], { stdin: cy.password });
  t.match(await command(), { stdout: '', stderr: /second factor.*--code/ });
  t.match(await command('--code', codes[1]), { code: 0, stdout: /Signed in/ });

  const stale = await afterPassword(cy);
  await cy.api.changePassword({ current_password: cy.password, new_password: crypto.randomUUID() });
  await stale.visitor.submit(stale.page, { code: codes[2] });
  t.notOk(signedIn(stale.visitor), 'a new password ends a sign-in that is halfway');
});

t.test('a sign-in that did not just ask for the password changes neither the factors nor the password', async (t) => {
  const di = await protectedPerson('di');
  const cli = createClient(await connectClient(di, { client_id: CLI_CLIENT_ID }));
  for (const call of [
    () => cli.startTotp(),
    () => cli.replaceRecoveryCodes(),
    () => cli.removeSecondFactor({ second_factor_id: di.app.id }),
  ])
    t.equal(await outcome(call()), '403 auth.sign_in.too_old');
  const change = { current_password: di.password, new_password: crypto.randomUUID() };
  t.equal(await outcome(cli.changePassword(change)), REQUIRED);
  t.equal(await outcome(cli.changePassword({ ...change, code: await di.app.code() })), 'ok');
});

t.test('a reset link needs it too, unless the operator says that it is lost', async (t) => {
  const eve = await protectedPerson('eve', 'owner');
  const password = crypto.randomUUID();
  const link = await resetLink(eve.email);
  const token = new URL(link).searchParams.get('token') ?? '';
  t.equal(await outcome(anyone.resetPassword({ token, password })), REQUIRED);
  const visitor = new Visitor(url);
  const refused = await visitor.submit(await visitor.open(link), { password, code: 'nonsense' });
  t.same([refused.status, await works(eve)], [403, 'ok']);
  t.match((await visitor.submit(refused, { password, code: await eve.app.code() })).text, /password is set/);
  t.equal(await login({ ...eve, password }), REQUIRED);

  const page = await visitor.open(await resetLink(eve.email, '--remove-second-factors'));
  t.equal(await login({ ...eve, password }), REQUIRED, 'nothing is removed until the link is used');
  await visitor.submit(page, { password });
  t.equal(await login({ ...eve, password }), 'ok');
});

t.test('linking an account to single sign-on needs it, and single sign-on then does not', async (t) => {
  await owner.api.setSso(provider.settings);
  const fay = await protectedPerson('fay');
  provider.next = { sub: 'fay', email: fay.email, email_verified: true };
  const visitor = new Visitor(url, provider.settings.issuer);
  const page = await visitor.open(`/sso/start?organisation=${org.id}`);
  t.equal((await visitor.submit(page, { password: fay.password })).status, 403);
  t.equal(await outcome(fay.api.getSsoIdentity()), '404 sso.identity.not_found');
  const done = await visitor.submit(page, { password: fay.password, code: await fay.app.code() });
  t.match(done.text, `signed in as ${fay.email}`);
  t.match((await visitor.open('/sign-in/second-factors')).text, /sign in again with your password/);
});

t.test("an administrator resets a member's, but not an owner's or their own", async (t) => {
  const [gus, hal, jo] = await Promise.all([
    protectedPerson('gus'),
    protectedPerson('hal', 'owner'),
    protectedPerson('jo', 'admin'),
  ]);
  const reset = (by, { id }) => outcome(by.api.resetSecondFactors({ user_id: id }));
  t.same(
    [await reset(gus, jo), await reset(jo, hal), await reset(jo, jo), await reset(jo, ida)],
    ['403 policy.denied', '403 policy.denied', '409 second_factor.reset.own', '409 second_factor.none'],
  );
  t.equal(await outcome(jo.api.removeSecondFactor({ second_factor_id: gus.app.id })), '404 second_factor.not_found');
  const waiting = await afterPassword(gus);
  t.equal((await runCli(['second-factor', 'reset', gus.email], { as: jo })).code, 0);
  t.equal((await waiting.visitor.open(waiting.page.url)).url.pathname, '/sign-in', 'he is not told to add one');
  t.same([await works(gus), await login(gus)], ['401 auth.required', 'ok']);
});

t.test('requiring it ends the sign-ins that had none, and people add one as they sign in', async (t) => {
  const strict = await startOrg(deployment, { kim: 'admin', lee: 'member' });
  const { owner, kim, lee } = strict;
  await owner.api.setSso(provider.settings);
  provider.next = { sub: 'mo', email: 'mo@example.com', email_verified: true };
  const mo = new Visitor(url, provider.settings.issuer);
  await mo.open(`/sso/start?organisation=${strict.id}`);
  const bySso = { url, token: mo.cookies.get('keystone_session') };
  const leesApp = await addAuthenticator(lee);
  const clients = [await connectClient(kim), await connectClient(lee), await connectClient({ ...lee, ...bySso })];

  t.equal(await outcome(kim.api.setSecondFactorPolicy({ required: true })), '403 policy.denied');
  t.equal(await outcome(owner.api.setSecondFactorPolicy({ required: true })), '409 second_factor.own_first');
  t.equal(await works(kim), 'ok');
  await addAuthenticator(owner);
  t.same(
    (await owner.api.listPeopleWithoutSecondFactor()).items.map(({ id }) => id),
    [kim.id],
  );
  t.match(await runCli(['second-factor', 'require'], { as: owner }), { code: 0 });
  const ended = '401 auth.required';
  t.same(await Promise.all([kim, lee, bySso, ...clients].map(works)), [ended, 'ok', 'ok', ended, 'ok', 'ok']);
  t.equal(await login(kim), '403 auth.second_factor.not_set_up');
  t.equal(await outcome(lee.api.removeSecondFactor({ second_factor_id: leesApp.id })), '409 second_factor.last');
  t.match((await visitorOf(lee).open('/sign-in/second-factors')).text, /Authenticator app.*10 left/);

  const [own, thief] = [await afterPassword(kim, '/sign-in?return_to=/healthz'), await afterPassword(kim)];
  const code = await authenticatorApp(keyOn(own.page))();
  const again = await own.visitor.submit(own.page, { code: mistyped(code) });
  t.same([again.status, keyOn(again), signedIn(own.visitor)], [403, keyOn(own.page), false], 'a slip keeps the key');
  t.match(await own.visitor.submit(again, { code }), { text: /Save your recovery codes/, html: /href="\/healthz"/ });
  t.ok(signedIn(own.visitor));
  await thief.visitor.submit(thief.page, { code: await authenticatorApp(keyOn(thief.page))() });
  t.notOk(signedIn(thief.visitor), 'the password adds only the first');

  const invited = new Visitor(url);
  const invitation = await invited.open((await owner.api.createInvitation({ email: `new@${strict.id}.example` })).url);
  t.match(
    (await invited.submit(invitation, { name: 'New', password: crypto.randomUUID() })).text,
    /Add a second factor/,
  );
  t.notOk(signedIn(invited));
});
