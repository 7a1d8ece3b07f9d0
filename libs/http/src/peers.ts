import { KeystoneError, type ServiceName } from '@keystone/contracts';
import { watchPeer } from '@keystone/runtime';

/** Where the services of other processes listen. */
export interface Peers {
  /** For a replica that is reached by https: the certificate authorities to trust, as PEM, if not Node's. */
  readonly authorities: string[] | undefined;
  /** It trusts those authorities. */
  readonly fetch: typeof fetch;
  /** The replicas of a service, in the order in which to try them. */
  urlsOf(service: ServiceName): Promise<string[]>;
  /** Moves a replica that did not answer to the back. */
  failed(url: string): void;
}

/** These failures come before anything was sent, so another replica can safely take the request. */
const NOT_CONNECTED = new Set(['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'ENOTFOUND', 'UND_ERR_CONNECT_TIMEOUT']);

function neverConnected(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ('code' in error && NOT_CONNECTED.has(String(error.code))) || neverConnected(error.cause);
}

/** A caller that has run out of time has learnt something of the replica, and one that has merely left has not. */
const hasLeft = (signal?: AbortSignal): boolean => signal?.aborted === true && signal.reason?.name !== 'TimeoutError';

export function addressOf(url: string): [host: string, port: number] {
  const { hostname, port, protocol } = new URL(url);
  return [hostname.replace(/^\[|\]$/g, ''), Number(port || (protocol === 'https:' ? 443 : 80))];
}

/**
 * Runs `attempt` against the first replica that accepts a connection. `lost` aborts if the network loses that replica
 * before the attempt ends, which is far sooner than a slow replica is given up. `caller` is the signal by which the
 * caller may end the attempt.
 */
export async function onPeer<Result>(
  peers: Peers,
  service: ServiceName,
  attempt: (url: string, lost: AbortSignal) => Promise<Result>,
  caller?: AbortSignal,
): Promise<Result> {
  let cause: unknown;
  for (const url of await peers.urlsOf(service)) {
    const lost = new AbortController();
    const unwatch = watchPeer(...addressOf(url), (error) => lost.abort(error));
    try {
      return await attempt(url, lost.signal);
    } catch (error) {
      if (error instanceof KeystoneError && error.code !== 'server.unreachable') throw error;
      cause = error;
      if (hasLeft(caller) && !lost.signal.aborted) break;
      peers.failed(url);
      if (!neverConnected(error)) break;
    } finally {
      unwatch();
    }
  }
  throw new KeystoneError('service.unavailable', `The ${service} service did not answer.`, {
    cause,
    headers: { 'retry-after': '1' },
  });
}
