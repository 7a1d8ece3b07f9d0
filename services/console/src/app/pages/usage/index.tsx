import type { Output, UsageFigures } from '@keystone/contracts';
import { Progress, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { Choice } from '../../ui/choice.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Rows } from '../../ui/rows.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { Muted } from '../../ui/values.tsx';
import { Chart, type ChartProps, dayName } from './chart.tsx';
import { percent, short, whole } from './figures.ts';

const PERIODS = { 7: 'Last 7 days', 30: 'Last 30 days', 90: 'Last 90 days', 365: 'Last year' };

const milliseconds = (time: number | null): string => (time === null ? '—' : `${whole(time)} ms`);

function chartsOf({ total, days }: Output<'getUsage'>): ChartProps[] {
  const daily = (name: keyof UsageFigures, behind?: keyof UsageFigures): ChartProps['days'] =>
    days.map((day) => ({ date: day.date, value: day[name], behind: behind && day[behind] }));
  const count = (name: 'retrievals' | 'tokens' | 'redactions' | 'denials'): Omit<ChartProps, 'title' | 'note'> => ({
    total: whole(total[name]),
    days: daily(name),
    format: short,
  });
  return [
    { title: 'Retrievals', note: 'Searches and reads', ...count('retrievals') },
    {
      title: 'Used in a response',
      note: 'Retrievals that a response is linked to',
      total: percent(total.linked_share),
      days: daily('linked_share'),
      format: percent,
      top: 1,
    },
    {
      title: 'Median latency',
      note: `95th percentile ${milliseconds(total.latency_p95_ms)}, drawn paler`,
      total: milliseconds(total.latency_p50_ms),
      days: daily('latency_p50_ms', 'latency_p95_ms'),
      format: milliseconds,
    },
    { title: 'Tokens', note: 'Released to agents and people', ...count('tokens') },
    { title: 'Redactions', note: 'Made in released passages', colour: 'var(--warn)', ...count('redactions') },
    { title: 'Denials', note: 'Requests that the policy refused', colour: 'var(--bad)', ...count('denials') },
  ];
}

function Figures({ usage }: { usage: Output<'getUsage'> }): ReactNode {
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
        {chartsOf(usage).map((chart) => (
          <Chart key={chart.title} {...chart} />
        ))}
      </SimpleGrid>
      <Section title="Top clients" about="By the name that each gave itself.">
        <Rows
          label="Clients"
          items={usage.clients}
          empty="Nothing was retrieved in this period."
          columns={{
            Client: ({ client }) => client ?? <Muted>Unnamed</Muted>,
            Retrievals: ({ retrievals }) => whole(retrievals),
            Share: ({ retrievals }) => (
              <Progress
                size="sm"
                miw={120}
                aria-label="Share of retrievals"
                value={Math.round((100 * retrievals) / usage.total.retrievals)}
              />
            ),
          }}
        />
      </Section>
      <Section title="By day">
        <Rows
          label="Days"
          items={usage.days.filter((day) => day.retrievals + day.denials > 0).toReversed()}
          empty="There was no activity in this period."
          columns={{
            Day: (day) => dayName(day.date),
            Retrievals: (day) => whole(day.retrievals),
            Used: (day) => percent(day.linked_share),
            Median: (day) => milliseconds(day.latency_p50_ms),
            '95th percentile': (day) => milliseconds(day.latency_p95_ms),
            Tokens: (day) => whole(day.tokens),
            Redactions: (day) => whole(day.redactions),
            Denials: (day) => whole(day.denials),
          }}
        />
      </Section>
    </>
  );
}

export default function Usage(): ReactNode {
  const [chosen, choose] = useUrlParam('days');
  const days = Object.hasOwn(PERIODS, chosen) ? chosen : '30';
  const period = (
    <Choice aria-label="Period" options={PERIODS} value={days} onChange={({ target }) => choose(target.value)} />
  );
  return (
    <Page title="Usage" about="Counted from the evidence log, by UTC day." actions={period}>
      <Loaded query={useApi('getUsage', { days: Number(days) })}>{(usage) => <Figures usage={usage} />}</Loaded>
    </Page>
  );
}
