import { readFile, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { KeystoneError } from '@keystone/contracts';
import {
  allowedAddresses,
  checkBeforeProxy,
  type ForwardProxy,
  type OutboundSettings,
  proxyFor,
  type Remote,
  trustedAuthorities,
} from '@keystone/remotes';
import type { Credential } from '../sources/credential.ts';
import { type GitOptions, runGit } from './run-git.ts';
import { hostKeysIn } from './ssh-keys.ts';

export interface Access {
  remote: Remote;
  credential: Credential | undefined;
  hostKeys: string | null;
}

/** How git reaches one remote, which the outbound guard has checked. */
export interface Transport extends GitOptions {
  url: string;
  /** The ssh host key that was seen, where none was pinned. */
  learntHostKeys?(): Promise<string | undefined>;
}

export const TRANSPORTS = ['https', 'http', 'ssh', 'git'];
/** A connection that carries nothing for this long is given up, so that no sync hangs. */
const STALL_SECONDS = 120;
const CONNECT_SECONDS = 30;
const HOST_ALIAS = 'keystone-source';

/** `folder` is private, and is removed after the fetch. */
export async function openTransport(settings: OutboundSettings, access: Access, folder: string): Promise<Transport> {
  const { remote, credential } = access;
  const own = credential?.kind === 'server' ? { HOME: homedir(), SSH_AUTH_SOCK: process.env.SSH_AUTH_SOCK } : {};
  const env = { ...own, GIT_ALLOW_PROTOCOL: remote.transport };
  if (isOverHttp(remote)) return { ...(await overHttp(settings, access, folder)), env };
  const [first = ''] = await addressesOf(settings, remote);
  if (remote.transport === 'git') return { url: `git://${bracketed(first)}:${remote.port ?? 9418}${remote.path}`, env };
  const transport = await overSsh(access, first, folder);
  return { ...transport, env: { ...env, ...transport.env } };
}

export function isOverHttp({ transport }: Remote): boolean {
  return transport === 'https' || transport === 'http';
}

async function addressesOf({ allowedHosts }: OutboundSettings, { host }: Remote): Promise<string[]> {
  const found = await allowedAddresses(host, allowedHosts).catch((error: Error) => {
    throw error instanceof KeystoneError
      ? error
      : new KeystoneError('source.unreachable', `The name ${host} does not resolve.`);
  });
  // Only one address can be pinned for ssh and git, and IPv4 is the one more often routed.
  return found.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
}

function bracketed(address: string): string {
  return isIP(address) === 6 ? `[${address}]` : address;
}

export function authorisationOf(credential: Credential | undefined): string | undefined {
  if (credential?.kind !== 'token') return undefined;
  return `Basic ${Buffer.from(`${credential.username}:${credential.token}`).toString('base64')}`;
}

type Config = NonNullable<GitOptions['config']>;

async function directly(settings: OutboundSettings, remote: Remote): Promise<Config> {
  const addresses = await addressesOf(settings, remote);
  if (isIP(remote.host)) return [];
  if (remote.transport === 'http') await requirePinning();
  const port = remote.port ?? (remote.transport === 'https' ? 443 : 80);
  return [['http.curloptResolve', `${new URL(remote.url).hostname}:${port}:${addresses.map(bracketed).join(',')}`]];
}

async function throughProxy(
  settings: OutboundSettings,
  remote: Remote,
  { origin, credential }: ForwardProxy,
): Promise<Config> {
  await checkBeforeProxy(remote.host, settings.allowedHosts);
  const user = credential
    ? `${encodeURIComponent(credential.username)}:${encodeURIComponent(credential.password)}@`
    : '';
  return [
    ['http.proxy', origin.replace('//', `//${user}`)],
    // The one method that `fetch` has too.
    ['http.proxyAuthMethod', 'basic'],
  ];
}

async function overHttp(
  settings: OutboundSettings,
  { remote, credential }: Access,
  folder: string,
): Promise<Transport> {
  const proxy = proxyFor(settings, new URL(remote.url));
  const config: Config = [
    ...(await (proxy ? throughProxy(settings, remote, proxy) : directly(settings, remote))),
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', String(STALL_SECONDS)],
  ];
  const authorisation = authorisationOf(credential);
  if (authorisation) config.push(['http.extraHeader', `Authorization: ${authorisation}`]);
  const authorities = trustedAuthorities(settings);
  if (authorities) {
    const file = join(folder, 'ca.pem');
    await writeFile(file, authorities.join('\n'));
    config.push(['http.sslCAInfo', file], ['http.proxySSLCAInfo', file]);
  }
  return { url: remote.url, config };
}

/**
 * Older git ignores the pinned address. Over https the certificate still ties the name to its host, but over http
 * nothing does.
 */
async function requirePinning(): Promise<void> {
  const [major = 0, minor = 0] = (await runGit(['version'])).match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || minor >= 37) return;
  throw new KeystoneError('source.url.invalid', 'A plain http remote needs git 2.37 or later on the server.');
}

async function overSsh({ remote, credential, hostKeys }: Access, address: string, folder: string): Promise<Transport> {
  const [keyFile, knownHosts, configFile] = ['key', 'known_hosts', 'config'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  await writeFile(knownHosts, hostKeys ? `${hostKeys.replace(/^/gm, `${HOST_ALIAS} `)}\n` : '');
  await writeFile(keyFile, credential?.kind === 'key' ? credential.privateKey : '', { mode: 0o600 });
  const identity =
    credential?.kind === 'server' ? [] : [`IdentityFile "${keyFile}"`, 'IdentitiesOnly yes', 'IdentityAgent none'];
  const options = [
    `HostName ${address}`,
    `HostKeyAlias ${HOST_ALIAS}`,
    `UserKnownHostsFile "${knownHosts}"`,
    'GlobalKnownHostsFile /dev/null',
    `StrictHostKeyChecking ${hostKeys ? 'yes' : 'accept-new'}`,
    'CheckHostIP no',
    'UpdateHostKeys no',
    'BatchMode yes',
    'PreferredAuthentications publickey',
    'User git',
    `ConnectTimeout ${CONNECT_SECONDS}`,
    `ServerAliveInterval ${STALL_SECONDS / 3}`,
    ...identity,
  ];
  await writeFile(configFile, `${options.join('\n')}\n`);
  return {
    url: remote.url,
    // Git runs this command through a shell, so it is a constant that holds no user's text.
    env: { GIT_SSH_COMMAND: 'ssh -F "$KEYSTONE_SSH_CONFIG"', GIT_SSH_VARIANT: 'ssh', KEYSTONE_SSH_CONFIG: configFile },
    async learntHostKeys() {
      const seen = hostKeys ? '' : await readFile(knownHosts, 'utf8');
      return seen ? hostKeysIn(seen) : undefined;
    },
  };
}
