import type { OrganisationRole, User } from '@keystone/contracts';
import { Alert, type ButtonProps, Checkbox, Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { type Session, useSession } from '../../api/session.tsx';
import { Choice } from '../../ui/choice.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { EditButton } from '../../ui/edit-form.tsx';
import { IN_ROW } from '../../ui/form.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Facts, Muted, Tag, Time, To } from '../../ui/values.tsx';
import { SecondFactorList } from '../password/second-factors.tsx';
import { LeftBehind } from './left-behind.tsx';
import { ReadableSpaces } from './reach.tsx';
import { rolesOffered } from './roles.ts';

const SIGN_IN_KINDS = { session: 'Browser or password', cli: 'The keystone command', client: 'Third-party client' };

function mayChange(session: Session, user: User): boolean {
  return rolesOffered(session).includes(user.role) && (session.me.operator || !user.operator);
}

export function Standing({ user }: { user: User }): ReactNode {
  return (
    <Group gap={4} wrap="nowrap">
      <Tag>{user.role}</Tag>
      {user.operator && <Tag tone="blue">operator</Tag>}
      {user.disabled && <Tag tone="red">disabled</Tag>}
    </Group>
  );
}

export function EditPerson({ user, button = IN_ROW }: { user: User; button?: ButtonProps }): ReactNode {
  const session = useSession();
  if (!mayChange(session, user)) return null;
  return (
    <EditButton
      title={`Edit ${user.name}`}
      button={button}
      read="getUser"
      input={{ user_id: user.id }}
      values={(form) => ({
        name: form.text('name'),
        role: form.text<OrganisationRole>('role'),
        disabled: form.checked('disabled'),
      })}
      save={(changes, { options }) => api.updateUser({ user_id: user.id, ...changes }, options)}
    >
      {({ name, role, disabled }) => (
        <>
          <TextInput name="name" label="Name" defaultValue={name} required data-autofocus />
          <Choice
            name="role"
            label="Role"
            options={user.operator ? [role] : [...new Set([...rolesOffered(session), role])]}
            defaultValue={role}
          />
          <Checkbox
            name="disabled"
            label="Disabled"
            description="Their sign-ins, clients, devices and keys stop working at once, and their webhooks are paused. Nothing that they wrote is removed."
            defaultChecked={disabled}
            disabled={user.operator}
          />
          {user.id === session.me.id && !user.operator && (
            <Alert color="yellow" p="sm" role="note">
              This is your own account. If you lower your role or disable it, only another administrator can undo that.
            </Alert>
          )}
        </>
      )}
    </EditButton>
  );
}

function SignIns({ user }: { user: User }): ReactNode {
  const changeable = mayChange(useSession(), user);
  return (
    <PagedTable
      label="Sign-ins"
      route="listSignIns"
      input={{ user_id: user.id }}
      empty="They are not signed in anywhere."
      columns={{
        Client: ({ client_name, kind }) => client_name ?? SIGN_IN_KINDS[kind],
        Started: ({ created_at }) => <Time value={created_at} />,
        Expires: ({ expires_at }) => <Time value={expires_at} />,
      }}
      actions={({ id, current }) =>
        changeable &&
        !current && (
          <ConfirmButton label="End" title="End this sign-in?" confirm={() => api.endSignIn({ sign_in_id: id })}>
            Its tokens stop working at once, and {user.name} must sign in there again.
          </ConfirmButton>
        )
      }
    />
  );
}

function ResetSecondFactors({ user }: { user: User }): ReactNode {
  const session = useSession();
  if (!mayChange(session, user) || user.id === session.me.id) return null;
  return (
    <ConfirmButton
      label="Reset"
      title={`Reset the second factors of ${user.name}?`}
      button={{ variant: 'light', mr: 'auto' }}
      confirm={() => api.resetSecondFactors({ user_id: user.id })}
    >
      This removes their passkeys, authenticator apps and recovery codes, and ends their sign-ins. Whoever has their
      password can then get in, so be sure that it is they who asked.
    </ConfirmButton>
  );
}

export function Person(): ReactNode {
  const { user_id = '' } = useParams();
  const session = useSession();
  const navigate = useNavigate();
  return (
    <Loaded query={useApi('getUser', { user_id })}>
      {(user) => (
        <Page
          title={user.name}
          back={{ to: '/people', label: 'People' }}
          actions={
            mayChange(session, user) && (
              <>
                <EditPerson user={user} button={{ variant: 'default' }} />
                {!user.operator && (
                  <ConfirmButton
                    label="Erase"
                    title={`Erase ${user.name}?`}
                    button={{ variant: 'light' }}
                    confirm={() => api.deleteUser({ user_id })}
                    onDone={() => navigate('/people')}
                  >
                    This removes their account, grants, sign-ins and devices, their personal space, their context
                    agent’s items and the text of their queries. It cannot be undone. To stop only their access, disable
                    them.
                  </ConfirmButton>
                )}
              </>
            )
          }
        >
          <Facts
            facts={{
              Email: user.email,
              Role: <Standing user={user} />,
              Groups: (
                <Group gap="0 1rem">
                  {user.groups.length === 0 && <Muted>None</Muted>}
                  {user.groups.map(({ id, name }) => (
                    <To key={id} path={`/groups/${id}`}>
                      {name}
                    </To>
                  ))}
                </Group>
              ),
              Added: <Time value={user.created_at} />,
            }}
          />
          <Section title={user.disabled ? 'What they left behind' : 'What they would leave behind'}>
            <LeftBehind user={user} />
          </Section>
          <Section title="What they can read">
            <ReadableSpaces user_id={user_id} />
          </Section>
          <Section title="Second factors">
            <SecondFactorList user_id={user_id} after={<ResetSecondFactors user={user} />} />
          </Section>
          <Section title="Sign-ins">
            <SignIns user={user} />
          </Section>
        </Page>
      )}
    </Loaded>
  );
}
