import type { Settings } from '@keystone/contracts';
import { judgeArchiving } from './archive.ts';
import { type Finding, PATIENCE_MS, warning } from './finding.ts';
import { judgeIndexCache } from './index-cache.ts';

/** What only the running server knows. One that does not answer is another check's to report. */
export async function checkMetrics(url: string, { metricsToken, databaseUrl }: Settings): Promise<Finding[]> {
  const headers: Record<string, string> = metricsToken ? { authorization: `Bearer ${metricsToken}` } : {};
  const response = await fetch(`${url}/metrics`, { headers, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {});
  const text = await response?.text().catch(() => undefined);
  if (text?.includes('metrics.token.required'))
    return [
      warning('index cache', 'It was not checked. Give the server and this command the same KEYSTONE_METRICS_TOKEN.'),
    ];
  if (!response?.ok || !text) return [];
  // Postgres is asked directly, which also gives the reason for a failure.
  return [judgeIndexCache(text), databaseUrl ? undefined : judgeArchiving(text)].flatMap((found) => found ?? []);
}
