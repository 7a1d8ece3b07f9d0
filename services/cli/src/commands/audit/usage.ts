import { type Adoption, type Output, type Request, routes, type Use } from '@keystone/contracts';
import { type Commands, table } from '../../frame/index.ts';

const percent = (share: number | null): string | null => (share === null ? null : `${Math.round(share * 100)}%`);

function usage({ total, days, clients }: Output<'getUsage'>): string {
  const rows = [...days.filter((day) => day.retrievals + day.denials > 0), { date: 'total', ...total }];
  const figures = table(rows, [
    'date',
    'retrievals',
    ['linked', (row) => percent(row.linked_share)],
    'tokens',
    'redactions',
    'denials',
    ['p50 ms', (row) => row.latency_p50_ms],
    ['p95 ms', (row) => row.latency_p95_ms],
    ['p99 ms', (row) => row.latency_p99_ms],
  ]);
  return clients.length > 0 ? `${figures}\n\n${table(clients, ['client', 'retrievals'])}` : figures;
}

function adoption(report: Adoption, asked: Request<'getAdoption'>): string {
  const { since, total, weeks, repositories, clients, tools, not_indexed } = report;
  const { top } = routes.getAdoption.input.parse(asked);
  const empty: [string, (use: Use) => string | null] = ['found nothing', (use) => percent(use.empty_share)];
  const summary =
    total.retrievals === 0
      ? `Nothing has been retrieved since ${since}.`
      : `Active people since ${since}: ${total.active_people} of ${total.people}. ` +
        `Retrievals: ${total.retrievals}, of which ${percent(total.empty_share)} found nothing.`;
  return [
    summary,
    weeks.length > 0 && table(weeks, ['week', ['active people', (week) => week.active_people], 'retrievals', empty]),
    repositories.length > 0 && table(repositories, [['repository', (one) => one.repo_url], 'retrievals']),
    clients.length > 0 && table(clients, [['client', (one) => one.client ?? 'unnamed'], 'retrievals', empty]),
    tools.length > 0 && table(tools, ['tool', 'retrievals', empty]),
    not_indexed === null && 'The repositories that people asked about are left out, since you may not read queries.',
    not_indexed?.length === 0 && 'The queries that are kept name no repository that is not indexed.',
    not_indexed?.length &&
      table(not_indexed, [
        ['asked about but not indexed', (one) => one.repository],
        'people',
        ['last asked', (one) => one.last_asked_at.slice(0, 10)],
      ]),
    [repositories, clients, not_indexed].some((rows) => rows?.length === top) &&
      `A list stops at ${top} rows. Raise --top to see more.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function addUsage(audit: Commands): void {
  audit.route('usage', 'getUsage', { say: usage });
  audit.route('adoption', 'getAdoption', { say: adoption });
}
