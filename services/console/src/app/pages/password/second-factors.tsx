import { SECOND_FACTORS_PATH } from '@keystone/contracts';
import { Button, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { Page } from '../../ui/page.tsx';
import { Rows } from '../../ui/rows.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Time } from '../../ui/values.tsx';

/** Your own or, with `user_id`, another person's. `after` follows a list that is not empty. */
export function SecondFactorList({ user_id, after }: { user_id?: string; after?: ReactNode }): ReactNode {
  return (
    <Loaded query={useApi('listSecondFactors', { user_id })}>
      {({ items, recovery_codes_left }) => (
        <>
          <Rows
            label="Second factors"
            items={items}
            empty="There is no second factor."
            columns={{
              Name: ({ name }) => name,
              Kind: ({ kind }) => (kind === 'totp' ? 'Authenticator app' : 'Passkey'),
              Added: ({ created_at }) => <Time value={created_at} />,
              'Last used': ({ last_used_at }) => <Time value={last_used_at} never="Never" />,
            }}
          />
          {items.length > 0 && <Text c="dimmed">Recovery codes left: {recovery_codes_left}</Text>}
          {items.length > 0 && after}
        </>
      )}
    </Loaded>
  );
}

export default function SecondFactors(): ReactNode {
  return (
    <Page
      title="Second factors"
      about="A passkey or an authenticator app, asked for with your password. With single sign-on, your provider asks instead."
      actions={
        <Button component="a" href={SECOND_FACTORS_PATH}>
          Add or remove
        </Button>
      }
    >
      <SecondFactorList />
    </Page>
  );
}
