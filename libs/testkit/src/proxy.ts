import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import type { Teardown } from './deployment.ts';
import { eventually } from './eventually.ts';
import { binary, freePort, supervise } from './real-services.ts';
import type { Env } from './server-process.ts';

export interface ForwardProxy {
  /** With its user name and password. */
  url: string;
  password: string;
  /** `HTTP_PROXY` and `HTTPS_PROXY`, for a deployment or a command. */
  env: Env;
  /** Each request so far, refused or not: `GET http://host:port/path` or `CONNECT host:port`. */
  requests(): Promise<string[]>;
}

export interface ForwardProxyOptions {
  /** Names that only the proxy resolves, all to 127.0.0.1. List them in KEYSTONE_ALLOWED_HOSTS, and no DNS is asked. */
  names?: string[];
  /** Makes it an `https://localhost` proxy, with this certificate. */
  tls?: { key: string; cert: string };
}

/** Tinyproxy has no TLS of its own. */
async function tlsInFrontOf(t: Teardown, port: number, tls: object): Promise<number> {
  const server = createServer(tls, (client) => {
    const onward = connect(port, '127.0.0.1').unref();
    client.unref().on('error', () => onward.destroy());
    client.pipe(onward.on('error', () => client.destroy())).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** The real Tinyproxy from `KEYSTONE_TEST_BIN`. It wants a password, and refuses every host but loopback and `names`. */
export async function startForwardProxy(
  t: Teardown,
  { names = [], tls }: ForwardProxyOptions = {},
): Promise<ForwardProxy> {
  const folder = await mkdtemp(join(tmpdir(), 'keystone-proxy-'));
  const [port, password] = [await freePort(), randomBytes(12).toString('hex')];
  const hosts = ['localhost', ...names];
  const configuration = [
    `Port ${port}`,
    'Listen 127.0.0.1',
    'MaxClients 500',
    `BasicAuth keystone ${password}`,
    `Filter "${join(folder, 'allowed')}"`,
    'FilterType fnmatch',
    'FilterDefaultDeny Yes',
    'LogLevel Info',
  ];
  await writeFile(join(folder, 'tinyproxy.conf'), `${configuration.join('\n')}\n`);
  await writeFile(join(folder, 'allowed'), `${['127.0.0.1', ...hosts].join('\n')}\n`);
  await writeFile(join(folder, 'hosts'), hosts.map((name) => `127.0.0.1 ${name}\n`).join(''));
  // nss_wrapper gives this one process a hosts file of its own.
  const env = { LD_PRELOAD: binary('../lib/libnss_wrapper.so'), NSS_WRAPPER_HOSTS: join(folder, 'hosts') };
  let log = '';
  const server = await supervise({
    url: `http://127.0.0.1:${port}`,
    port,
    folder,
    command: binary('tinyproxy'),
    args: ['-d', '-c', 'tinyproxy.conf'],
    options: { env },
    readyLine: 'Accepting connections',
    stopSignal: 'SIGKILL',
    onOutput: (text) => {
      log += text;
    },
  });
  t.teardown(() => server.stop());

  const url = tls
    ? `https://keystone:${password}@localhost:${await tlsInFrontOf(t, port, tls)}`
    : `http://keystone:${password}@127.0.0.1:${port}`;
  return {
    url,
    password,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url },
    async requests() {
      // The log comes through a pipe, so it is read up to a request that is made now.
      const marker = `/${randomBytes(8).toString('hex')}`;
      await once(connect(port, '127.0.0.1').end(`GET ${marker} HTTP/1.0\r\n\r\n`).resume(), 'close');
      await eventually(() => log.includes(marker), "the proxy's log");
      return [...log.matchAll(/Request \(file descriptor \d+\): (\w+ [^/\s]\S*)/g)].map(([, request = '']) => request);
    },
  };
}
