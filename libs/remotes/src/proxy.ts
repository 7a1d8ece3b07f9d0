import type { Settings } from '@keystone/contracts';
import ipaddr from 'ipaddr.js';
import { bareHost, decoded } from './parse-remote.ts';

export type ProxySettings = Pick<Settings, 'httpProxy' | 'httpsProxy' | 'noProxy'>;

export interface ForwardProxy {
  variable: 'HTTP_PROXY' | 'HTTPS_PROXY';
  /** It has no credential, so it may be logged. It always has a port, since curl's default is not a URL's. */
  origin: string;
  credential?: { username: string; password: string };
}

/** The proxy is the cause of a failure. The message is a clause that holds neither its address nor its credential. */
export class ProxyError extends Error {}

/** What the proxy did wrong, if `error` or one of its causes is the proxy's. */
export function proxyFault(error: unknown): string | undefined {
  if (error instanceof ProxyError) return error.message;
  return error instanceof Error ? proxyFault(error.cause) : undefined;
}

/** Ends `sentence`, with the proxy's fault if there is one. Any other cause may quote a URL that holds a token. */
export function unanswered(sentence: string, error: unknown): string {
  const fault = proxyFault(error);
  return fault ? `${sentence}: ${fault}.` : `${sentence}.`;
}

/** Why a proxy would not pass a request on, from the status of its answer. */
export function proxyRefusal(variable: string, status: string): string {
  const meaning = /^40[17]$/.test(status)
    ? 'wants a user name and password, or refused those that it was sent'
    : 'does not allow that host, or could not reach it';
  return `the proxy in ${variable} ${meaning} (${status})`;
}

function portOf({ port, protocol }: URL): string {
  return port || (protocol === 'https:' ? '443' : '80');
}

/** The credential ends at the last `@`, since people paste passwords that hold `#`, `/` or `@` unescaped. */
const PROXY_URL = /^(?:([a-z][a-z\d]*):\/\/)?(?:([^:]*?)(?::(.*))?@)?([^@/?#\\]+)\/?$/i;

export function parseProxy(variable: ForwardProxy['variable'], text: string): ForwardProxy {
  const [, scheme = 'http', username, password = '', host] = PROXY_URL.exec(text.trim()) ?? [];
  const address = `${scheme}://${host}`;
  const credential = username ? { username: decoded(username), password: decoded(password) } : undefined;
  // Git would quote a credential that holds a line break in its error.
  const hasControl = /\p{Cc}/u.test(`${credential?.username}${credential?.password}`);
  if (!host || !/^https?$/i.test(scheme) || !URL.canParse(address) || hasControl)
    throw new ProxyError(`${variable} is not of the form http://[user:password@]host:port, or that with https`);
  const url = new URL(address);
  return { variable, origin: `${url.protocol}//${url.hostname}:${portOf(url)}`, credential };
}

export function proxyAuthorisation({ credential }: ForwardProxy): string | undefined {
  return credential && `Basic ${Buffer.from(`${credential.username}:${credential.password}`).toString('base64')}`;
}

/** One entry of NO_PROXY. It takes both curl's forms (CIDR ranges, a final dot) and undici's (`*.suffix`, a port). */
function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, written = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== portOf(url)) return false;
  const [name, host] = [bareHost(written.replace(/^\*?\./, '')), bareHost(url.hostname)];
  if (!ipaddr.isValid(host)) return host === name || host.endsWith(`.${name}`);
  const address = ipaddr.parse(host);
  if (!ipaddr.isValidCIDR(name)) return ipaddr.isValid(name) && `${ipaddr.parse(name)}` === `${address}`;
  const range = ipaddr.parseCIDR(name);
  return range[0].kind() === address.kind() && address.match(range);
}

export function isProxied({ httpProxy, httpsProxy, noProxy = '' }: ProxySettings, url: URL): boolean {
  const proxy = { 'http:': httpProxy, 'https:': httpsProxy }[url.protocol];
  return Boolean(proxy) && !noProxy.split(/[,\s]+/).some((entry) => entry && exempts(entry, url));
}

/** The proxy for `url`, if any. Git is handed the result and never sees NO_PROXY, so git and `fetch` always agree. */
export function proxyFor(settings: ProxySettings, url: URL): ForwardProxy | undefined {
  if (!isProxied(settings, url)) return undefined;
  return url.protocol === 'https:'
    ? parseProxy('HTTPS_PROXY', settings.httpsProxy ?? '')
    : parseProxy('HTTP_PROXY', settings.httpProxy ?? '');
}

/** Whether `url` names this machine. A server that listens everywhere is often called by `0.0.0.0`. */
export function isThisMachine({ hostname }: URL): boolean {
  const host = bareHost(hostname);
  if (!ipaddr.isValid(host)) return /(^|\.)localhost$/.test(host);
  return ['loopback', 'unspecified'].includes(ipaddr.process(host).range());
}
