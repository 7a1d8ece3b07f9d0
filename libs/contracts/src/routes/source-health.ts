import { z } from 'zod';
import { Id, pageOf, paging, Timestamp } from '../fields.ts';
import { defineRoutes, FIRST_PARTY_OR_MONITOR } from '../route.ts';
import { SourceStatus } from './indexer.ts';

/** Worst first. Unlike `status`, it does not change while a failed source is tried again. */
export const Health = z.enum(['failed', 'gone', 'stale', 'overdue', 'syncing', 'ok', 'excluded']);
export type Health = z.infer<typeof Health>;

/** The kinds that someone should look into. */
export const UNHEALTHY: readonly Health[] = ['failed', 'gone', 'stale', 'overdue'];

export const SourceHealth = z.object({
  id: Id,
  space_id: Id,
  space_name: z.string(),
  connection_id: Id.nullable(),
  repo_url: z.string().nullable().describe('Null for a path on the server that has no remote'),
  status: SourceStatus,
  health: Health.describe(
    '`failed`: never indexed. `gone`: its host no longer has it. `stale`: an old index serves. ' +
      '`overdue`: its sync is over an hour late. `excluded`: its connection now leaves it out',
  ),
  synced_at: Timestamp.nullable(),
  error: z.string().optional().describe("The code of the last sync's error"),
  advice: z.string().optional().describe('What to do about that code'),
});
export type SourceHealth = z.infer<typeof SourceHealth>;

export const sourceHealthRoutes = defineRoutes('indexer', {
  listSourceHealth: {
    method: 'GET',
    path: '/api/v1/admin/sources',
    summary:
      'The health of every project and organisation source, worst first. It needs no grant, and holds no content',
    access: FIRST_PARTY_OR_MONITOR,
    action: 'source:monitor',
    input: z.object({
      status: SourceStatus.optional().describe('Only sources in this state'),
      connection_id: Id.optional().describe("Only this connection's sources"),
      ...paging,
    }),
    output: pageOf(SourceHealth).extend({
      counts: z.record(Health, z.int()).describe('Of all pages, and of every `status`'),
    }),
  },
});
