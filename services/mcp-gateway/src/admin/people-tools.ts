import { Id, KeystoneError, OrganisationRole, routes } from '@keystone/contracts';
import type { Tool } from '@keystone/mcp-tools';
import { adminTool } from './admin-tool.ts';

const user_id = Id.describe("The person's id, from list_users");
const group_id = Id.describe("The group's id, from list_groups");

export const PEOPLE_TOOLS: Tool[] = [
  adminTool({
    name: 'list_users',
    description: "List the organisation's people with their ids and roles, or the members of one group.",
    effect: 'reads',
    input: {
      ...routes.listUsers.input.shape,
      email: routes.listUsers.input.shape.email.describe('Exactly this email'),
      role: OrganisationRole.optional().describe('Only people with this role'),
      group_id: group_id.optional().describe("Only this group's members. It takes no other filter"),
    },
    async run(api, { group_id, search, email, role, ...paging }) {
      if (!group_id) return api.listUsers({ search, email, role, ...paging });
      if (search || email || role)
        throw new KeystoneError('request.invalid', 'group_id: it cannot be combined with search, email or role.');
      return api.listGroupMembers({ group_id, ...paging });
    },
  }),
  adminTool({
    name: 'get_user',
    description: 'Get one person, with their role and their groups.',
    effect: 'reads',
    input: { user_id },
    run: (api, input) => api.getUser(input),
  }),
  adminTool({
    name: 'update_user_role',
    description:
      'Make a person a member, who reads the organisation space, or a guest, who reads only what they are granted. ' +
      'A key cannot make or change an admin or an owner.',
    effect: 'destroys',
    // The schema accepts every role, so that the policy does the refusing and the attempt is recorded.
    input: { user_id, role: OrganisationRole.describe('`member` or `guest`') },
    run: (api, input) => api.updateUser(input),
  }),
  adminTool({
    name: 'list_left_behind',
    description:
      'List the spaces that have no admin since someone left. Only an administrator can name a new admin, or see ' +
      'the webhooks, service accounts and connections that people left.',
    effect: 'reads',
    input: routes.listLeftBehind.input.shape,
    run: (api, input) => api.listLeftBehind(input),
  }),
  adminTool({
    name: 'list_groups',
    description: 'List groups with their ids and sizes. For the members of one, call list_users with its group_id.',
    effect: 'reads',
    input: routes.listGroups.input.shape,
    run: (api, input) => api.listGroups(input),
  }),
  adminTool({
    name: 'create_group',
    description: 'Create an empty group. Then call add_group_member for its people, and set_grant to give it access.',
    effect: 'adds',
    input: { name: routes.createGroup.input.shape.name.describe('A name that no other group has') },
    run: (api, input) => api.createGroup(input),
  }),
  adminTool({
    name: 'add_group_member',
    description:
      'Add a person to a group, which gives them its grants. ' +
      'A key cannot add an administrator, or add anyone to a group that is the admin of a space.',
    effect: 'adds',
    input: { group_id, user_id },
    run: (api, input) => api.addGroupMember(input).then(() => ({ ...input, member: true })),
  }),
  adminTool({
    name: 'remove_group_member',
    description: 'Remove a person from a group. They lose its grants at once. A key cannot remove an administrator.',
    effect: 'destroys',
    input: { group_id, user_id },
    run: (api, input) => api.removeGroupMember(input).then(() => ({ ...input, member: false })),
  }),
];
