import { allItems } from '@keystone/client';
import type { Grant, Space, SpaceRole } from '@keystone/contracts';
import { Alert } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useMay } from '../../api/may.ts';
import { useSession } from '../../api/session.tsx';
import { existing, ifAsShown } from '../../api/stale-page.ts';
import { Choice } from '../../ui/choice.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { EditButton } from '../../ui/edit-form.tsx';
import { FormButton, IN_ROW } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { PagedTable } from '../../ui/paged-table.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Muted, Tag, Time } from '../../ui/values.tsx';
import { GrantFields, KINDS, rolesFor } from './grant-fields.tsx';

/** Warns of what is lost by removing the space's last admin grant, or the person's own. */
function AdminWarning({ grant, space }: { grant: Grant; space: Space }): ReactNode {
  const { me, administrator } = useSession();
  const { space_id, principal_id } = grant;
  // Administrators are the organisation space's admins with no grant.
  const matters = grant.role === 'admin' && space.level === 'project';
  const grants = useQuery({
    queryKey: ['every grant', space_id],
    queryFn: () => allItems((cursor) => api.listGrants({ space_id, cursor, limit: 1000 })),
    enabled: matters,
    gcTime: 0,
  });
  if (!matters) return null;
  const own = principal_id === me.id;
  const back = administrator
    ? 'you grant the role again'
    : 'an administrator of the organisation grants the role again';
  function warning(all: Grant[]): ReactNode {
    const last = !all.some((other) => other.role === 'admin' && other.principal_id !== principal_id);
    if (!last && !own) return null;
    return (
      <Alert color="yellow" p="sm" mt="xs">
        {last
          ? `${own ? 'You are' : `${grant.principal_name} is`} the only admin of ${space.name}. With no admin, nobody can manage its sources or read what is Private or Restricted in it, until ${back}.`
          : `This is your own grant. Without it you may be unable to manage ${space.name}, or to give yourself the role back.`}
      </Alert>
    );
  }
  return <Loaded query={grants}>{warning}</Loaded>;
}

/** The API would replace an existing grant, which may be a higher role that the person has not seen. */
async function addGrant(space_id: string, form: FormValues): Promise<Grant> {
  const [principal_id, role] = [form.text('principal_id'), form.text<SpaceRole>('role')];
  const held = await existing(api.getGrant({ space_id, principal_id }), 'grant.not_found');
  if (held && held.role !== role)
    throw new Error(`${held.principal_name} already has the role ${held.role}. Use Change on their row.`);
  return api.setGrant({ space_id, principal_id, role });
}

function GrantActions({ grant, space }: { grant: Grant; space: Space }): ReactNode {
  const { space_id, principal_id, principal_name } = grant;
  return (
    <>
      <EditButton
        label="Change"
        title={`Role of ${principal_name}`}
        button={IN_ROW}
        read="getGrant"
        input={{ space_id, principal_id }}
        values={(form) => ({ role: form.text<SpaceRole>('role') })}
        save={(_, { values, options }) => api.setGrant({ space_id, principal_id, ...values }, options)}
      >
        {(now) => (
          <>
            <Choice
              name="role"
              label="Role"
              options={rolesFor(now.principal_type)}
              defaultValue={now.role}
              data-autofocus
            />
            <AdminWarning grant={now} space={space} />
          </>
        )}
      </EditButton>
      <ConfirmButton
        label="Revoke"
        title={`Revoke the grant of ${principal_name}?`}
        confirm={() =>
          ifAsShown(
            'getGrant',
            { space_id, principal_id },
            (now) => now.role === grant.role,
            (options) => api.removeGrant({ space_id, principal_id }, options),
          )
        }
      >
        This removes their {grant.role} role in {space.name} at once, for their agents too. Any access through another
        grant stays.
        <AdminWarning grant={grant} space={space} />
      </ConfirmButton>
    </>
  );
}

export function Grants({ space }: { space: Space }): ReactNode {
  const space_id = space.id;
  // A guest cannot look anyone up.
  const add = useMay('directory:read') && (
    <FormButton label="Grant access" submitLabel="Grant" submit={(form) => addGrant(space_id, form)}>
      <GrantFields />
    </FormButton>
  );
  return (
    <PagedTable
      label="Grants"
      route="listGrants"
      input={{ space_id }}
      toolbar={add}
      rowKey={(grant) => grant.principal_id + grant.origin}
      empty="This space has no grants."
      columns={{
        'Granted to': (grant) => grant.principal_name,
        Kind: (grant) => KINDS[grant.principal_type],
        Role: (grant) => <Tag>{grant.role}</Tag>,
        Origin: (grant) => <Muted>{grant.origin === 'manual' ? 'By hand' : 'Mirrored from the code host'}</Muted>,
        Expires: (grant) => <Time value={grant.expires_at} never="Never" />,
      }}
      actions={(grant) => grant.origin === 'manual' && <GrantActions grant={grant} space={space} />}
    />
  );
}
