import { isLoopback, type Problem, type Settings } from '@keystone/contracts';
import { proxyFault } from '@keystone/remotes';
import type { Readiness } from '../probes.ts';
import { type Finding, failed, ok, PATIENCE_MS, warning } from './finding.ts';

/** What the process at `url` says of itself. `advice` is for when nothing of Keystone's answers. */
export async function checkProcess(check: string, url: string, advice: string, get = fetch): Promise<Finding> {
  let reason = '';
  const answer = await get(`${url}/readyz`, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => {
      reason = `HTTP ${response.status}`;
      return response.json() as Promise<Readiness | Problem | null>;
    })
    .catch((error: Error) => {
      reason ||= proxyFault(error) ?? (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.name;
      return undefined;
    });
  if (answer?.status === 'ready') return ok(check, `${url} is ready, and a test job passed through its queue.`);
  if (answer?.status === 503) return failed(check, `${url} is not ready. ${answer.detail}`);
  if (answer?.status !== 'degraded') return warning(check, `No Keystone answers at ${url} (${reason}). ${advice}`);
  const { missing_services: missing, queue, storage } = answer;
  const faults = [
    missing.length > 0 && `No process runs ${missing.join(', ')}.`,
    queue === 'down' && 'A test job did not pass through its queue. Its log says why.',
    storage && `${storage} New content is refused. Make room.`,
  ];
  return failed(check, [`${url} is degraded.`, ...faults.filter(Boolean)].join(' '));
}

export function checkExposure({ publicUrl, host, trustedProxies }: Settings): Finding[] {
  if (!publicUrl) {
    const everywhere = host === '0.0.0.0' || host === '::';
    return everywhere
      ? [warning('public URL', 'Requests under a host name are refused. Set KEYSTONE_PUBLIC_URL.')]
      : [];
  }
  const url = new URL(publicUrl);
  if (url.protocol === 'http:' && !isLoopback(url))
    return [warning('TLS', 'Passwords travel in the clear, and MCP clients may refuse to sign in. Use https.')];
  // Keystone does not serve TLS itself, so an https URL means that there is a proxy.
  if (url.protocol === 'https:' && trustedProxies.length === 0)
    return [warning('proxy', 'Sign-in limits count every client as the proxy. Set KEYSTONE_TRUSTED_PROXIES.')];
  return [];
}
