import { z } from 'zod';
import { Id, Name } from '../fields.ts';
import { SpaceRole } from '../model.ts';
import { defineRoutes, FIRST_PARTY, FIRST_PARTY_OR_KEY } from '../route.ts';
import { SourceStatus } from './indexer.ts';

/** The ids of this many spaces fit in a request, so that a preview can be applied exactly as it was shown. */
export const MAX_BULK_SPACES = 10_000;

const SpaceSelection = z.strictObject({
  space_ids: z.array(Id).min(1).max(MAX_BULK_SPACES).optional().describe('These spaces, by id'),
  names: z
    .array(Name)
    .min(1)
    .max(100)
    .optional()
    .describe('Project spaces whose names match, in any letter case. * stands for any text, as in acme/*'),
  connection_id: Id.optional().describe("Only this connection's spaces"),
  all: z.boolean().optional().describe('Every project space'),
});
export type SpaceSelection = z.infer<typeof SpaceSelection>;

const BulkRequest = SpaceSelection.extend({
  preview: z.boolean().default(false).describe('Say what would change, and change nothing'),
});

const BulkItem = z.object({
  space_id: Id,
  name: z.string(),
  your_role: SpaceRole.nullable().describe('Before the change'),
  source_id: Id.optional().describe('A sync has an item for each source'),
  outcome: z.enum(['changed', 'unchanged', 'refused']),
  detail: z.string(),
});
export type BulkItem = z.infer<typeof BulkItem>;

const BulkResult = z.object({ preview: z.boolean(), items: z.array(BulkItem) });
export type BulkResult = z.infer<typeof BulkResult>;

export type SelectedSpace = Pick<BulkItem, 'space_id' | 'name' | 'your_role'>;

const principal_id = Id.describe('The id of a person, a group, a service account or the organisation');
const bulk = { method: 'POST', access: FIRST_PARTY_OR_KEY, output: BulkResult } as const;

const governanceRoutes = defineRoutes('governance', {
  bulkGrant: {
    ...bulk,
    path: '/api/v1/bulk/grant',
    summary: 'Grant a role in many spaces',
    input: BulkRequest.extend({
      principal_id,
      role: SpaceRole.default('reader'),
      lower: z.boolean().default(false).describe('Replace a higher role too, which otherwise stays'),
    }),
  },
  bulkRevoke: {
    ...bulk,
    path: '/api/v1/bulk/revoke',
    summary: 'Remove the grants that were made by hand in many spaces',
    input: BulkRequest.extend({ principal_id }),
  },
  bulkConfirm: {
    ...bulk,
    path: '/api/v1/bulk/confirm',
    summary: 'Confirm many spaces, or withdraw their confirmation',
    access: FIRST_PARTY,
    input: BulkRequest.extend({ confirmed: z.boolean().default(true) }),
  },
  selectSpaces: {
    method: 'POST',
    path: '/internal/select-spaces',
    summary: 'The spaces that a selection means to the caller, where `all` takes the organisation space too',
    access: 'internal',
    slow: true,
    input: SpaceSelection,
    output: z.custom<SelectedSpace[]>(),
  },
});

const indexerRoutes = defineRoutes('indexer', {
  bulkSync: {
    ...bulk,
    path: '/api/v1/bulk/sync',
    summary: 'Sync the sources of many spaces. An administrator needs no grant',
    input: BulkRequest.extend({ status: SourceStatus.optional().describe('Only sources in this state') }),
  },
});

export const bulkRoutes = { ...governanceRoutes, ...indexerRoutes };

/** The selection that applies a preview, and nothing that has come to match since. Undefined if it changes nothing. */
export function asPreviewed({ items }: BulkResult): SpaceSelection | undefined {
  const ids = new Set(items.filter(({ outcome }) => outcome === 'changed').map(({ space_id }) => space_id));
  return ids.size > 0 ? { space_ids: [...ids] } : undefined;
}
