import { type ErrorCode, KeystoneError } from '@keystone/contracts';
import { DEFAULT_DLP_POLICY, redact } from '@keystone/dlp';
import { type ForwardProxy, proxyRefusal } from '@keystone/remotes';

/** What git, curl and ssh say, in the C locale. The first that matches decides. */
const CAUSES: [RegExp, ErrorCode, string][] = [
  [/Host key verification failed/, 'source.host_key.mismatch', 'showed an ssh host key other than the pinned one'],
  [
    /Authentication failed|could not read (?:Username|Password)|returned error: 40[13]|Permission denied \(/,
    'source.credential.refused',
    'wants a credential, or refused the one that it was sent',
  ],
  [
    /repository '[^\n]{0,4096}' not found|returned error: 410|Repository not found|does not appear to be a git repository|project you were looking for could not be found|repository not exported/i,
    'source.gone',
    'has no such repository',
  ],
  [/certificate/i, 'source.certificate.untrusted', 'showed a certificate that is not trusted'],
];
const MAX_QUOTED = 300;

/** curl has worded a refused tunnel in two ways. Over plain http, only a 407 is surely the proxy's own answer. */
const PROXY_REFUSED =
  /(?:CONNECT tunnel failed, response |Received HTTP code (?=\d+ from proxy)|returned error: (?=407))(\d+)/;

/** What the proxy did wrong, if git's complaint is about it. */
export function proxyFailure(proxy: ForwardProxy | undefined, stderr: string): string | undefined {
  if (!proxy) return undefined;
  const [, status] = PROXY_REFUSED.exec(stderr) ?? [];
  if (status) return proxyRefusal(proxy.variable, status);
  const notConnected = /Could not resolve proxy|Failed to connect to|Proxy CONNECT aborted/.test(stderr);
  return notConnected ? `no connection was made through the proxy in ${proxy.variable}` : undefined;
}

/** Git's complaint about a remote, as an error that names the cause and holds no secret. */
export function remoteFailure(host: string, stderr: string, secrets: readonly string[]): KeystoneError {
  // Without the address that git quotes, which may hold any word.
  const complaint = stderr.replace(/unable to access '[^']*'/g, '');
  const cause = CAUSES.find(([pattern]) => pattern.test(complaint));
  if (cause) return new KeystoneError(cause[1], `${host} ${cause[2]}.`);
  const line = stderr.split('\n').find((one) => /^(?:fatal|ssh|error):/.test(one)) ?? 'git gave no reason';
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, '[REDACTED]'), line);
  const said = redact(masked.replace(/^fatal: (?:unable to access '[^']*': )?/, ''), DEFAULT_DLP_POLICY);
  return new KeystoneError(
    'source.unreachable',
    `Fetching from ${host} failed: ${said.slice(0, MAX_QUOTED).toWellFormed()}.`,
  );
}
