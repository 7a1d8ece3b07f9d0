import { allItems, shellWord } from '@keystone/client';
import { type CodeHostConnection, hasCode } from '@keystone/contracts';
import type { Cli } from '../frame/index.ts';

export function noGrantAdvice({ namespace, sync_permissions }: CodeHostConnection): string {
  const linking = sync_permissions ? ' Or link your account on the host: keystone connection accounts' : '';
  return (
    `You read nothing of ${namespace} without a grant, even as an administrator.${linking}\n` +
    `Give yourself one with: keystone bulk grant me --connection ${shellWord(namespace)}`
  );
}

/** Tells an administrator who found nothing about the connections of which they can read nothing. */
export async function noteUnreadConnections({ api, json, note }: Cli): Promise<void> {
  if (json || (await api.checkPolicy({ action: 'org:admin' })).decision !== 'allow') return;
  try {
    const { id: principal_id } = await api.getMe();
    for (const connection of await allItems((cursor) => api.listConnections({ cursor }))) {
      if (connection.repositories === 0) continue;
      const { items } = await api.bulkGrant({ connection_id: connection.id, principal_id, preview: true });
      if (items.every(({ your_role }) => your_role === null)) note(noGrantAdvice(connection));
    }
  } catch (error) {
    // The answer is already printed, and this advice is no reason for the command to fail.
    if (!hasCode(error, 'auth.credential.forbidden', 'policy.denied', 'limit.bulk_spaces', 'bulk.spaces.not_found'))
      throw error;
  }
}
