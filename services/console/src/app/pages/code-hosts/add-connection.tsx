import type { CodeHostConnection, CodeHostKind } from '@keystone/contracts';
import { SimpleGrid, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client.ts';
import { Choice } from '../../ui/choice.tsx';
import type { DialogProps } from '../../ui/dialog-button.tsx';
import { FormButton } from '../../ui/form.tsx';
import { ConnectionFields, HOSTS, settingsOf } from './connection-fields.tsx';

function NewConnectionFields(): ReactNode {
  const [kind, setKind] = useState<CodeHostKind>('github');
  const hasCloud = kind === 'github' || kind === 'gitlab';
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <Choice
          name="kind"
          label="Host"
          options={HOSTS}
          value={kind}
          onChange={({ target }) => setKind(target.value as CodeHostKind)}
          data-autofocus
        />
        <TextInput
          name="url"
          label="Address"
          placeholder={hasCloud ? 'Only if you host it yourself' : 'https://'}
          required={!hasCloud}
        />
      </SimpleGrid>
      <ConnectionFields kind={kind} />
    </>
  );
}

export function AddConnection(dialog: DialogProps<CodeHostConnection>): ReactNode {
  return (
    <FormButton
      {...dialog}
      submitLabel="Connect"
      wide
      submit={(form) => {
        const kind = form.text<CodeHostKind>('kind');
        return api.createConnection({ kind, url: form.optional('url'), ...settingsOf(kind, form) });
      }}
    >
      <NewConnectionFields />
    </FormButton>
  );
}
