import { type CodeHostConnection, SITE_CONTENT } from '@keystone/contracts';
import { Alert, Box, Button, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { api } from '../../api/client.ts';
import { useMay } from '../../api/may.ts';
import { useApi } from '../../api/queries.ts';
import { existing } from '../../api/stale-page.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { EditButton } from '../../ui/edit-form.tsx';
import { inPlainWords } from '../../ui/explain.ts';
import { FormButton, IN_ROW } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { Page } from '../../ui/page.tsx';
import { type ItemOf, PagedTable } from '../../ui/paged-table.tsx';
import { PersonPicker } from '../../ui/pickers.tsx';
import { Loaded, Warning } from '../../ui/states.tsx';
import { UrlTabs } from '../../ui/url-tabs.tsx';
import { counted, Facts, inWords, Mono, Muted, Tag, Time, To } from '../../ui/values.tsx';
import { PushWebhook } from '../sources/push-webhook.tsx';
import { whileSyncing } from '../sources/sync-status.tsx';
import { ConnectionFields, HOSTS, settingsOf, unitsOf } from './connection-fields.tsx';
import { NoGrant } from './no-grant.tsx';

/** A repository counts as connected only once its source has synced. */
function stateOf(
  { status, source_status }: ItemOf<'listConnectionRepositories'>,
  { kind }: CodeHostConnection,
): string {
  return status === 'connected' && !SITE_CONTENT[kind] && source_status !== 'ready'
    ? (source_status ?? 'queued')
    : status;
}

function Repositories({ connection }: { connection: CodeHostConnection }): ReactNode {
  const [unit, units] = unitsOf(connection.kind);
  return (
    <PagedTable
      key={connection.status}
      label={inWords(units)}
      route="listConnectionRepositories"
      input={{ connection_id: connection.id }}
      refresh={(items) =>
        whileSyncing([connection, ...items.map(({ source_status }) => ({ status: source_status ?? 'ready' }))])
      }
      empty={`No ${unit} has been seen yet.`}
      columns={{
        [inWords(unit)]: ({ name, space_id }) => (space_id ? <To path={`/spaces/${space_id}`}>{name}</To> : name),
        Status: (repository) => {
          const state = stateOf(repository, connection);
          return <Tag tone={state === 'connected' ? 'green' : undefined}>{state}</Tag>;
        },
        Documents: connection.content.length > 0 && ((repository) => repository.documents.toLocaleString()),
        'Readers on the host': connection.sync_permissions && ((repository) => repository.readers.toLocaleString()),
        Mirrored:
          connection.sync_permissions &&
          ((repository) => <Time value={repository.permissions_synced_at} never="Never" />),
        Problem: (repository) => <Muted>{inPlainWords(repository.error ?? 'None')}</Muted>,
      }}
      actions={({ name, status }) =>
        status === 'removed' && (
          <ActionButton
            {...IN_ROW}
            action={() => api.restoreConnectionRepository({ connection_id: connection.id, repository: name })}
          >
            Connect again
          </ActionButton>
        )
      }
    />
  );
}

function Skipped({ connection }: { connection: CodeHostConnection }): ReactNode {
  return (
    <PagedTable
      key={connection.status}
      label="Skipped documents"
      route="listConnectionSkipped"
      input={{ connection_id: connection.id }}
      empty="No issue, review or page was skipped."
      columns={{
        In: (item) => item.repository,
        Item: (item) => <Mono>{item.key}</Mono>,
        Why: (item) => <Muted>{item.detail}</Muted>,
      }}
    />
  );
}

async function addLink(connection_id: string, form: FormValues): Promise<unknown> {
  const [user_id, host_user_id] = [form.text('user_id'), form.text('host_user_id').trim()];
  const held = await existing(api.getCodeHostLink({ connection_id, user_id }), 'connection.link.not_found');
  if (held && held.host_user_id !== host_user_id)
    throw new Error(`${held.email} is linked to the account ${held.login ?? held.host_user_id}. Use Unlink first.`);
  return held ?? api.setCodeHostLink({ connection_id, user_id, host_user_id });
}

function Links({ connection, owner }: { connection: CodeHostConnection; owner: boolean }): ReactNode {
  const connection_id = connection.id;
  const isNumeric = !SITE_CONTENT[connection.kind];
  const add = (
    <FormButton label="Link a person" submitLabel="Link" submit={(form) => addLink(connection_id, form)}>
      <PersonPicker name="user_id" label="Person" required />
      <TextInput
        name="host_user_id"
        label={
          isNumeric ? 'Their account’s numeric id on the host' : 'Their account id, or on Data Center their user key'
        }
        description="They get whatever that account may read."
        inputMode={isNumeric ? 'numeric' : 'text'}
        required
      />
    </FormButton>
  );
  return (
    <PagedTable
      label="Linked people"
      route="listCodeHostLinks"
      input={{ connection_id }}
      toolbar={owner && add}
      empty="Nobody is linked, so no grant is mirrored."
      columns={{
        Person: (link) => link.email,
        Account: (link) => (
          <>
            {link.login}{' '}
            <Muted>
              <Mono>{link.host_user_id}</Mono>
            </Muted>
          </>
        ),
        Linked: (link) => <Time value={link.created_at} />,
      }}
      actions={({ user_id, email }) => (
        <ConfirmButton
          label="Unlink"
          title={`Unlink ${email}?`}
          confirm={() => api.deleteCodeHostLink({ connection_id, user_id })}
        >
          They lose every grant that is mirrored from this host.
        </ConfirmButton>
      )}
    />
  );
}

function ConnectionView({ connection }: { connection: CodeHostConnection }): ReactNode {
  const { id: connection_id, kind, namespace } = connection;
  const units = unitsOf(kind);
  const navigate = useNavigate();
  const owner = useMay('org:owner');
  const actions = (
    <>
      <ActionButton action={() => api.syncConnection({ connection_id })}>Sync now</ActionButton>
      <Button variant="default" component={Link} to={`/spaces/bulk?connection=${connection_id}`}>
        Grant access
      </Button>
      {owner && (
        <>
          <EditButton
            title="Edit connection"
            wide
            read="getConnection"
            input={{ connection_id }}
            values={(form) => settingsOf(kind, form)}
            save={(changes, { options }) => api.updateConnection({ connection_id, ...changes }, options)}
          >
            {(now) => <ConnectionFields kind={kind} connection={now} />}
          </EditButton>
          <ConfirmButton
            label="Disconnect"
            title={`Disconnect ${namespace}?`}
            button={{ variant: 'light' }}
            confirm={() => api.deleteConnection({ connection_id })}
            onDone={() => navigate('/code-hosts')}
          >
            This deletes the stored credential, all that was indexed from {counted(connection.repositories, ...units)},
            and every mirrored grant. The spaces stay.
          </ConfirmButton>
        </>
      )}
    </>
  );
  return (
    <Page
      title={namespace}
      about={`${HOSTS[connection.kind]} at ${connection.url}`}
      back={{ to: '/code-hosts', label: 'Connections' }}
      actions={actions}
    >
      {connection.error && (
        <Alert color="red" title="The last sync failed" p="sm">
          {inPlainWords(connection.error)}
        </Alert>
      )}
      <Warning of={connection} />
      <NoGrant connection={connection} />
      <Box className="panel" p="md">
        <Facts
          facts={{
            Status: <Tag>{connection.status}</Tag>,
            Permissions: connection.sync_permissions ? 'Mirrored from the host' : 'Granted by hand',
            'More branches and tags': connection.refs.length > 0 && <Mono>{connection.refs.join(', ')}</Mono>,
            Documents:
              connection.content.length > 0 &&
              `${connection.documents.toLocaleString()} (${connection.content.join(', ')})`,
            'Push webhook': !SITE_CONTENT[kind] && owner && (
              <PushWebhook
                isOn={connection.has_webhook}
                create={() => api.createConnectionWebhook({ connection_id })}
                remove={() => api.deleteConnectionWebhook({ connection_id })}
              />
            ),
            'Last sync': <Time value={connection.synced_at} never="Never" />,
            'Next sync': <Time value={connection.next_sync_at} />,
            'OAuth callback': <Mono>{connection.redirect_uri}</Mono>,
          }}
        />
      </Box>
      <UrlTabs
        tabs={[
          { id: 'repositories', label: inWords(units[1]), content: <Repositories connection={connection} /> },
          { id: 'people', label: 'Linked people', content: <Links connection={connection} owner={owner} /> },
          {
            id: 'skipped',
            label: `Skipped (${connection.documents_skipped.toLocaleString()})`,
            content: <Skipped connection={connection} />,
          },
        ]}
      />
    </Page>
  );
}

export function ConnectionPage(): ReactNode {
  const { connection_id = '' } = useParams();
  const connection = useApi(
    'getConnection',
    { connection_id },
    { refetchInterval: ({ state }) => whileSyncing(state.data ? [state.data] : []) },
  );
  return <Loaded query={connection}>{(data) => <ConnectionView connection={data} />}</Loaded>;
}
