import { type GrantRequest, GrantRequestStatus, type SpaceRole } from '@keystone/contracts';
import { Text, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Choice, UrlChoice } from '../../ui/choice.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { FormButton, IN_ROW } from '../../ui/form.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { Warning } from '../../ui/states.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { Muted, Tag, Time, To } from '../../ui/values.tsx';
import { rolesFor } from '../spaces/grant-fields.tsx';

function Decision({ request }: { request: GrantRequest }): ReactNode {
  const { id: grant_request_id, space_id, space_name, user_email, guest, status } = request;
  const which = { grant_request_id, space_id: space_id ?? undefined };
  return (
    <>
      {space_id && status !== 'approved' && (
        <FormButton
          label="Approve"
          title={`Let ${user_email} read ${space_name}?`}
          button={IN_ROW}
          submitLabel="Approve"
          submit={(form) =>
            api.decideGrantRequest({ ...which, decision: 'approved', role: form.text<SpaceRole>('role') })
          }
        >
          <Text>
            {guest && 'They are a guest. '}The grant covers the whole space, with any other repository and document in
            it.
          </Text>
          <Warning of={request} />
          <Choice name="role" label="Role" options={rolesFor('user')} data-autofocus />
        </FormButton>
      )}
      {status === 'waiting' && (
        <ActionButton
          {...IN_ROW}
          done="Declined. They are not told, and you can still approve it under Declined."
          action={() => api.decideGrantRequest({ ...which, decision: 'declined' })}
        >
          Decline
        </ActionButton>
      )}
    </>
  );
}

function ToDecide(): ReactNode {
  const status = GrantRequestStatus.safeParse(useUrlParam('status')[0]).data ?? 'waiting';
  return (
    <PagedTable
      label="Requests to decide"
      route="listGrantRequests"
      input={{ status }}
      filters={<UrlChoice param="status" aria-label="Status" none="Waiting" options={['approved', 'declined']} />}
      rowKey={({ id, space_id }) => `${id} ${space_id}`}
      empty={`No request is ${status} in a space that you manage.`}
      columns={{
        From: ({ user_name, user_email, guest }) => (
          <>
            {user_name} {guest && <Tag tone="yellow">guest</Tag>}
            <div>
              <Muted>{user_email}</Muted>
            </div>
          </>
        ),
        Repository: ({ repository }) => repository,
        Space: ({ space_id, space_name }) =>
          space_id ? (
            <To path={`/spaces/${space_id}?tab=grants`}>{space_name}</To>
          ) : (
            <Muted>No confirmed project holds it</Muted>
          ),
        Reason: ({ reason }) => reason ?? <Muted>None given</Muted>,
        Asked: ({ created_at }) => <Time value={created_at} />,
      }}
      actions={(request) => <Decision request={request} />}
    />
  );
}

function Own(): ReactNode {
  return (
    <PagedTable
      label="Your requests"
      route="listMyGrantRequests"
      input={{}}
      empty="You have asked for nothing."
      columns={{
        Repository: ({ repository }) => repository,
        Status: ({ status }) => <Tag tone={status === 'granted' ? 'green' : 'gray'}>{status}</Tag>,
        Reason: ({ reason }) => reason ?? <Muted>None given</Muted>,
        Expires: ({ expires_at }) => <Time value={expires_at} />,
      }}
      actions={({ id, repository, status }) =>
        status === 'asked' && (
          <ConfirmButton
            label="Withdraw"
            title={`Withdraw your request for ${repository}?`}
            confirm={() => api.withdrawGrantRequest({ grant_request_id: id })}
          >
            You can ask again later.
          </ConfirmButton>
        )
      }
    />
  );
}

export default function GrantRequests(): ReactNode {
  const ask = (
    <FormButton
      label="Ask for access"
      submitLabel="Ask"
      submit={(form) => api.createGrantRequest({ repo_url: form.text('repo_url'), reason: form.optional('reason') })}
    >
      <TextInput
        name="repo_url"
        label="Repository"
        description="Its remote, or a name such as acme/billing."
        required
        data-autofocus
      />
      <Textarea name="reason" label="Why you need it" maxLength={1000} />
    </FormButton>
  );
  return (
    <Page
      title="Grant requests"
      about="Ask for a repository that you cannot read, and decide what others have asked for."
      actions={ask}
    >
      <Section
        title="Your requests"
        about="A request stays Asked until you can read the repository, whether it is unanswered, declined or for one that Keystone does not have."
      >
        <Own />
      </Section>
      <Section title="For you to decide">
        <ToDecide />
      </Section>
    </Page>
  );
}
