import { SourceStatus } from '@keystone/contracts';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/client.ts';
import { UrlChoice } from '../../ui/choice.tsx';
import { FormButton } from '../../ui/form.tsx';
import { SpaceName } from '../../ui/names.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { SpacePicker } from '../../ui/pickers.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { Time, To } from '../../ui/values.tsx';
import { AddressFields, addressOf, IndexingFields, indexingOf } from './source-fields.tsx';
import { SourceLink, SyncStatus, whileSyncing } from './sync-status.tsx';

function AddSource({ space_id }: { space_id?: string }): ReactNode {
  const navigate = useNavigate();
  return (
    <FormButton
      label="Add source"
      undo={({ id }) => api.deleteSource({ source_id: id })}
      submitLabel="Add and index"
      wide
      submit={(form) =>
        api.createSource({ space_id: space_id ?? form.text('space_id'), ...addressOf(form), ...indexingOf(form) })
      }
      onDone={({ id }) => navigate(`/sources/${id}`)}
    >
      <AddressFields />
      {!space_id && (
        <SpacePicker name="space_id" needs="admin" label="Space" description="One that you are an admin of." required />
      )}
      <IndexingFields />
    </FormButton>
  );
}

/** The sources of one space, or of all that the person may read. */
export function SourceList({ space_id, mayAdd }: { space_id?: string; mayAdd: boolean }): ReactNode {
  const status = SourceStatus.safeParse(useUrlParam('status')[0]).data;
  const none = space_id ? (
    'No repository or folder has been added.'
  ) : (
    <>
      You can read no repository or folder. Add one, or <To path="/grant-requests">ask for access</To>.
    </>
  );
  return (
    <PagedTable
      label="Sources"
      route="listSources"
      input={{ space_id, status }}
      refresh={whileSyncing}
      filters={<UrlChoice param="status" aria-label="Status" none="Any status" options={SourceStatus.options} />}
      toolbar={mayAdd && <AddSource space_id={space_id} />}
      empty={status ? `No source is ${status}.` : none}
      columns={{
        Source: (source) => <SourceLink source={source} />,
        Space: !space_id && ((source) => <SpaceName id={source.space_id} />),
        Status: (source) => <SyncStatus source={source} />,
        Indexed: (source) => source.files_indexed.toLocaleString(),
        Skipped: ({ id, files_skipped }) =>
          files_skipped === 0 ? '0' : <To path={`/sources/${id}?files=skipped`}>{files_skipped.toLocaleString()}</To>,
        Synced: (source) => <Time value={source.synced_at} never="Never" />,
      }}
    />
  );
}
