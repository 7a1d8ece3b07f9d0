import { asPreviewed, type BulkItem, type BulkResult, type SpaceRole, type SpaceSelection } from '@keystone/contracts';
import { Button, Checkbox, Group, Text, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import { api } from '../../api/client.ts';
import { useChange } from '../../api/queries.ts';
import { useSession } from '../../api/session.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Form } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { Page, Section } from '../../ui/page.tsx';
import { type Directory, Picker, unsearched } from '../../ui/pickers.tsx';
import { Rows } from '../../ui/rows.tsx';
import { Problem } from '../../ui/states.tsx';
import { counted, Muted, Tag, To } from '../../ui/values.tsx';
import { GrantFields } from './grant-fields.tsx';

const FOR_EVERYONE = { grant: 'Grant a role', revoke: 'Revoke a grant', sync: 'Sync their sources' };
const CHANGES = { ...FOR_EVERYONE, confirm: 'Confirm them', unconfirm: 'Withdraw their confirmation' };
type Change = keyof typeof CHANGES;

const CONNECTIONS: Directory = {
  kind: 'connections',
  find: unsearched(
    (paging) => api.listConnections(paging),
    ({ id, namespace, url }) => ({ value: id, label: `${namespace} at ${new URL(url).host}` }),
  ),
  nameOf: async (connection_id) => (await api.getConnection({ connection_id })).namespace,
};

type Send = (request: SpaceSelection & { preview?: boolean }) => Promise<BulkResult>;

function senderOf(form: FormValues): Send {
  const [principal_id, role] = [form.text('principal_id'), form.text<SpaceRole>('role')];
  const senders: Record<Change, Send> = {
    grant: (request) => api.bulkGrant({ ...request, principal_id, role, lower: form.checked('lower') }),
    revoke: (request) => api.bulkRevoke({ ...request, principal_id }),
    sync: (request) => api.bulkSync({ ...request, status: form.checked('failed') ? 'failed' : undefined }),
    confirm: (request) => api.bulkConfirm(request),
    unconfirm: (request) => api.bulkConfirm({ ...request, confirmed: false }),
  };
  return senders[form.text<Change>('change')];
}

interface Plan {
  preview: BulkResult;
  send: Send;
}

async function planOf(form: FormValues): Promise<Plan> {
  const [names, connection_id] = [form.lines('names'), form.optional('connection_id')];
  const selection = names.length > 0 ? { names, connection_id } : { all: true, connection_id };
  const send = senderOf(form);
  return { send, preview: await send({ ...selection, preview: true }) };
}

const ORDER: BulkItem['outcome'][] = ['refused', 'changed', 'unchanged'];

/** The form above fills a small window. */
const bringIntoView = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'center' });

function PlanView({ plan: { preview, send } }: { plan: Plan }): ReactNode {
  const planned = asPreviewed(preview);
  const apply = useChange(send);
  const rest = preview.items.filter(({ outcome }) => outcome !== 'changed');
  const items = apply.data ? [...apply.data.items, ...rest] : preview.items;
  const count = (outcome: BulkItem['outcome']): number => items.filter((item) => item.outcome === outcome).length;
  const changes = counted(count('changed'), 'change');
  const effects = {
    changed: <Tag tone={apply.data ? 'green' : 'blue'}>{apply.data ? 'done' : 'to do'}</Tag>,
    unchanged: <Muted>None</Muted>,
    refused: <Tag tone="red">refused</Tag>,
  };
  return (
    <Section title={apply.data ? 'Result' : 'Preview'}>
      <Group gap="sm" ref={bringIntoView}>
        <Text role="status" flex={1}>
          {changes} {apply.data ? 'made' : 'to make'}, {count('unchanged')} left alone, {count('refused')} refused.
        </Text>
        {planned && !apply.data && (
          <Button loading={apply.isPending} onClick={() => apply.mutate(planned)}>
            Make {changes}
          </Button>
        )}
      </Group>
      <Problem error={apply.error} />
      <Rows
        label="Spaces"
        items={ORDER.flatMap((outcome) => items.filter((item) => item.outcome === outcome))}
        rowKey={({ space_id, source_id }) => source_id ?? space_id}
        empty={null}
        columns={{
          Space: ({ space_id, name }) => <To path={`/spaces/${space_id}`}>{name}</To>,
          Effect: ({ outcome }) => effects[outcome],
          Detail: ({ detail }) => detail,
        }}
      />
    </Section>
  );
}

/** `?change=`, `?connection=` and `?failed` fill in the form, for the pages that link here. */
export function BulkPage(): ReactNode {
  const { administrator } = useSession();
  const [params] = useSearchParams();
  const offered = administrator ? CHANGES : FOR_EVERYONE;
  const [change, setChange] = useState(Object.keys(offered).find((one) => one === params.get('change')) ?? 'grant');
  const [connection, setConnection] = useState(params.get('connection'));
  const [plan, setPlan] = useState<Plan & { at: number }>();
  // A preview of what the form no longer says must not be applied.
  const forget = (): void => setPlan(undefined);
  return (
    <Page
      title="Change many spaces"
      about="Nothing changes until you have seen the preview, and then only the spaces that it shows."
      back={{ to: '/spaces', label: 'Spaces' }}
    >
      <div onChange={forget}>
        <Section title="What to change" boxed>
          <Form submitLabel="Preview" submit={planOf} onDone={(made) => setPlan({ ...made, at: performance.now() })}>
            <Choice
              name="change"
              label="Change"
              options={offered}
              value={change}
              onChange={({ target }) => setChange(target.value)}
            />
            {(change === 'grant' || change === 'revoke') && (
              <GrantFields removing={change === 'revoke'} onPick={forget} />
            )}
            {change === 'grant' && <Checkbox name="lower" label="Replace a higher role too" />}
            {change === 'sync' && (
              <Checkbox name="failed" label="Only sources that failed" defaultChecked={params.has('failed')} />
            )}
            <Textarea
              name="names"
              label="Names of spaces"
              description="One a line. * stands for any text, as in acme/*."
              placeholder="Every project space"
            />
            {administrator && (
              <Picker
                directory={CONNECTIONS}
                name="connection_id"
                label="Only those of a connection"
                placeholder="Any, or none"
                value={connection}
                onChange={(id) => {
                  setConnection(id);
                  forget();
                }}
              />
            )}
          </Form>
        </Section>
      </div>
      {plan && <PlanView key={plan.at} plan={plan} />}
    </Page>
  );
}
