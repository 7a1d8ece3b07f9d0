import { type Api, createClient } from '@keystone/client';
import { CLI_CLIENT_ID, KeystoneError, VERSION } from '@keystone/contracts';
import { type Credential, changeCredentials, readCredentials } from './credentials.ts';
import { serverFetch } from './network.ts';
import { requestToken } from './oauth.ts';

export const DEFAULT_URL = 'http://127.0.0.1:4680';

/** A server's address as people type or paste it: perhaps with no scheme, a trailing slash, or the MCP path. */
export function serverUrl(given: string): string {
  const typed = given.trim();
  const scheme = typed.includes('://')
    ? ''
    : /^(localhost|127\.[\d.]+|\[::1\])([:/]|$)/i.test(typed)
      ? 'http://'
      : 'https://';
  const url = URL.canParse(scheme + typed) ? new URL(scheme + typed) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new KeystoneError('cli.usage', `"${typed}" is not an http or https address.`);
  }
  return url.origin + url.pathname.replace(/\/$/, '').replace(/\/(mcp\/v1\/context|api\/v1)$/, '');
}

/** KEYSTONE_URL, or else the server of the last `keystone login`. */
export async function currentUrl(): Promise<string> {
  return serverUrl(process.env.KEYSTONE_URL || (await readCredentials()).current || DEFAULT_URL);
}

function isDue({ refresh_at }: Credential): boolean {
  return refresh_at !== undefined && Date.parse(refresh_at) <= Date.now();
}

/** The credential is read again under the lock, since a parallel command may have refreshed it meanwhile. */
function refreshed(url: string): Promise<Credential | undefined> {
  return changeCredentials(async ({ servers }) => {
    const kept = servers[url];
    if (!kept?.refresh_token || !isDue(kept)) return kept;
    const { refresh_token } = kept;
    const answer = await requestToken(url, { grant_type: 'refresh_token', client_id: CLI_CLIENT_ID, refresh_token });
    if ('error' in answer) throw new KeystoneError('auth.required', `Your sign-in to ${url} has ended.`);
    servers[url] = answer.credential;
    return answer.credential;
  });
}

/** A service account's tokens are kept only in memory. */
const serviceCredentials = new Map<string, Credential>();

async function serviceToken(url: string, client_id: string): Promise<string> {
  const kept = serviceCredentials.get(url);
  if (kept && !isDue(kept)) return kept.access_token;
  const client_secret = process.env.KEYSTONE_CLIENT_SECRET?.trim() ?? '';
  const answer = await requestToken(url, { grant_type: 'client_credentials', client_id, client_secret });
  if ('error' in answer) throw new KeystoneError('service_account.refused', `${url} refused the service account.`);
  serviceCredentials.set(url, answer.credential);
  return answer.credential.access_token;
}

/** KEYSTONE_TOKEN, or a token of the service account KEYSTONE_CLIENT_ID, or what `keystone login` kept for this server. */
export async function tokenFor(url: string): Promise<string> {
  const stated = process.env.KEYSTONE_TOKEN?.trim();
  if (stated && !/^[\x21-\x7e]+$/.test(stated))
    throw new KeystoneError('auth.required', 'KEYSTONE_TOKEN is not a token.');
  if (stated) return stated;
  const serviceAccount = process.env.KEYSTONE_CLIENT_ID?.trim();
  if (serviceAccount) return serviceToken(url, serviceAccount);
  const kept = (await readCredentials()).servers[url];
  const credential = kept && isDue(kept) ? await refreshed(url) : kept;
  if (!credential) throw new KeystoneError('auth.required', `You are not signed in to ${url}.`);
  if (Date.parse(credential.expires_at) <= Date.now()) {
    throw new KeystoneError('auth.required', `Your sign-in to ${url} has expired.`);
  }
  return credential.access_token;
}

export function clientFor(url: string, token?: string | (() => Promise<string>)): Api {
  return createClient({ url, token, fetch: serverFetch, headers: { 'x-keystone-client': `keystone-cli/${VERSION}` } });
}
