import dns from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer, get } from 'node:https';
import { syncBuiltinESMExports } from 'node:module';
import { isIP } from 'node:net';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { freePort, keystoneCommand, selfSigned, startForwardProxy, withoutRealServices } from '@keystone/testkit';
import t from 'tap';
import {
  checkDestination,
  guardedFetch,
  networkSettings,
  operatorFetch,
  parseProxy,
  proxyFault,
  proxyFor,
} from './index.ts';
import { operatorAgent } from './node-agent.ts';

// These are all the names that the guard can resolve, so no test asks a real resolver.
const ZONE = {
  localhost: ['127.0.0.1'],
  'public.test': ['93.184.216.34'],
  'private.test': ['10.1.2.3'],
  'both.test': ['93.184.216.34', '10.1.2.3'],
};
dns.lookup = async (name) => {
  const addresses = isIP(name) ? [name] : ZONE[name];
  if (!addresses) throw Object.assign(new Error(name), { code: 'ENOTFOUND' });
  return addresses.map((address) => ({ address, family: isIP(address) }));
};
syncBuiltinESMExports();

const secret = crypto.randomUUID();
const forbidden = { code: 'outbound.forbidden' };

t.test('either case is read, the lower wins, and each scheme has its own variable', async (t) => {
  const origin = (env, url) => proxyFor(networkSettings(env), new URL(url))?.origin;
  t.equal(origin({ HTTPS_PROXY: 'upper:1', https_proxy: 'lower:1' }, 'https://a.test'), 'http://lower:1');
  t.equal(origin({ HTTPS_PROXY: 'upper:1', https_proxy: '' }, 'https://a.test'), 'http://upper:1');
  t.equal(origin({ http_proxy: 'lower:1' }, 'http://a.test'), 'http://lower:1');
  t.equal(origin({ HTTP_PROXY: 'upper:1' }, 'https://a.test'), undefined);
  t.equal(origin({ HTTP_PROXY: 'upper:1', no_proxy: 'a.test' }, 'http://a.test'), undefined);
});

t.test("a proxy's address, as people write it", async (t) => {
  const forms = [
    ['proxy.test:3128', 'http://proxy.test:3128'],
    [' HTTP://Proxy.test:80/\r', 'http://proxy.test:80'],
    ['https://[::1]', 'https://[::1]:443'],
    [`http://ana:${secret}%40%@proxy.test:1`, 'http://proxy.test:1', { username: 'ana', password: `${secret}@%` }],
    [
      `CORP\\ana:1#/@:${secret}@proxy.test:1`,
      'http://proxy.test:1',
      { username: 'CORP\\ana', password: `1#/@:${secret}` },
    ],
    [`http://${secret}@proxy.test:1`, 'http://proxy.test:1', { username: secret, password: '' }],
  ];
  for (const [written, origin, credential] of forms)
    t.same(parseProxy('HTTP_PROXY', written), { variable: 'HTTP_PROXY', origin, credential });
  for (const written of [
    `socks5://a:${secret}@p:1`,
    `http://a:${secret}`,
    `http://a:%0A${secret}@p`,
    'http://p/a.pac',
  ]) {
    const error = t.throws(() => parseProxy('HTTP_PROXY', written), /^HTTP_PROXY is not of the form/);
    t.notMatch(inspect(error), secret);
  }
});

t.test("NO_PROXY takes curl's forms and undici's", async (t) => {
  const exempt = (noProxy, url) => !proxyFor({ httpsProxy: 'proxy.test:1', noProxy }, new URL(`https://${url}`));
  const cases = {
    'git.corp.test': [
      ['*', 'a, *', 'corp.test', '.corp.test', '*.corp.test', 'GIT.corp.test.', 'a b,,corp.test', 'corp.test:443'],
      ['', ',', '.', 'orp.test', 'a.git.corp.test', 'git', 'git.*', 'corp.test:8443', '10.0.0.0/8'],
    ],
    'corp.test.:8443': [['.corp.test', 'corp.test:8443'], ['corp.test:443']],
    '10.1.2.3': [
      ['10.1.2.3', '10.1.2.3:443', '10.0.0.0/8'],
      ['2.3', '10.1.2.30', '10.2.0.0/16', '::/0', '10.0.0.0/99'],
    ],
    '[fd00::1]': [
      ['fd00::1', 'FD00:0::1', '[fd00::1]', '[fd00::1]:443', 'fd00::/8'],
      ['fd00::2', '[fd00::1]:1', '0.0.0.0/0'],
    ],
  };
  for (const [url, [exempting, others]] of Object.entries(cases))
    t.same(
      [...exempting, ...others].filter((entry) => exempt(entry, url)),
      exempting,
      url,
    );
});

t.test(
  'before a proxy, every address must be allowed, and a name that does not resolve must not be local',
  async (t) => {
    const passes = (host, allowedHosts = [], noProxy = '') =>
      checkDestination({ httpsProxy: 'proxy.test:1', noProxy, allowedHosts }, new URL(`https://${host}`)).then(
        () => 'passes',
        ({ code }) => code,
      );
    for (const host of ['public.test', 'unknown.test']) t.equal(await passes(host), 'passes', host);
    for (const host of ['private.test', 'both.test', '10.1.2.3', '[::1]', 'wiki', 'wiki.', 'a.internal', 'a.localhost'])
      t.equal(await passes(host), 'outbound.forbidden', host);
    t.equal(await passes('both.test', ['10.0.0.0/8']), 'passes');
    t.equal(await passes('a.internal', ['*.internal']), 'passes');
    t.equal(await passes('unknown.test', [], 'unknown.test'), 'ENOTFOUND', 'a direct connection needs an address');
  },
);

t.test("the machine's own proxy does not reach a command that a test starts", async (t) => {
  t.intercept(process, 'env', { value: { ...process.env, HTTPS_PROXY: secret, http_proxy: secret } });
  const args = keystoneCommand({}, ['serve']);
  t.equal(args[0], '-i');
  t.notMatch(args.join(' '), secret);
});

t.test('through a real proxy', { skip: withoutRealServices }, async (t) => {
  const tls = await selfSigned(t, 'outside.test', 'localhost');
  const seen = [];
  const [plain, secure] = await Promise.all(
    [createServer(), createTlsServer(tls)].map(async (server) => {
      server.on('request', (request, response) => {
        seen.push(request.headers);
        const location = new URL(request.url, 'http://any').searchParams.get('to');
        if (location) response.writeHead(302, { location }).end();
        else request.pipe(response);
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      t.teardown(() => server.close().closeAllConnections());
      return server.address().port;
    }),
  );
  const names = ['outside.test'];
  const proxy = await startForwardProxy(t, { names });
  const through = (url, more = {}) => ({
    httpProxy: url,
    httpsProxy: url,
    caFile: tls.file,
    allowedHosts: [],
    ...more,
  });
  const echo = async (send, url) => (await send(url, { method: 'POST', body: 'é' })).text();
  const fault = (send, url) => send(url).then(() => 'answered', proxyFault);
  const [outside, outsideTls] = [`http://outside.test:${plain}/`, `https://outside.test:${secure}/`];
  const loopback = `http://127.0.0.1:${plain}/`;

  const guarded = guardedFetch(through(proxy.url));
  t.same([await echo(guarded, outside), await echo(guarded, outsideTls)], ['é', 'é']);
  await t.rejects(guarded(loopback), forbidden);
  await t.rejects(guarded(`${outside}?to=${loopback}`), forbidden);
  t.equal(await echo(operatorFetch(through(proxy.url)), loopback), 'é');
  t.equal(
    await echo(guardedFetch(through(proxy.url, { allowedHosts: ['127.0.0.1'], noProxy: '127.0.0.0/8' })), loopback),
    'é',
  );
  t.equal(await echo(guardedFetch(through(proxy.url, { allowedHosts: ['127.0.0.1'] })), `${loopback}listed`), 'é');
  t.same(await proxy.requests(), [
    `POST ${outside}`,
    `CONNECT outside.test:${secure}`,
    `GET ${outside}?to=${loopback}`,
    `POST ${loopback}listed`,
  ]);
  t.notOk(seen.some((headers) => 'proxy-authorization' in headers));

  for (let count = 0; count < 100; count++) await echo(guarded, outside);
  t.equal((await proxy.requests()).length, 104, 'no request is lost on a connection that the proxy is closing');

  const anonymous = guardedFetch(through(proxy.url.replace(/\/\/.*@/, '//')));
  for (const url of [outside, outsideTls]) t.match(await fault(anonymous, url), /wants a user name.*\(407\)$/);
  t.match(
    await fault(guarded, 'https://filtered.test'),
    /^the proxy in HTTPS_PROXY does not allow that host.*\(403\)$/,
  );
  const down = guardedFetch(through(`http://a:${secret}@127.0.0.1:${await freePort()}`));
  for (const url of [outside, outsideTls]) t.match(await fault(down, url), /^no connection.*ECONNREFUSED/);
  t.notMatch(inspect(await down(outsideTls).catch((error) => error), { depth: 10 }), secret);
  const unusable = operatorFetch(through('socks5://127.0.0.1:1'));
  t.match(await fault(unusable, outside), /^HTTP_PROXY is not of the form/);
  t.equal(await echo(unusable, loopback), 'é', 'a value that cannot be used breaks only what would use it');

  const overTls = await startForwardProxy(t, { names, tls });
  t.equal(await echo(guardedFetch(through(overTls.url)), outsideTls), 'é');
  for (const { url } of [proxy, overTls]) {
    const untrusting = guardedFetch(through(url, { caFile: undefined }));
    await t.rejects(untrusting(outsideTls), { cause: { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' } });
    const [response] = await once(
      get(outsideTls, { agent: operatorAgent(through(url), new URL(outsideTls), {}) }),
      'response',
    );
    t.same([response.statusCode, await text(response)], [200, '']);
  }
});
