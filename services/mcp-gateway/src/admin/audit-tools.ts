import type { Api } from '@keystone/client';
import { type ErrorCode, Id, KeystoneError, paging, routes } from '@keystone/contracts';
import type { Tool } from '@keystone/mcp-tools';
import { z } from 'zod';
import { adminTool } from './admin-tool.ts';

const filters = routes.listEvidenceRecords.input.shape;

const MISSING: Record<string, ErrorCode> = {
  user_id: 'user.not_found',
  space_id: 'context.space.not_found',
  source_id: 'source.not_found',
  attribution_id: 'context.attribution.not_found',
};

/** Refuses an id that no record names, since an empty list for a mistyped id would read as "nothing happened". */
async function requireRecorded(api: Api, input: Record<string, unknown>): Promise<void> {
  for (const [field, missing] of Object.entries(MISSING)) {
    if (input[field] === undefined) continue;
    const { items } = await api.listEvidenceRecords({ [field]: input[field], limit: 1 });
    if (items.length === 0) throw new KeystoneError(missing, `No record names this ${field}.`);
  }
}

export const AUDIT_TOOLS: Tool[] = [
  adminTool({
    name: 'list_audit_records',
    description:
      'List the evidence log: changes, retrievals, denials and sign-ins. ' +
      'A key never sees the text of a query, and sees content that it cannot read only as ids.',
    effect: 'reads',
    input: {
      type: filters.type,
      user_id: filters.user_id,
      space_id: Id.optional().describe('Records about this space'),
      source_id: Id.optional().describe('Records about this source, and retrievals from it'),
      attribution_id: filters.attribution_id,
      since: z.string().optional().describe(`${filters.since.description}`),
      until: z.string().optional().describe(`${filters.until.description}`),
      order: filters.order.unwrap().default('newest').describe('Which records come first'),
      ...paging,
    },
    async run(api, input) {
      const page = await api.listEvidenceRecords(input);
      if (page.items.length === 0) await requireRecorded(api, input);
      return page;
    },
  }),
  adminTool({
    name: 'get_usage',
    description:
      'Get retrievals, tokens, latency, redactions and denials, in total and for each day with any, and the top clients.',
    effect: 'reads',
    input: routes.getUsage.input.shape,
    async run(api, input) {
      const usage = await api.getUsage(input);
      return { ...usage, days: usage.days.filter((day) => day.retrievals + day.denials > 0) };
    },
  }),
  adminTool({
    name: 'get_adoption',
    description: 'Get active people by week, use by repository, client and tool, and the share of empty answers.',
    effect: 'reads',
    input: routes.getAdoption.input.shape,
    run: (api, input) => api.getAdoption(input),
  }),
];
