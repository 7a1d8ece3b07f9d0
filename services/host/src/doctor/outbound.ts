import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import type { Settings } from '@keystone/contracts';
import { addressOf } from '@keystone/http';
import { type ForwardProxy, parseProxy, proxyFault } from '@keystone/remotes';
import { type Finding, failed, ok, PATIENCE_MS, warning } from './finding.ts';

/** Node passes over a file that is not PEM in silence, and connections then fail as if it were not set. */
export async function checkAuthorities({ caFile }: Settings): Promise<Finding | undefined> {
  if (!caFile) return undefined;
  try {
    const certificates = (await readFile(caFile, 'utf8')).match(
      /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g,
    );
    if (!certificates)
      return failed('KEYSTONE_CA_FILE', `${caFile} holds no PEM certificate. Convert it with \`openssl x509\`.`);
    const names = certificates.map((pem) => new X509Certificate(pem).subject.split('\n').at(-1));
    return ok('KEYSTONE_CA_FILE', `It adds ${names.length > 3 ? `${names.length} authorities` : names.join(', ')}.`);
  } catch (error) {
    return failed('KEYSTONE_CA_FILE', `${caFile} cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
}

/** It only connects. Testing the credential would take a request to some outside host. */
async function checkProxy(variable: ForwardProxy['variable'], value: string): Promise<Finding> {
  let origin = '';
  try {
    ({ origin } = parseProxy(variable, value));
    const [host, port] = addressOf(origin);
    const socket = connect({ host, port, signal: AbortSignal.timeout(PATIENCE_MS) });
    await once(socket, 'connect');
    socket.destroy();
    return ok(variable, `${origin} takes connections. Its user name and password were not tested.`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return failed(variable, `${proxyFault(error) ?? `${origin} takes no connection (${code})`}.`);
  }
}

export async function checkProxies({ httpsProxy, httpProxy }: Settings, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const findings = await Promise.all([
    httpsProxy ? checkProxy('HTTPS_PROXY', httpsProxy) : [],
    httpProxy ? checkProxy('HTTP_PROXY', httpProxy) : [],
    httpProxy && !httpsProxy ? warning('HTTPS_PROXY', 'It is unset, so https addresses are reached directly.') : [],
    (httpProxy || httpsProxy) && env.NODE_USE_ENV_PROXY === '1'
      ? warning('NODE_USE_ENV_PROXY', 'It makes Node send calls between services to the proxy. Unset it.')
      : [],
  ]);
  return findings.flat();
}
