import type { LeftBehind as Thing, User } from '@keystone/contracts';
import { Alert, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { FormButton, IN_ROW } from '../../ui/form.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { PEOPLE_AND_GROUPS, Picker } from '../../ui/pickers.tsx';
import { TwoLines } from '../../ui/prose.tsx';
import { Muted, To } from '../../ui/values.tsx';

const KINDS: Record<Thing['kind'], { label: string; path(id: string): string }> = {
  webhook: { label: 'Webhook', path: () => '/webhooks' },
  checkpoint_webhook: { label: 'Checkpoint webhook', path: () => '/audit?tab=settings' },
  service_account: { label: 'Service account', path: () => '/service-accounts' },
  connection: { label: 'Connection', path: (id) => `/code-hosts/${id}` },
  space: { label: 'Space', path: (id) => `/spaces/${id}` },
};

function TakeOver({ kind, id, name, user_id, user_email, advice }: Thing): ReactNode {
  const which = { ids: [id], ...(user_email && { user_id }) };
  if (kind === 'space')
    return (
      <FormButton
        label="Name an admin"
        title={`Name an admin for ${name}`}
        submitLabel="Grant"
        button={IN_ROW}
        submit={(form) => api.takeOver({ ...which, principal_id: form.text('principal_id') })}
      >
        <Picker
          directory={PEOPLE_AND_GROUPS}
          placeholder="Person or group"
          name="principal_id"
          label="New admin"
          required
          data-autofocus
        />
        <Text>They can then read all that the space holds, restricted content too. The grant is in the audit log.</Text>
      </FormButton>
    );
  return (
    <FormButton
      label="Take over"
      title={`Take over ${name}?`}
      submitLabel="Take over"
      button={IN_ROW}
      submit={() => api.takeOver(which)}
    >
      <Text>You become responsible for it, and it leaves this list. You are given no secret and no access.</Text>
      <Text>{advice}</Text>
    </FormButton>
  );
}

/** Everyone's or, with `user`, what one person leaves. */
export function LeftBehind({ user }: { user?: User }): ReactNode {
  return (
    <PagedTable
      label="Left behind"
      route="listLeftBehind"
      input={{ user_id: user?.id }}
      empty={`No webhook, service account, connection or space depends on ${user ? 'them' : 'someone who has left'}.`}
      columns={{
        What: ({ kind, id, name }) => (
          <TwoLines under={KINDS[kind].label}>
            <To path={KINDS[kind].path(id)}>{name}</To>
          </TwoLines>
        ),
        'Left by':
          !user &&
          (({ user_id, user_email }) =>
            user_email ? <To path={`/people/${user_id}`}>{user_email}</To> : <Muted>Someone who was erased</Muted>),
        'What to do': ({ advice }) => advice,
      }}
      actions={(thing) => <TakeOver {...thing} />}
    />
  );
}

/** An identity provider deactivates people without any administrator seeing it happen. */
export function LeftBehindNotice(): ReactNode {
  const { data } = useApi('listLeftBehind', { limit: 1 });
  if (!data?.items.length) return null;
  return (
    <Alert color="yellow" p="sm" role="note">
      Someone has left, and nobody has taken over <To path="/people?tab=left-behind">what they left behind</To>.
    </Alert>
  );
}
