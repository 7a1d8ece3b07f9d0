import { Id, KeystoneError, Level, paging, routes, SpaceRole } from '@keystone/contracts';
import type { Tool } from '@keystone/mcp-tools';
import { z } from 'zod';
import { adminTool } from './admin-tool.ts';

const space_id = Id.describe("The space's id, from list_spaces or create_space");
const principal_id = Id.describe('The id of a person or a group');
const bulk = routes.bulkSync.input.shape;
const deciding = routes.decideGrantRequest.input.shape;

export const SPACE_TOOLS: Tool[] = [
  adminTool({
    name: 'list_spaces',
    description:
      'List the organisation space, which all members read, and the project spaces, which need a grant. ' +
      'Names can repeat: a name means the space that is not made_by_member.',
    effect: 'reads',
    input: {
      ...routes.listSpaces.input.shape,
      level: Level.exclude(['personal']).optional().describe('Only spaces of this level'),
    },
    run: (api, input) => api.listSpaces(input),
  }),
  adminTool({
    name: 'get_space',
    description: 'Get one space, with a page of its grants: who may read or write it.',
    effect: 'reads',
    input: { space_id, ...paging },
    async run(api, input) {
      const space = await api.getSpace({ space_id: input.space_id });
      const { items, next_cursor } = await api.listGrants(input);
      return { ...space, grants: items, next_cursor };
    },
  }),
  adminTool({
    name: 'create_space',
    description:
      'Create a project space, usually one for each team or repository. Then call add_source and set_grant: ' +
      'nobody reads it without a grant. It has no admin until an administrator names one.',
    effect: 'adds',
    input: { name: routes.createSpace.input.shape.name.describe('What people will know it by') },
    run: (api, input) => api.createSpace(input),
  }),
  adminTool({
    name: 'set_grant',
    description:
      'Let a person or group read or write a space, in place of any role they were granted there. A key cannot ' +
      'grant admin, or grant to the organisation, an administrator or, in a project space, to a group that holds one.',
    effect: 'destroys',
    input: { space_id, principal_id, role: SpaceRole.describe('`reader`, or `writer` to add documents too') },
    run: (api, input) => api.setGrant(input),
  }),
  adminTool({
    name: 'remove_grant',
    description:
      "Remove a person's or group's grant in a space, at once. They keep what other grants give them. " +
      'A key cannot remove one that reaches an administrator.',
    effect: 'destroys',
    input: { space_id, principal_id },
    run: (api, input) => api.removeGrant(input).then(() => ({ ...input, removed: true })),
  }),
  adminTool({
    name: 'change_spaces',
    description:
      'Do set_grant, remove_grant or sync_source in many spaces, within their limits. It only previews, until ' +
      'apply is true. A grant lowers no role.',
    effect: 'destroys',
    input: {
      action: z.enum(['grant', 'revoke', 'sync']).describe('What to do'),
      names: bulk.names.describe('Patterns of project names, such as acme/*'),
      space_ids: bulk.space_ids,
      principal_id: principal_id.optional(),
      role: SpaceRole.exclude(['admin']).optional().describe('Default: reader'),
      apply: z.boolean().default(false).describe('Make the change'),
    },
    run(api, { action, principal_id, role, apply, ...selection }) {
      const request = { ...selection, preview: !apply };
      if (action === 'sync') return api.bulkSync(request);
      if (!principal_id) throw new KeystoneError('request.invalid', `principal_id: needed to ${action}.`);
      return action === 'grant'
        ? api.bulkGrant({ ...request, principal_id, role })
        : api.bulkRevoke({ ...request, principal_id });
    },
  }),
  adminTool({
    name: 'list_grant_requests',
    description: 'List who has asked for access to a repository in which space.',
    effect: 'reads',
    input: routes.listGrantRequests.input.shape,
    run: (api, input) => api.listGrantRequests(input),
  }),
  adminTool({
    name: 'decide_grant_request',
    description: 'Make the person who asked a reader of the whole space, or decline.',
    effect: 'adds',
    input: { grant_request_id: deciding.grant_request_id, decision: deciding.decision, space_id: deciding.space_id },
    run: (api, input) => api.decideGrantRequest(input),
  }),
];
