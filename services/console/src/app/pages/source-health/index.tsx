import { Health, type SourceHealth as Item, SourceStatus } from '@keystone/contracts';
import { Alert, Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { UrlChoice } from '../../ui/choice.tsx';
import { inPlainWords } from '../../ui/explain.ts';
import { IN_ROW } from '../../ui/form.tsx';
import { Page } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { Mono, Muted, Tag, Time, To, type Tone } from '../../ui/values.tsx';

const REFRESH_MS = 5000;

const TONES: Record<Health, Tone> = {
  failed: 'red',
  gone: 'red',
  stale: 'yellow',
  overdue: 'yellow',
  syncing: 'blue',
  ok: 'green',
  excluded: 'gray',
};

const label = (health: Health): string => (health === 'ok' ? 'OK' : health);

/** A connection that fails has no source yet for a new repository, so it is shown beside the sources. */
function FailingConnections(): ReactNode {
  const { data } = useApi('listConnections', { limit: 1000 }, { refetchInterval: REFRESH_MS });
  return data?.items.map(
    ({ id, namespace, error }) =>
      error && (
        <Alert key={id} color="red" p="sm" role="note">
          The connection <To path={`/code-hosts/${id}`}>{namespace}</To> failed: {inPlainWords(error)}
        </Alert>
      ),
  );
}

function problemOf({ error, advice = '', health, connection_id }: Item): ReactNode {
  if (!error) return <Muted>{health === 'overdue' ? 'Its sync is over an hour late.' : 'None'}</Muted>;
  return (
    <>
      <Mono>{error}</Mono>
      <div>
        <Muted>{inPlainWords(advice)}</Muted>{' '}
        {connection_id && <To path={`/code-hosts/${connection_id}`}>Open the connection</To>}
      </div>
    </>
  );
}

export default function SourceHealth(): ReactNode {
  const status = SourceStatus.safeParse(useUrlParam('status')[0]).data;
  const retry = (
    <Button variant="default" component={Link} to="/spaces/bulk?change=sync&failed">
      Sync those that failed
    </Button>
  );
  return (
    <Page
      title="Source health"
      about="Every project and organisation source, worst first. You need no grant to see or sync one, and you see none of its content."
      actions={retry}
    >
      <FailingConnections />
      <PagedTable
        label="Source health"
        route="listSourceHealth"
        input={{ status }}
        refresh={() => REFRESH_MS}
        filters={<UrlChoice param="status" aria-label="Status" none="Any status" options={SourceStatus.options} />}
        notice={({ counts }) => (
          <Group gap="xs" role="status">
            {Health.options
              .filter((health) => counts[health] > 0)
              .map((health) => (
                <Tag key={health} tone={TONES[health]}>{`${counts[health].toLocaleString()} ${label(health)}`}</Tag>
              ))}
          </Group>
        )}
        empty={status ? `No source is ${status}.` : 'No project or organisation source has been added.'}
        columns={{
          Space: ({ space_id, space_name, repo_url }) => (
            <>
              <To path={`/spaces/${space_id}`}>{space_name}</To>
              <div>
                <Muted>{repo_url ?? 'A path on the server'}</Muted>
              </div>
            </>
          ),
          Health: ({ health }) => <Tag tone={TONES[health]}>{label(health)}</Tag>,
          Synced: ({ synced_at }) => <Time value={synced_at} never="Never" />,
          Problem: problemOf,
        }}
        actions={({ space_id, health }) =>
          health !== 'excluded' && (
            <ActionButton
              {...IN_ROW}
              done="A sync of the space is queued."
              action={() => api.bulkSync({ space_ids: [space_id] })}
            >
              Sync
            </ActionButton>
          )
        }
      />
    </Page>
  );
}
