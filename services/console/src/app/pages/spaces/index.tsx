import type { Space } from '@keystone/contracts';
import { Button, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, Route, useNavigate } from 'react-router';
import { api } from '../../api/client.ts';
import { useMay } from '../../api/may.ts';
import { FormButton } from '../../ui/form.tsx';
import { Page, SubPages } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { inWords, Muted, Tag, Time, To } from '../../ui/values.tsx';
import { BulkPage } from './bulk.tsx';
import { DocumentPage } from './document-page.tsx';
import { SpacePage } from './space-page.tsx';

function searched({ role, confirmed, trusted, level }: Space): ReactNode {
  if (level === 'project' && !confirmed)
    return <Tag tone={trusted ? 'gray' : 'yellow'}>{trusted ? 'Only for those who accept it' : 'Unconfirmed'}</Tag>;
  return <Muted>{role ? 'Yes' : 'For its readers'}</Muted>;
}

function SpaceList(): ReactNode {
  const navigate = useNavigate();
  const create = useMay('space:create') && (
    <>
      <Button variant="default" component={Link} to="/spaces/bulk">
        Change many
      </Button>
      <FormButton
        label="New space"
        undo={({ id }) => api.deleteSpace({ space_id: id })}
        submitLabel="Create"
        submit={(form) => api.createSpace({ name: form.text('name') })}
        onDone={({ id }) => navigate(`/spaces/${id}`)}
      >
        <TextInput
          name="name"
          label="Name"
          description="You become its admin. Nobody else reads it without a grant."
          required
          data-autofocus
        />
      </FormButton>
    </>
  );
  return (
    <Page title="Spaces" about="Each space holds sources and documents, and says who may read them." actions={create}>
      <PagedTable
        label="Spaces"
        route="listSpaces"
        input={{}}
        search="search"
        empty="You can see no space yet."
        columns={{
          Name: ({ id, name }) => <To path={`/spaces/${id}`}>{name}</To>,
          Level: (space) => inWords(space.level),
          'Your role': ({ role }) => (role ? <Tag>{role}</Tag> : <Muted>None</Muted>),
          'Searched by default': searched,
          Created: (space) => <Time value={space.created_at} />,
        }}
      />
    </Page>
  );
}

export default function Spaces(): ReactNode {
  return (
    <SubPages>
      <Route index element={<SpaceList />} />
      <Route path="bulk" element={<BulkPage />} />
      <Route path=":space_id" element={<SpacePage />} />
      <Route path=":space_id/documents/:document_id" element={<DocumentPage />} />
    </SubPages>
  );
}
