import type { ReactNode } from 'react';
import { Route, useNavigate } from 'react-router';
import { useMay } from '../../api/may.ts';
import { Page, SubPages } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { Muted, Tag, Time, To } from '../../ui/values.tsx';
import { whileSyncing } from '../sources/sync-status.tsx';
import { AddConnection } from './add-connection.tsx';
import { HOSTS } from './connection-fields.tsx';
import { ConnectionPage } from './connection-page.tsx';

function Connections(): ReactNode {
  const navigate = useNavigate();
  const owner = useMay('org:owner');
  const connect = <AddConnection label="Add a connection" onDone={({ id }) => navigate(`/code-hosts/${id}`)} />;
  return (
    <Page
      title="Connections"
      about="Connect GitHub, GitLab, Gitea, Confluence or Jira, and each repository, wiki space or project gets a space."
      actions={owner && connect}
    >
      <PagedTable
        label="Connections"
        route="listConnections"
        input={{}}
        refresh={whileSyncing}
        empty={owner ? 'Nothing is connected.' : 'Nothing is connected. An owner can add a connection.'}
        columns={{
          Connection: ({ id, namespace }) => <To path={`/code-hosts/${id}`}>{namespace}</To>,
          Host: ({ kind, url }) => (
            <>
              {HOSTS[kind]} <Muted>{new URL(url).host}</Muted>
            </>
          ),
          Status: (connection) => <Tag>{connection.status}</Tag>,
          Spaces: ({ repositories, repositories_failed }) => (
            <>
              {repositories.toLocaleString()}{' '}
              {repositories_failed > 0 && <Tag tone="red">{`${repositories_failed} failed`}</Tag>}
            </>
          ),
          Documents: ({ documents }) => documents.toLocaleString(),
          Permissions: ({ sync_permissions, repositories_lapsed }) =>
            repositories_lapsed > 0 ? <Tag tone="yellow">Lapsed</Tag> : sync_permissions ? 'Mirrored' : 'By hand',
          Synced: (connection) => <Time value={connection.synced_at} never="Never" />,
        }}
      />
    </Page>
  );
}

export default function CodeHosts(): ReactNode {
  return (
    <SubPages>
      <Route index element={<Connections />} />
      <Route path=":connection_id" element={<ConnectionPage />} />
    </SubPages>
  );
}
