import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsRelay } from 'node:tls';
import {
  callTool,
  connectionSettled,
  eventually,
  gitRepo,
  logsOf,
  mockCodeHost,
  outcome,
  ownDeployment,
  runCli,
  selfSigned,
  settled,
  startCli,
  startForwardProxy,
  startIdentityProvider,
  startModelProvider,
  startOrg,
  tempFolder,
  withoutRealServices,
} from '@keystone/testkit';
import t from 'tap';

t.test('behind a real proxy', { skip: withoutRealServices }, async (t) => {
  // Only the proxy can resolve these.
  const names = ['git', 'hooks', 'models', 'traces', 'keystone'].map((name) => `${name}.outside.test`);
  const tls = await selfSigned(t, 'localhost', ...names);
  const [proxy, overTls] = [await startForwardProxy(t, { names }), await startForwardProxy(t, { names, tls })];
  const named = (name: string, url: string) => url.replace('127.0.0.1', `${name}.outside.test`);
  async function listen(server, scheme: string): Promise<string> {
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    server.on('connection', (socket) => socket.unref());
    return `${scheme}://127.0.0.1:${server.address().port}`;
  }
  const received: string[] = [];
  const receive = (request, response) => {
    received.push(request.url);
    request.resume().on('end', () => response.end());
  };
  const [receiver, tlsReceiver] = [
    await listen(createServer(receive), 'http'),
    await listen(createTlsServer(tls, receive), 'https'),
  ];
  const provider = await startModelProvider(t);
  const deployment = await ownDeployment(t, {
    env: {
      http_proxy: proxy.url,
      HTTPS_PROXY: overTls.url,
      no_proxy: 'localhost',
      KEYSTONE_CA_FILE: tls.file,
      KEYSTONE_ALLOWED_HOSTS: '127.0.0.1,localhost,*.outside.test',
      KEYSTONE_EMBEDDING_URL: named('models', provider.url),
      KEYSTONE_EMBEDDING_MODEL: 'any',
      KEYSTONE_CHECKPOINT_SECONDS: '1',
      KEYSTONE_LOG_LEVEL: 'debug',
      OTEL_EXPORTER_OTLP_ENDPOINT: named('traces', tlsReceiver),
      OTEL_BSP_SCHEDULE_DELAY: '500',
    },
  });
  const { owner } = await startOrg(deployment);
  const { api } = owner;
  const { id: space_id } = await api.createSpace({ name: 'Birds' });
  const add = async (url: string) => settled(owner, (await api.createSource({ space_id, kind: 'git', url })).id);
  const requests = async () => [...(await proxy.requests()), ...(await overTls.requests())];
  const carried = async (url: string) => (await requests()).some((line) => line.includes(new URL(url).host));

  await t.test('git', async (t) => {
    const [plain, secure, exempt] = await Promise.all(
      [{}, { tls }, {}].map((options) => gitRepo(t, { 'a.md': 'heron' }, options)),
    );
    const direct = exempt.url.replace('127.0.0.1', 'localhost');
    for (const url of [named('git', plain.url), named('git', secure.url), direct]) {
      t.match(await add(url), { status: 'ready', files_indexed: 1 }, url);
      t.equal(await carried(url), url !== direct);
    }
    t.match(await add('https://filtered.outside.test/acme/api.git'), {
      error_code: 'source.unreachable',
      error: /^filtered.outside.test was not reached: the proxy in HTTPS_PROXY does not allow that host/,
    });
    const refused = plain.url.replace('127.0.0.1', '127.0.0.2');
    await t.rejects(add(refused), { code: 'outbound.forbidden' });
    t.notOk(await carried(refused));
  });

  await t.test('a code host and a sign-on issuer, though they are on loopback', async (t) => {
    const host = await mockCodeHost(t, 'github');
    const { id } = await api.createConnection({ kind: 'github', url: host.url, namespace: 'acme', token: host.token });
    t.match(await connectionSettled(owner, id), { status: 'ready' });
    const { settings } = await startIdentityProvider(t, deployment.url);
    await api.setSso(settings);
    t.same([await carried(host.url), await carried(settings.issuer)], [true, true]);
    await t.rejects(api.setSso({ ...settings, issuer: 'https://filtered.outside.test' }), /the proxy in HTTPS_PROXY/);
  });

  await t.test('webhooks, checkpoints, models and traces', async (t) => {
    await api.createWebhook({ url: `${named('hooks', tlsReceiver)}/events`, types: ['group.created'] });
    const { id } = await api.createWebhook({ url: 'https://filtered.outside.test/events', types: ['group.created'] });
    await api.updateEvidenceSettings({ webhook_url: `${named('hooks', receiver)}/checkpoints` });
    await api.createGroup({ name: 'Waders' });
    for (const path of ['/events', '/checkpoints', '/v1/traces']) await eventually(() => received.includes(path), path);
    await eventually(() => provider.requests.length > 0, 'a request for embeddings');
    const error = await eventually(async () => (await api.listWebhooks()).items.find((one) => one.id === id).error);
    t.match(error, /^The receiver did not answer: the proxy in HTTPS_PROXY does not allow that host/);
  });

  await t.test('calls between services, and a command that calls loopback, go directly', async (t) => {
    t.match(await runCli(['space', 'list'], { as: owner, env: proxy.env }), { code: 0, stdout: 'Birds' });
    for (const { url } of deployment.processes) t.notOk(await carried(url));
  });

  const retrieval = deployment.processes.find(({ services }) => services.includes('retrieval'));
  await t.test('a peer that is reached by https', { skip: !retrieval && 'needs the split topology' }, async (t) => {
    const sidecar = createTlsRelay(tls, (client) =>
      pipeline(client, connect(new URL(retrieval.url).port, '127.0.0.1').unref(), client, () => undefined),
    );
    const url = (await listen(sidecar, 'https')).replace('127.0.0.1', 'localhost');
    await retrieval.kill('SIGTERM');
    await retrieval.start({ KEYSTONE_ADVERTISE_URL: url });
    const asked = { query: 'heron', space_id };
    await eventually(async () => (await outcome(api.retrieve(asked))) === 'ok', 'a forwarded request');
    t.match(await callTool(owner, 'keystone_context_retrieve', asked), { isError: false, text: /heron/ });
  });

  // The server's own name is reached by TLS, and the relay gives each request the Host that the server answers to.
  const relay = createTlsRelay(tls, (client) => {
    const server = connect(new URL(deployment.url).port, '127.0.0.1').unref();
    client.on('data', (part) =>
      server.write(`${part}`.replace(/^host: .*/im, `host: ${new URL(deployment.url).host}`)),
    );
    server.on('error', () => client.destroy()).pipe(client.on('error', () => server.destroy()));
  });
  const as = { url: named('keystone', await listen(relay, 'https')), token: owner.token };
  const home = await tempFolder(t);
  const env = { https_proxy: proxy.url, KEYSTONE_CA_FILE: tls.file, KEYSTONE_CONFIG_DIR: home, XDG_CONFIG_HOME: home };

  await t.test('the CLI', async (t) => {
    const list = (more = {}) => runCli(['space', 'list'], { as, env: { ...env, ...more } });
    t.match(await list(), { code: 0, stdout: 'Birds' });
    const wrong = await list({ https_proxy: `${proxy.url.replace('@', 'x@')}` });
    t.match(wrong, { code: 4, stderr: /the proxy in HTTPS_PROXY wants a user name and password/ });
    t.notMatch(wrong.stderr, proxy.password);
    t.match(await list({ KEYSTONE_CA_FILE: '' }), { code: 4, stderr: /set KEYSTONE_CA_FILE/ });
    t.match(await list({ KEYSTONE_CA_FILE: join(home, 'none') }), { code: 4, stderr: /none, which cannot be read/ });
  });

  await t.test('the endpoint agent, and its unit', async (t) => {
    t.match(await runCli(['agent', 'enrol', '--name', 'laptop'], { as, env }), { code: 0 });
    const daemon = startCli(['agent', 'run'], { env });
    t.teardown(() => daemon.kill());
    await once(daemon.stdout, 'data');
    t.match(await runCli(['agent', 'status'], { env: { KEYSTONE_CONFIG_DIR: home } }), { code: 0, stdout: 'laptop' });
    const { path } = (await runCli(['agent', 'install', '--manager', 'systemd', '--json'], { env })).json();
    t.match(
      await readFile(path, 'utf8'),
      `Environment="HTTPS_PROXY=${proxy.url}"\nEnvironment="KEYSTONE_CA_FILE=${tls.file}"`,
    );
    t.equal((await stat(path)).mode & 0o777, 0o600);
  });

  await t.test("doctor checks the proxy, and neither it nor the log shows the proxy's password", async (t) => {
    const doctor = (more) =>
      runCli(['doctor', '--json', '--port', new URL(deployment.url).port], { env: { ...deployment.env, ...more } });
    const [well, ill] = await Promise.all([
      doctor({ KEYSTONE_PUBLIC_URL: as.url }),
      doctor({ http_proxy: `socks5://a:${proxy.password}@127.0.0.1:1`, KEYSTONE_CA_FILE: deployment.logFile }),
    ]);
    const statuses = ({ json }) => Object.fromEntries(json().items.map(({ check, status }) => [check, status]));
    t.match(statuses(well), { HTTP_PROXY: 'ok', HTTPS_PROXY: 'ok', KEYSTONE_CA_FILE: 'ok', 'public URL': 'ok' });
    t.match(statuses(ill), { HTTP_PROXY: 'failed', KEYSTONE_CA_FILE: 'failed' });
    const said = well.stdout + ill.stdout + (await logsOf(deployment));
    for (const { password } of [proxy, overTls])
      t.notOk(said.includes(password) || said.includes(btoa(`keystone:${password}`)));
  });
});
