import { Button, Group, Stack, Text, TextInput, ThemeIcon, Title } from '@mantine/core';
import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/queries.ts';
import { useSession } from '../../api/session.tsx';
import { ClientSteps } from '../../ui/client-steps.tsx';
import { FormValues } from '../../ui/form-values.ts';
import { Page } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Answer } from '../search/answer.tsx';
import { whileSyncing } from '../sources/sync-status.tsx';
import { FirstConnections } from './first-connections.tsx';
import { FirstSource } from './first-source.tsx';
import { SearchByMeaning } from './search-by-meaning.tsx';

const WATCH_FOR_CLIENT_MS = 3000;
/** Enough for two or three passages, which leaves the next step in sight. */
const FIRST_BUDGET = 600;

interface StepProps {
  number: number;
  title: string;
  about: string;
  done: boolean;
  children: ReactNode;
}

function Step({ number, title, about, done, children }: StepProps): ReactNode {
  return (
    <Stack component="section" aria-label={title} className="panel" p="md" gap="sm" maw={860}>
      <Group gap="sm" wrap="nowrap" align="flex-start">
        <ThemeIcon radius="xl" variant={done ? 'filled' : 'light'} fw={600}>
          {done ? <Check size={16} role="img" aria-label="Done" /> : number}
        </ThemeIcon>
        <div>
          <Title order={2}>{title}</Title>
          <Text c="dimmed">{about}</Text>
        </div>
      </Group>
      {children}
    </Stack>
  );
}

export default function Start(): ReactNode {
  const sources = useApi(
    'listSources',
    { limit: 5 },
    { refetchInterval: ({ state }) => whileSyncing(state.data?.items ?? []) },
  );
  const signIns = useApi('listSignIns', {}, { refetchInterval: WATCH_FOR_CLIENT_MS });
  const { me, administrator } = useSession();
  const { data: model } = useApi(
    'getEmbeddingModel',
    {},
    {
      enabled: me.operator,
      refetchInterval: ({ state }) => whileSyncing(state.data && state.data.status !== 'off' ? [state.data] : []),
    },
  );
  const [asked, setAsked] = useState<{ query: string; at: number }>();
  const indexed = sources.data?.items.some(({ status }) => status === 'ready') ?? false;
  const client = signIns.data?.items.find(({ kind }) => kind === 'client');
  return (
    <Page title="Get started" about="Three steps from an empty Keystone to an agent that answers from your code.">
      <Step
        number={1}
        title="Add a repository"
        about="Keystone indexes it in a space of its own, which only you can read until you grant access."
        done={indexed}
      >
        {administrator && <FirstConnections />}
        <Loaded query={sources}>{({ items }) => <FirstSource sources={items} />}</Loaded>
      </Step>
      <Step
        number={2}
        title="Ask a question"
        about="You get what an agent would: the best passages, with secrets redacted."
        done={indexed && asked !== undefined}
      >
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setAsked({ query: new FormValues(event.currentTarget).text('query'), at: event.timeStamp });
          }}
        >
          <Group gap="xs" wrap="nowrap">
            <TextInput
              name="query"
              aria-label="Question"
              placeholder="Where are failed payments retried?"
              required
              flex={1}
            />
            <Button type="submit" variant={indexed ? 'filled' : 'default'}>
              Ask
            </Button>
          </Group>
        </form>
        {asked && <Answer key={asked.at} request={{ query: asked.query, scope: 'all', token_budget: FIRST_BUDGET }} />}
      </Step>
      <Step
        number={3}
        title="Connect a client"
        about="It signs in as you, and so reads only what you may."
        done={client !== undefined}
      >
        <ClientSteps url={location.origin} />
        <Text c="dimmed" role="status">
          {client
            ? `${client.client_name ?? 'A client'} is connected.`
            : 'This step is ticked as soon as a client signs in.'}
        </Text>
      </Step>
      {model && (
        <Step
          number={4}
          title="Search by meaning"
          about="Optional. A model finds code for questions that use none of its words."
          done={model.status === 'ready'}
        >
          <SearchByMeaning model={model} />
        </Step>
      )}
    </Page>
  );
}
