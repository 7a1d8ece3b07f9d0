// The second factor's limits that take minutes or a day, on a server whose clock the test moves on.
import { createHash } from 'node:crypto';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@keystone/client';
import { addAuthenticator, addPerson, outcome, ownDeployment, startOrg, Visitor } from '@keystone/testkit';
import { isoCBOR } from '@simplewebauthn/server/helpers';
import { TOTP } from 'otpauth';
import t from 'tap';

const folder = mkdtempSync(join(tmpdir(), 'keystone-clock-'));
const [offsetFile, preload] = [join(folder, 'offset'), join(folder, 'clock.cjs')];
let offset = 0;
function pass(minutes) {
  offset += minutes * 60_000;
  writeFileSync(`${offsetFile}.next`, `${offset}`);
  renameSync(`${offsetFile}.next`, offsetFile);
}
pass(0);
writeFileSync(
  preload,
  `const { readFileSync } = require('node:fs');
  const real = Date.now;
  const now = (Date.now = () => real() + Number(readFileSync(${JSON.stringify(offsetFile)}, 'utf8')));
  Date = new Proxy(Date, { construct: (to, args, as) => Reflect.construct(to, args.length ? args : [now()], as) });`,
);

// The embedded database and limiter read the server's clock, which Postgres and Redis would not.
const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
const deployment = await ownDeployment(t, { topology: 'embedded', named: true, env });
t.teardown(() => rmSync(folder, { recursive: true }));
const { url } = deployment;
const { owner } = await startOrg(deployment);
const [ana, ben, cy] = await Promise.all(['ana', 'ben', 'cy'].map((name) => addPerson(owner, name)));
const [anasApp, cysApp] = [await addAuthenticator(ana), await addAuthenticator(cy)];

const codeOf = ({ secret }, steps = 0) =>
  new TOTP({ secret }).generate({ timestamp: Date.now() + offset + steps * 30_000 });
const login = ({ email, password }, code?: string) => createClient({ url }).login({ email, password, code });
async function afterPassword({ email, password }, from = '/sign-in') {
  const visitor = new Visitor(url);
  return { visitor, page: await visitor.submit(await visitor.open(from), { email, password }) };
}

/** What a browser sends to add a passkey, for the challenge on this page. With no attestation, nothing is signed. */
function newPasskey({ html }) {
  const challenge = /challenge(?:&[#\w]+;|"):(?:&[#\w]+;|")([\w-]+)/.exec(html)?.[1];
  const id = Buffer.from(crypto.randomUUID());
  const [keyType, algorithm, edwards, edDsa] = [1, 3, 1, -8];
  const key = isoCBOR.encode(new Map().set(keyType, edwards).set(algorithm, edDsa));
  const flagsCounterAndMaker = Buffer.from([0x41, ...Buffer.alloc(20)]);
  const host = createHash('sha256').update('localhost').digest();
  const authData = new Uint8Array([...host, ...flagsCounterAndMaker, 0, id.length, ...id, ...key]);
  const encoded = (bytes) => Buffer.from(bytes).toString('base64url');
  const response = {
    clientDataJSON: encoded(JSON.stringify({ type: 'webauthn.create', challenge, origin: url })),
    attestationObject: encoded(isoCBOR.encode(new Map(Object.entries({ fmt: 'none', attStmt: new Map(), authData })))),
  };
  return JSON.stringify({ id: encoded(id), rawId: encoded(id), type: 'public-key', response });
}

t.test('a sign-in waits ten minutes for its second factor, and changes the factors for ten', async (t) => {
  const [early, late] = [await afterPassword(ana), await afterPassword(ana)];
  const api = createClient({ url, token: (await login(ana, anasApp.recovery_codes[0])).access_token });
  pass(7);
  t.match((await early.visitor.submit(early.page, { code: codeOf(anasApp) })).text, /You are signed in/);
  t.equal(await outcome(api.startTotp()), 'ok');
  pass(3);
  t.equal((await late.visitor.submit(late.page, { code: codeOf(anasApp) })).url.pathname, '/sign-in');
  t.equal(await outcome(api.replaceRecoveryCodes()), '403 auth.sign_in.too_old');
  const change = { current_password: ana.password, new_password: crypto.randomUUID() };
  t.equal(await outcome(api.changePassword(change)), '403 auth.second_factor.required');
});

t.test("an app's setup and a passkey's challenge last ten minutes", async (t) => {
  async function begin() {
    const { visitor, page } = await afterPassword(ben, '/sign-in?return_to=/sign-in/second-factors');
    const api = createClient({ url, token: visitor.cookies.get('keystone_session') });
    return { visitor, page, api, app: await api.startTotp() };
  }
  const late = await begin();
  pass(3);
  const early = await begin();
  pass(7);
  const { visitor, page, api } = await begin();
  const addApp = ({ app }) => outcome(api.addTotp({ setup: app.setup, code: codeOf(app) }));
  const addPasskey = async (from) => (await visitor.submit(page, { passkey: newPasskey(from.page) })).status;
  t.same([await addApp(late), await addPasskey(late)], ['400 second_factor.setup.expired', 403]);
  t.same([await addApp(early), await addPasskey(early)], ['ok', 200]);
  t.match(await api.listSecondFactors(), { items: [{ kind: 'totp' }, { kind: 'passkey' }] });
});

t.test('a day allows 30 wrong codes, even when they are sent together, and right ones do not count', async (t) => {
  async function wrongOf(count) {
    pass(5);
    const near = [-1, 0, 1, 2, 3, 4].map((steps) => codeOf(cysApp, steps));
    const guess = [...'0123456'].map((digit) => digit.repeat(6)).find((code) => !near.includes(code));
    const answers = await Promise.all(Array.from({ length: count }, () => outcome(login(cy, guess))));
    return answers.filter((answer) => answer === '403 auth.second_factor.wrong').length;
  }
  t.same([await wrongOf(15), await wrongOf(10), await wrongOf(5)], [10, 10, 5]);
  t.equal(await outcome(login(cy, codeOf(cysApp))), 'ok');
  t.equal(await wrongOf(10), 5);
  pass(23 * 60);
  t.equal(await outcome(login(cy, codeOf(cysApp))), '429 auth.second_factor.throttled');
  t.equal(await outcome(login(cy, cysApp.recovery_codes[0])), 'ok');
  pass(60);
  t.equal(await outcome(login(cy, codeOf(cysApp))), 'ok');
});
