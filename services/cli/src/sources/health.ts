import { allItems } from '@keystone/client';
import { Health, hasCode, type Request, UNHEALTHY } from '@keystone/contracts';
import { type Cli, cell, counted, EXIT, table } from '../frame/index.ts';

export function countsInWords(counts: Record<Health, number>): string {
  const present = Health.options.filter((health) => counts[health] > 0);
  const total = present.reduce((sum, health) => sum + counts[health], 0);
  const parts = present.map((health) => `${counts[health].toLocaleString('en')} ${health}`);
  return `${counted(total, 'source')}${total > 0 ? `: ${parts.join(', ')}` : ''}.`;
}

/** A connection that fails has no source yet for a new repository, so it is shown beside the sources. */
async function failingConnections(
  { api }: Cli,
  only?: string,
): Promise<{ id: string; namespace: string; error: string }[]> {
  const connections = await allItems((cursor) => api.listConnections({ cursor })).catch((error: unknown) => {
    // An API key may list sources, but not connections.
    if (!hasCode(error, 'auth.required')) throw error;
    return [];
  });
  return connections.flatMap(({ id, namespace, error }) =>
    error && (!only || only === id) ? { id, namespace, error } : [],
  );
}

export async function showHealth(cli: Cli, filter: Request<'listSourceHealth'>): Promise<void> {
  const list = (cursor?: string) => cli.api.listSourceHealth({ ...filter, limit: 1000, cursor });
  const first = await list();
  const items = await allItems(async (cursor) => (cursor ? list(cursor) : first));
  const connections = await failingConnections(cli, filter.connection_id);
  const sources = table(items, [
    'health',
    ['space', (one) => one.space_name],
    ['repository', (one) => one.repo_url],
    ['synced', (one) => one.synced_at],
    'error',
    'id',
  ]);
  const failing = items.filter(({ health }) => UNHEALTHY.includes(health));
  const advice = [
    ...new Set(failing.flatMap(({ error, advice }) => (error ? `${error}: ${advice}` : []))),
    ...connections.map(({ namespace, error }) => `The connection ${cell(namespace)} failed: ${cell(error)}`),
  ];
  const { counts } = first;
  cli.print(
    { items, next_cursor: null, counts, failed_connections: connections },
    [sources, '', ...advice, countsInWords(counts)].join('\n'),
  );
  if (failing.length + connections.length > 0) process.exitCode = EXIT.failed;
}
