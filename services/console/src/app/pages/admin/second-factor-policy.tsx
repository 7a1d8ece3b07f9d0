import { Checkbox, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useSession } from '../../api/session.tsx';
import { EditForm } from '../../ui/edit-form.tsx';
import { Section } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { To } from '../../ui/values.tsx';
import { isOwner } from './roles.ts';

export function SecondFactorPolicy(): ReactNode {
  const owner = isOwner(useSession());
  return (
    <Stack gap="md">
      <Section boxed title="Second factor" about="Only an owner changes this. It does not apply to single sign-on.">
        <EditForm
          read="getSecondFactorPolicy"
          input={{}}
          values={(form) => ({ required: form.checked('required') })}
          save={(_, { values, options }) => api.setSecondFactorPolicy(values, options)}
        >
          {({ required }) => (
            <Checkbox
              name="required"
              label="Require a second factor with every password"
              description="Every sign-in made with a password alone ends at once, MCP clients’ too. The people below add a second factor when they next sign in."
              defaultChecked={required}
              disabled={!owner}
            />
          )}
        </EditForm>
      </Section>
      <Section title="People with a password and no second factor">
        <PagedTable
          label="People without a second factor"
          route="listPeopleWithoutSecondFactor"
          input={{}}
          empty="Everyone who has a password has a second factor."
          columns={{
            Name: ({ id, name }) => <To path={`/people/${id}`}>{name}</To>,
            Email: ({ email }) => email,
            Role: ({ role }) => role,
          }}
        />
      </Section>
    </Stack>
  );
}
