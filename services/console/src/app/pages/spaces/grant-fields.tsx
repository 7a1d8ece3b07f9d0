import { GranteeType, type SpaceRole } from '@keystone/contracts';
import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client.ts';
import { useSession } from '../../api/session.tsx';
import { Choice } from '../../ui/choice.tsx';
import { byName, GroupPicker, PersonPicker, Picker, unsearched } from '../../ui/pickers.tsx';

export const KINDS: Record<GranteeType, string> = {
  user: 'Person',
  group: 'Group',
  service_account: 'Service account',
  organisation: 'Whole organisation',
};

const ROLES: Record<SpaceRole, string> = {
  reader: 'Reader: searches and reads, up to Team',
  writer: 'Writer: also adds and edits documents',
  admin: 'Admin: reads everything, manages sources and grants',
};

export function rolesFor(kind: GranteeType): Record<string, string> {
  const { admin: _, ...lesser } = ROLES;
  return kind === 'organisation' ? lesser : ROLES;
}

const SERVICE_ACCOUNTS = {
  kind: 'service accounts',
  find: unsearched((paging) => api.listServiceAccounts(paging), byName),
  nameOf: async (service_account_id: string) => (await api.getServiceAccount({ service_account_id })).name,
};

/** The fields `principal_id` and, unless a grant is being removed, `role`. */
export function GrantFields({ removing = false, onPick }: { removing?: boolean; onPick?(): void }): ReactNode {
  const { me } = useSession();
  const [kind, setKind] = useState<GranteeType>('user');
  const field = { name: 'principal_id', label: KINDS[kind], required: true, onChange: onPick };
  return (
    <>
      <Choice
        label={removing ? 'Revoke from' : 'Grant to'}
        options={KINDS}
        value={kind}
        onChange={({ target }) => setKind(GranteeType.parse(target.value))}
        data-autofocus
      />
      {kind === 'user' && <PersonPicker {...field} />}
      {kind === 'group' && <GroupPicker {...field} />}
      {kind === 'service_account' && <Picker directory={SERVICE_ACCOUNTS} {...field} />}
      {kind === 'organisation' && (
        <Text c="dimmed">
          <input type="hidden" name="principal_id" value={me.organisation_id} />
          Every member and administrator, including those who join later. No guest or service account.
        </Text>
      )}
      {!removing && <Choice name="role" label="Role" options={rolesFor(kind)} />}
    </>
  );
}
