import { Box, TextInput } from '@mantine/core';
import { type ReactNode, useReducer } from 'react';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { useSession } from '../../api/session.tsx';
import { Form } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { Page } from '../../ui/page.tsx';
import { toast } from '../../ui/toasts.tsx';

async function change(form: FormValues): Promise<void> {
  if (form.text('new') !== form.text('again')) throw new Error('The two new passwords differ.');
  await api.changePassword({
    current_password: form.text('current'),
    new_password: form.text('new'),
    code: form.optional('code'),
  });
}

export default function Password(): ReactNode {
  const { me } = useSession();
  const hasSecondFactor = Boolean(useApi('listSecondFactors', {}).data?.items.length);
  const [round, clearForm] = useReducer((count: number) => count + 1, 0);
  function done(): void {
    clearForm();
    toast('Your password is changed.');
  }
  return (
    <Page
      title="Change password"
      about="Changing it ends your other sign-ins. An account that uses single sign-on has no password here."
    >
      <Box className="panel" p="md" maw={420}>
        <Form key={round} submit={change} submitLabel="Change password" onDone={done}>
          <TextInput label="Email" autoComplete="username" value={me.email ?? ''} readOnly />
          <TextInput type="password" name="current" label="Current password" autoComplete="current-password" required />
          <TextInput
            type="password"
            name="new"
            label="New password"
            description="At least 8 characters."
            autoComplete="new-password"
            minLength={8}
            required
          />
          <TextInput type="password" name="again" label="New password again" autoComplete="new-password" required />
          {hasSecondFactor && (
            <TextInput
              name="code"
              label="Code"
              description="From your authenticator app, or a recovery code. With a passkey, sign in again first and leave this empty."
              autoComplete="one-time-code"
            />
          )}
        </Form>
      </Box>
    </Page>
  );
}
