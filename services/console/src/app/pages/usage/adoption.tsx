import type { Adoption, Use } from '@keystone/contracts';
import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { Choice } from '../../ui/choice.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Rows } from '../../ui/rows.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useUrlParam } from '../../ui/url-state.ts';
import { Muted } from '../../ui/values.tsx';
import { Chart, dayName } from './chart.tsx';
import { percent, short, whole } from './figures.ts';

const PERIODS = { 4: 'Last 4 weeks', 8: 'Last 8 weeks', 26: 'Last 26 weeks', 52: 'Last year' };
const TOP = 20;
const NO_USE = 'Nothing was retrieved in this period.';

const USE = {
  Retrievals: (use: Use) => whole(use.retrievals),
  'Found nothing': (use: Use) => percent(use.empty_share),
};

function Charts({ total, weeks }: Pick<Adoption, 'total' | 'weeks'>): ReactNode {
  const weekly = (name: keyof Use | 'active_people') => weeks.map((week) => ({ date: week.week, value: week[name] }));
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <Chart
        title="Active people"
        total={whole(total.active_people)}
        note={`Of ${whole(total.people)} with an account`}
        by="week"
        days={weekly('active_people')}
        format={short}
      />
      <Chart
        title="Retrievals"
        total={whole(total.retrievals)}
        note="Searches and reads"
        by="week"
        days={weekly('retrievals')}
        format={short}
      />
      <Chart
        title="Found nothing"
        total={percent(total.empty_share)}
        note="Answers with no passage or match"
        by="week"
        days={weekly('empty_share')}
        format={percent}
        top={1}
        colour="var(--warn)"
      />
    </SimpleGrid>
  );
}

function Report({ total, weeks, repositories, clients, tools, not_indexed }: Adoption): ReactNode {
  return (
    <>
      {weeks.length > 0 && <Charts total={total} weeks={weeks} />}
      <Section
        title="Asked about, but not indexed"
        about="Add these next. No project or organisation space holds them."
      >
        <Rows
          label="Repositories that are not indexed"
          items={not_indexed ?? []}
          empty={not_indexed ? 'The queries that are kept name no such repository.' : 'You may not read queries.'}
          columns={{
            Repository: (one) => one.repository,
            People: (one) => whole(one.people),
            'Last asked': (one) => dayName(one.last_asked_at),
          }}
        />
      </Section>
      <Section title="Top repositories" about="By the answers that came from each. Personal spaces are left out.">
        <Rows
          label="Repositories"
          items={repositories}
          empty="No answer came from a repository in this period."
          columns={{ Repository: (one) => one.repo_url, Retrievals: (one) => whole(one.retrievals) }}
        />
      </Section>
      <SimpleGrid cols={{ base: 1, lg: 2 }}>
        <Section title="Top clients">
          <Rows
            label="Clients"
            items={clients}
            empty={NO_USE}
            columns={{ Client: ({ client }) => client ?? <Muted>Unnamed</Muted>, ...USE }}
          />
        </Section>
        <Section title="Tools">
          <Rows label="Tools" items={tools} empty={NO_USE} columns={{ Tool: ({ tool }) => tool, ...USE }} />
        </Section>
      </SimpleGrid>
      <Section title="By week">
        <Rows
          label="Weeks"
          items={weeks.toReversed()}
          empty={NO_USE}
          columns={{
            'Week of': ({ week }) => dayName(week),
            'Active people': (week) => whole(week.active_people),
            ...USE,
          }}
        />
      </Section>
    </>
  );
}

export default function AdoptionPage(): ReactNode {
  const [chosen, choose] = useUrlParam('weeks');
  const weeks = Object.hasOwn(PERIODS, chosen) ? chosen : '8';
  const period = (
    <Choice aria-label="Period" options={PERIODS} value={weeks} onChange={({ target }) => choose(target.value)} />
  );
  return (
    <Page
      title="Adoption"
      about="How many people use Keystone, and for what. A week starts on Monday, UTC."
      actions={period}
    >
      <Loaded query={useApi('getAdoption', { weeks: Number(weeks), top: TOP })}>
        {(report) => <Report {...report} />}
      </Loaded>
    </Page>
  );
}
