import { type Output, type Request, unsentTypes, unsentWarning, type Webhook } from '@keystone/contracts';
import { Text, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useSession } from '../../api/session.tsx';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { ShownOnce } from '../../ui/copy.tsx';
import { EditButton } from '../../ui/edit-form.tsx';
import { inPlainWords } from '../../ui/explain.ts';
import { FormButton, IN_ROW } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { Page } from '../../ui/page.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { TwoLines } from '../../ui/prose.tsx';
import { Mono, Tag, Time } from '../../ui/values.tsx';
import { LeftBehindNotice } from './left-behind.tsx';

function webhookOf(form: FormValues): Request<'createWebhook'> {
  return {
    url: form.text('url').trim(),
    types: form.words('types'),
  };
}

function Fields({ url, types }: Partial<Webhook>): ReactNode {
  return (
    <>
      <TextInput
        name="url"
        label="URL"
        placeholder="https://apps.example.com/keystone"
        defaultValue={url}
        required
        data-autofocus
      />
      <Textarea
        name="types"
        label="Events"
        description="Kinds such as user, membership, space, grant and source, or types such as document.published. All, if you list none."
        rows={3}
        defaultValue={types?.join('\n')}
      />
    </>
  );
}

function showSecret({ secret }: Output<'createWebhook'>): ReactNode {
  return (
    <ShownOnce secret={secret} label="the signing secret">
      Your receiver checks each delivery with it, as the Standard Webhooks specification describes.
    </ShownOnce>
  );
}

const TONES = { active: 'green', failing: 'red', paused: 'gray', inactive: 'yellow' } as const;

function Status({ status, error, warning }: Webhook): ReactNode {
  const tag = <Tag tone={TONES[status]}>{status}</Tag>;
  const problem = error ?? warning;
  return problem ? <TwoLines under={inPlainWords(problem)}>{tag}</TwoLines> : tag;
}

/** The API only warns of these, so that older programs keep working. */
function refusingUnsent<Given extends { types?: string[] | undefined }>(webhook: Given): Given {
  const unsent = unsentTypes(webhook.types ?? []);
  if (unsent.length > 0) throw new Error(unsentWarning(unsent));
  return webhook;
}

function Actions({ id: webhook_id, url, enabled }: Webhook): ReactNode {
  return (
    <>
      <ActionButton {...IN_ROW} action={() => api.updateWebhook({ webhook_id, enabled: !enabled })}>
        {enabled ? 'Pause' : 'Resume'}
      </ActionButton>
      <EditButton
        title="Edit the webhook"
        button={IN_ROW}
        read="getWebhook"
        input={{ webhook_id }}
        values={webhookOf}
        save={(changes, { options }) => api.updateWebhook({ webhook_id, ...refusingUnsent(changes) }, options)}
      >
        {(webhook) => <Fields {...webhook} />}
      </EditButton>
      <FormButton
        label="Replace secret"
        title="Replace the signing secret?"
        submitLabel="Replace"
        button={IN_ROW}
        danger
        submit={() => api.rotateWebhookSecret({ webhook_id })}
        result={showSecret}
      >
        <Text>The old secret is removed, so your receiver will refuse deliveries until it has the new one.</Text>
      </FormButton>
      <ConfirmButton label="Delete" title="Delete this webhook?" confirm={() => api.deleteWebhook({ webhook_id })}>
        Nothing more is sent to <Mono>{url}</Mono>, not even events that are waiting.
      </ConfirmButton>
    </>
  );
}

export default function Webhooks(): ReactNode {
  const { events } = useSession().capabilities;
  return (
    <Page
      title="Webhooks"
      about={`Signed change events, sent in order and retried.${events ? '' : ' The collaboration policy stops you adding one.'}`}
      actions={
        events && (
          <FormButton
            label="New webhook"
            undo={({ id }) => api.deleteWebhook({ webhook_id: id })}
            submitLabel="Create"
            submit={(form) => api.createWebhook(refusingUnsent(webhookOf(form)))}
            result={showSecret}
          >
            <Fields />
          </FormButton>
        )
      }
    >
      <LeftBehindNotice />
      <PagedTable
        label="Webhooks"
        route="listWebhooks"
        input={{}}
        empty="There is no webhook yet."
        columns={{
          URL: ({ url, types }) => (
            <TwoLines under={types.join(', ') || 'All events'}>
              <Mono>{url}</Mono>
            </TwoLines>
          ),
          Status: (webhook) => <Status {...webhook} />,
          'Last delivery': ({ delivered_at }) => <Time value={delivered_at} never="None yet" />,
        }}
        actions={(webhook) => <Actions {...webhook} />}
      />
    </Page>
  );
}
