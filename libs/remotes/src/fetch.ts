import type { NetworkSettings, OutboundSettings } from './network-settings.ts';
import type { Router, RouterOptions } from './router.ts';

/** undici is loaded by the first request, which many commands and processes never make. */
function routed(settings: NetworkSettings, options: RouterOptions): typeof fetch {
  let router: Router | undefined;
  return async (input, init) => {
    const { Router } = await import('./router.ts');
    router ??= new Router(settings, options);
    return router.fetch(input, init);
  };
}

/** Callers with the same settings share their connections. */
function shared<Settings extends object>(make: (settings: Settings) => typeof fetch): typeof make {
  const made = new WeakMap<Settings, typeof fetch>();
  return (settings) => {
    const found = made.get(settings) ?? make(settings);
    made.set(settings, found);
    return found;
  };
}

/**
 * `fetch` for addresses that users supply. Each request, after a redirect too, goes only to a host that the guard allows;
 * otherwise the call rejects with `outbound.forbidden`. Only NO_PROXY exempts a host from the proxy.
 */
export const guardedFetch = shared((settings: OutboundSettings) =>
  routed(settings, { allowedHosts: settings.allowedHosts }),
);

/** `fetch` for an address that whoever runs the program has set. It has no guard, and loopback is never proxied. */
export const operatorFetch = shared((settings: NetworkSettings) =>
  settings.httpProxy || settings.httpsProxy || settings.caFile
    ? routed(settings, {})
    : (input, init) => fetch(input, init),
);

/** `fetch` for another process of this deployment. It is never proxied. */
export function peerFetch({ caFile }: Pick<NetworkSettings, 'caFile'>): typeof fetch {
  const overTls = operatorFetch({ caFile });
  return (url, init) => (`${url}`.startsWith('https:') ? overTls : fetch)(url, init);
}

/** `operatorFetch` for a long download, which is given up when it has been silent for `silenceMs`. */
export function downloadFetch(settings: NetworkSettings, silenceMs: number): typeof fetch {
  return routed(settings, { silenceMs });
}
