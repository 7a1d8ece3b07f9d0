import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { SecureContextOptions } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { trustedAuthorities } from './authorities.ts';
import type { NetworkSettings } from './network-settings.ts';
import { isThisMachine, proxyAuthorisation, proxyFor } from './proxy.ts';

/**
 * The route that `operatorFetch` takes to `url`, for a library that uses `node:http`. `own` holds that server's own
 * authority, and a client certificate for it.
 */
export function operatorAgent(
  settings: NetworkSettings,
  url: URL,
  own: { ca?: string; cert?: string; key?: string },
): HttpAgent {
  const authorities = trustedAuthorities(settings);
  const tls: SecureContextOptions = { ...own, ca: own.ca ? [...(authorities ?? []), own.ca] : authorities };
  const secure = url.protocol === 'https:';
  const proxy = isThisMachine(url) ? undefined : proxyFor(settings, url);
  if (!proxy) return secure ? new HttpsAgent({ keepAlive: true, ...tls }) : new HttpAgent({ keepAlive: true });

  // The credential is a header and not part of the URL, which these agents write to their debug log.
  const authorisation = proxyAuthorisation(proxy);
  const options = { ca: authorities, headers: authorisation ? { 'Proxy-Authorization': authorisation } : {} };
  if (!secure) return new HttpProxyAgent(proxy.origin, options);
  // The constructor's TLS options are for the proxy, and each request's are for the server behind it.
  const agent = new HttpsProxyAgent(proxy.origin, options);
  const connect = agent.connect.bind(agent);
  agent.connect = (request, target) => connect(request, { ...target, ...tls });
  return agent;
}
