import type { CodeHostConnection } from '@keystone/contracts';
import { Group, Loader, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { inPlainWords } from '../../ui/explain.ts';
import { counted, To } from '../../ui/values.tsx';
import { unitsOf } from '../code-hosts/connection-fields.tsx';
import { isListing, NoGrant } from '../code-hosts/no-grant.tsx';
import { whileSyncing } from '../sources/sync-status.tsx';

function progressOf(connection: CodeHostConnection): string {
  const { kind, repositories, repositories_failed: failed, error } = connection;
  const found = counted(repositories, ...unitsOf(kind));
  if (isListing(connection)) return `is being listed: ${found} so far.`;
  if (error) return `failed: ${inPlainWords(error)}`;
  if (repositories === 0) return 'is connected, but the credential sees nothing there that the connection takes.';
  return `is connected, with ${found}.${failed > 0 ? ` ${failed.toLocaleString()} cannot be synced.` : ''}`;
}

/** How far each connection has come, and the grant that an administrator needs to search it. */
export function FirstConnections(): ReactNode {
  const { data } = useApi(
    'listConnections',
    {},
    { refetchInterval: ({ state }) => whileSyncing(state.data?.items ?? []) },
  );
  return data?.items.map((connection) => (
    <div key={connection.id}>
      <Group gap="xs" mb="xs" wrap="nowrap">
        {isListing(connection) && <Loader size="xs" color="gray" />}
        <Text role="status">
          <To path={`/code-hosts/${connection.id}`}>{connection.namespace}</To> {progressOf(connection)}
        </Text>
      </Group>
      <NoGrant connection={connection} />
    </div>
  ));
}
