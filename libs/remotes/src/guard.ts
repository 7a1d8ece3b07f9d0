import { lookup } from 'node:dns/promises';
import { KeystoneError } from '@keystone/contracts';
import ipaddr from 'ipaddr.js';
import type { OutboundSettings } from './network-settings.ts';
import { bareHost } from './parse-remote.ts';
import { isProxied } from './proxy.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Only this block of IPv6 is handed out for the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** An IPv4 address that is written inside an IPv6 one (mapped, or behind NAT64) is checked as the IPv4 address. */
function unwrap(text: string): Address {
  const address = ipaddr.process(text);
  return address.range() === 'rfc6052' ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

function listsName(entry: string, host: string): boolean {
  return entry.startsWith('*.') ? host.endsWith(entry.slice(1)) : entry === host;
}

function lists(entry: string, host: string, address: Address): boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return range[0].kind() === address.kind() && address.match(range);
  }
  if (ipaddr.isValid(entry)) return unwrap(entry).toString() === address.toString();
  return listsName(entry, host);
}

/**
 * The outbound guard: whether Keystone may connect to `address`, which `host` resolved to. `allowedHosts` holds names,
 * `*.suffix` patterns, addresses and CIDR ranges.
 */
export function mayConnect(host: string, address: string, allowedHosts: readonly string[]): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = unwrap(address);
  return isPublic(parsed) || allowedHosts.some((entry) => lists(bareHost(entry), bareHost(host), parsed));
}

/** The addresses of a host that the guard allows. Connect to these and never to the name, which may resolve anew. */
export async function allowedAddresses(
  host: string,
  allowedHosts: readonly string[],
): Promise<{ address: string; family: number }[]> {
  const found = await lookup(bareHost(host), { all: true });
  const allowed = found.filter(({ address }) => mayConnect(host, address, allowedHosts));
  if (allowed.length > 0) return allowed;
  throw forbidden(host);
}

function forbidden(host: string): KeystoneError {
  return new KeystoneError('outbound.forbidden', `${host} is a private, loopback or link-local address.`);
}

/** A name with no dot, or under a domain that is kept for private networks. */
const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|home\.arpa)$/;

/**
 * The guard for a host that a proxy will resolve again. The proxy may choose any of the host's addresses, so all must be
 * allowed. A name that does not resolve here passes unless it is plainly local: on many networks only the proxy can
 * resolve outside names.
 */
export async function checkBeforeProxy(host: string, allowedHosts: readonly string[]): Promise<void> {
  const name = bareHost(host);
  if (allowedHosts.some((entry) => listsName(bareHost(entry), name))) return;
  const found = await lookup(name, { all: true }).catch(() => []);
  const allowed =
    found.length > 0 ? found.every(({ address }) => mayConnect(name, address, allowedHosts)) : !LOCAL_NAME.test(name);
  if (!allowed) throw forbidden(host);
}

/** Asks the guard about an address that is saved for later. It also rejects if the name must resolve and does not. */
export async function checkDestination(settings: OutboundSettings, url: URL): Promise<void> {
  await (isProxied(settings, url) ? checkBeforeProxy : allowedAddresses)(url.hostname, settings.allowedHosts);
}
