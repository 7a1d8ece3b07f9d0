import type { CodeHostConnection } from '@keystone/contracts';
import { Alert, Button, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { useSession } from '../../api/session.tsx';
import { ActionButton } from '../../ui/action-button.tsx';
import { counted, To } from '../../ui/values.tsx';
import { isSyncing } from '../sources/sync-status.tsx';
import { unitsOf } from './connection-fields.tsx';

/** Whether the host is still listing what it holds for the first time, so that a grant would miss some of it. */
export function isListing(connection: CodeHostConnection): boolean {
  return isSyncing(connection) && connection.synced_at === null && !connection.error;
}

/** Tells an administrator who can read nothing of a connection why, and offers the grant. */
export function NoGrant({ connection }: { connection: CodeHostConnection }): ReactNode {
  const { id: connection_id, namespace, repositories, kind, sync_permissions } = connection;
  const toMe = { connection_id, principal_id: useSession().me.id };
  const { data } = useQuery({
    queryKey: ['own roles', connection_id, repositories],
    queryFn: () => api.bulkGrant({ ...toMe, preview: true }),
    enabled: repositories > 0 && !isListing(connection),
  });
  if (!data?.items.every(({ your_role }) => your_role === null)) return null;
  return (
    <Alert color="yellow" p="sm" role="note">
      <Group gap="xs">
        <Text flex="1 1 20rem">
          {namespace} has {counted(repositories, ...unitsOf(kind))}, but your searches find nothing there: even an
          administrator needs a grant.{' '}
          {sync_permissions && (
            <>
              You get the host’s own by <To path="/connect?tab=code-hosts">linking your account</To>.
            </>
          )}
        </Text>
        <ActionButton
          size="xs"
          variant="filled"
          done={`You can now search ${namespace}.`}
          action={() => api.bulkGrant(toMe)}
        >
          Make me a reader
        </ActionButton>
        <Button size="xs" variant="default" component={Link} to={`/spaces/bulk?connection=${connection_id}`}>
          Grant to others
        </Button>
      </Group>
    </Alert>
  );
}

/** The same for every connection, on a page that is empty because the administrator can read no source at all. */
export function NoGrants(): ReactNode {
  const { administrator } = useSession();
  const sources = useApi('listSources', { limit: 1 }, { enabled: administrator });
  const readsNothing = sources.data?.items.length === 0;
  const { data } = useApi('listConnections', {}, { enabled: readsNothing });
  return readsNothing && data?.items.map((connection) => <NoGrant key={connection.id} connection={connection} />);
}
