import { OrganisationRole } from '@keystone/contracts';
import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { api } from '../../api/client.ts';
import { useSession } from '../../api/session.tsx';
import { Choice, UrlChoice } from '../../ui/choice.tsx';
import { FormButton } from '../../ui/form.tsx';
import { Page, SubPages } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { UrlTabs } from '../../ui/url-tabs.tsx';
import { Time, To } from '../../ui/values.tsx';
import { Invitations, Invite } from './invitations.tsx';
import { LeftBehind, LeftBehindNotice } from './left-behind.tsx';
import { EditPerson, Person, Standing } from './person.tsx';
import { rolesOffered } from './roles.ts';

function AddPerson(): ReactNode {
  return (
    <FormButton
      label="Add a person"
      submitLabel="Add"
      button={{ variant: 'default' }}
      submit={(form) =>
        api.createUser({
          name: form.text('name'),
          email: form.text('email'),
          role: form.text<OrganisationRole>('role'),
          password: form.optional('password'),
        })
      }
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <TextInput name="email" label="Email" inputMode="email" autoComplete="off" required />
      <Choice name="role" label="Role" options={rolesOffered(useSession())} defaultValue="member" />
      <TextInput
        name="password"
        type="password"
        label="First password"
        description="At least 8 characters. Leave it empty for someone who uses single sign-on."
        autoComplete="new-password"
      />
    </FormButton>
  );
}

function Directory(): ReactNode {
  const role = OrganisationRole.safeParse(useUrlParam('role')[0]).data;
  return (
    <PagedTable
      label="People"
      route="listUsers"
      input={{ role }}
      search="search"
      filters={
        <UrlChoice param="role" aria-label="Filter by role" none="Any role" options={OrganisationRole.options} />
      }
      empty="Nobody has this role."
      columns={{
        Name: (user) => <To path={`/people/${user.id}`}>{user.name}</To>,
        Email: (user) => user.email,
        Role: (user) => <Standing user={user} />,
        Added: (user) => <Time value={user.created_at} />,
      }}
      actions={(user) => <EditPerson user={user} />}
    />
  );
}

function Everyone(): ReactNode {
  return (
    <Page
      title="People"
      about="Members read the organisation space, guests only what they are granted, and administrators manage both."
      actions={
        <>
          <AddPerson />
          <Invite />
        </>
      }
    >
      {useUrlParam('tab')[0] !== 'left-behind' && <LeftBehindNotice />}
      <UrlTabs
        tabs={[
          { id: 'people', label: 'People', content: <Directory /> },
          { id: 'invitations', label: 'Invitations', content: <Invitations /> },
          { id: 'left-behind', label: 'Left behind', content: <LeftBehind /> },
        ]}
      />
    </Page>
  );
}

export default function People(): ReactNode {
  return (
    <SubPages>
      <Route index element={<Everyone />} />
      <Route path=":user_id" element={<Person />} />
    </SubPages>
  );
}
