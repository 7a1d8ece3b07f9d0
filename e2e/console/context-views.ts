import { connectClient, connectionSettled, mockCodeHost } from '@keystone/testkit';
import type { Seeded, Views } from './seed.ts';

async function connectCodeHost({ owner, ana, typed, run }: Seeded): Promise<string> {
  const host = await mockCodeHost(run, 'github');
  await host.add('acme/ledger', { 'README.md': typed('Double-entry bookkeeping.') });
  await host.add('acme/sandbox', { 'README.md': 'Experiments.' });
  const { url, token } = host;
  const { id } = await owner.api.createConnection({
    kind: 'github',
    namespace: 'acme',
    url,
    token,
    exclude: ['sandbox'],
    sync_permissions: true,
  });
  await owner.api.setCodeHostLink({ connection_id: id, user_id: ana.id, host_user_id: '583231' });
  await connectionSettled(owner, id);
  return id;
}

export const contextViews: Views = async (seeded) => {
  const { owner, ana, space_id, source_id, document_id, attribution_id, typed } = seeded;
  const connection_id = await connectCodeHost(seeded);
  await connectClient(owner);
  await ana.api.createGrantRequest({ repo_url: 'acme/ledger', reason: typed('For the audit') });
  await owner.api.createGrantRequest({ repo_url: 'acme/payroll', reason: typed('For the audit') });
  const space = `spaces/${space_id}`;
  return {
    start: 'start',
    'search-empty': 'search',
    search: `search?${new URLSearchParams({ q: typed('where are failed payments retried?'), space: space_id, budget: '700' })}`,
    file: `search/file?source=${source_id}&path=billing/retry.py&lines=3-6`,
    'search-exact': 'search?mode=exact&q=retry',
    'search-symbol': 'search?mode=symbol&q=GITHUB_TOKEN',
    browse: 'browse',
    folder: `browse?source=${source_id}&path=billing`,
    spaces: 'spaces',
    space,
    documents: `${space}?tab=documents`,
    document: `${space}/documents/${document_id}`,
    grants: `${space}?tab=grants`,
    readers: `${space}?tab=readers`,
    'space-settings': `${space}?tab=settings`,
    bulk: 'spaces/bulk',
    'grant-requests': 'grant-requests',
    'source-health': 'source-health',
    sources: 'sources',
    source: `sources/${source_id}`,
    'code-hosts': 'code-hosts',
    'code-host': `code-hosts/${connection_id}`,
    'code-host-skipped': `code-hosts/${connection_id}?tab=skipped`,
    'code-host-people': `code-hosts/${connection_id}?tab=people`,
    connect: 'connect',
    'sign-ins': 'connect?tab=sign-ins',
    'my-devices': 'connect?tab=devices',
    'my-code-hosts': 'connect?tab=code-hosts',
    password: 'password',
    audit: 'audit',
    retrieval: `retrievals/${attribution_id}`,
    exposure: 'audit?tab=exposure&path=billing/retry.py',
    verify: 'audit?tab=verify',
    'audit-settings': 'audit?tab=settings',
    usage: 'usage',
    adoption: 'adoption',
    'not-found': 'nowhere',
  };
};
