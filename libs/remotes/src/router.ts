import { isIP, type LookupFunction } from 'node:net';
import { hasCode } from '@keystone/contracts';
import { Agent, buildConnector, Dispatcher, ProxyAgent, fetch as undiciFetch } from 'undici';
import { trustedAuthorities } from './authorities.ts';
import { allowedAddresses, checkBeforeProxy } from './guard.ts';
import { finishAtLastChunk } from './last-chunk.ts';
import type { NetworkSettings } from './network-settings.ts';
import { bareHost } from './parse-remote.ts';
import { type ForwardProxy, isThisMachine, ProxyError, proxyAuthorisation, proxyFor, proxyRefusal } from './proxy.ts';

export interface RouterOptions {
  /** Puts every connection behind the outbound guard, with these exceptions. */
  allowedHosts?: readonly string[];
  /** How long a connection may be silent, if not undici's five minutes. */
  silenceMs?: number;
}

function guardedAgent(allowedHosts: readonly string[], ca: string[] | undefined): Agent {
  const lookup: LookupFunction = (host, { all }, done) =>
    allowedAddresses(host, allowedHosts).then(
      (found) => (all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family)),
      (error) => done(error, ''),
    );
  const connect = buildConnector({ lookup, ca });
  return new Agent({
    connect(options, done) {
      // Node skips the guarded DNS lookup for a literal address, so such an address is checked here.
      if (!isIP(bareHost(options.hostname))) return connect(options, done);
      allowedAddresses(options.hostname, allowedHosts).then(
        () => connect(options, done),
        (error) => done(error, null),
      );
    },
  });
}

/** undici gives a proxy's status only in these messages. */
const REFUSED = /^Proxy (?:response|Authentication Required) \((\d+)\)/;
/** The only name that is resolved and the only socket that is opened are the proxy's. */
const NOT_CONNECTED = /^(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|UND_ERR_PRX_)/;

function blamingProxy({ variable }: ForwardProxy, error: NodeJS.ErrnoException): Error {
  const [, status] = REFUSED.exec(error.message) ?? [];
  if (status) return new ProxyError(proxyRefusal(variable, status));
  const timedOut = error.code === 'UND_ERR_CONNECT_TIMEOUT';
  if (!timedOut && !NOT_CONNECTED.test(error.code ?? '')) return error;
  return new ProxyError(`no connection was made through the proxy in ${variable} (${error.code})`);
}

/** Sends each request, after a redirect too, either directly or through its proxy. */
export class Router extends Dispatcher {
  readonly #settings: NetworkSettings;
  readonly #options: RouterOptions;
  readonly #ca: string[] | undefined;
  readonly #direct: Agent;
  readonly #proxies = new Map<string, ProxyAgent>();

  constructor(settings: NetworkSettings, options: RouterOptions) {
    super();
    const ca = trustedAuthorities(settings);
    this.#settings = settings;
    this.#options = options;
    this.#ca = ca;
    this.#direct = options.allowedHosts ? guardedAgent(options.allowedHosts, ca) : new Agent({ connect: { ca } });
  }

  readonly fetch: typeof fetch = async (input, init) => {
    // This copy of undici does not accept Node's own Request and FormData, so the request is passed on in parts.
    const request = new Request(input, init);
    const { url, method, redirect } = request;
    const body = request.body ? await request.blob() : undefined;
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const options = { method, headers: [...request.headers], body, redirect, signal, dispatcher: this };
    const response = await undiciFetch(url, options as Parameters<typeof undiciFetch>[1]).catch((error: Error) => {
      throw hasCode(error.cause, 'outbound.forbidden') ? error.cause : error;
    });
    return asNodeResponse(response as unknown as Response);
  };

  override dispatch(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    const { silenceMs } = this.#options;
    finishAtLastChunk(handler);
    this.#send({ ...request, headersTimeout: silenceMs, bodyTimeout: silenceMs }, handler).catch((error: Error) =>
      handler.onError?.(error),
    );
    return true;
  }

  async #send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): Promise<void> {
    const { allowedHosts } = this.#options;
    const url = new URL(request.origin ?? '');
    const proxy = !allowedHosts && isThisMachine(url) ? undefined : proxyFor(this.#settings, url);
    if (!proxy) return void this.#direct.dispatch(request, handler);
    if (allowedHosts) await checkBeforeProxy(url.hostname, allowedHosts);
    const { onError } = handler;
    handler.onError = (error) => onError?.call(handler, blamingProxy(proxy, error));
    // Some proxies close the connection after a plain http answer without saying so, and a request that reused it would fail.
    this.#agentOf(proxy).dispatch(url.protocol === 'http:' ? { ...request, reset: true } : request, handler);
  }

  #agentOf(proxy: ForwardProxy): ProxyAgent {
    const tls = { ca: this.#ca };
    const agent =
      this.#proxies.get(proxy.variable) ??
      // Plain http is not tunnelled, since proxies commonly allow CONNECT only to port 443.
      new ProxyAgent({
        uri: proxy.origin,
        token: proxyAuthorisation(proxy),
        proxyTunnel: false,
        proxyTls: tls,
        requestTls: tls,
      });
    this.#proxies.set(proxy.variable, agent);
    return agent;
  }
}

/** Clients such as openid-client check `instanceof Response`. */
function asNodeResponse(original: Response): Response {
  const { body, status, statusText, headers } = original;
  // The getters keep the original alive: undici cancels the unread body of a response that is garbage collected.
  return Object.defineProperties(new Response(body, { status, statusText, headers: [...headers] }), {
    url: { get: () => original.url },
    redirected: { get: () => original.redirected },
  });
}
