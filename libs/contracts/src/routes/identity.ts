import { z } from 'zod';
import type { Identity } from '../caller.ts';
import { Email, Id, Name, NoContent, NoInput, OneTimeCode, Password, pageOf, paging, Timestamp } from '../fields.ts';
import { OrganisationRole } from '../model.ts';
import { defineRoutes, FIRST_PARTY, FIRST_PARTY_OR_KEY, SIGN_IN } from '../route.ts';

export const Organisation = z.object({ id: Id, name: z.string(), created_at: Timestamp });
export type Organisation = z.infer<typeof Organisation>;

export const User = z.object({
  id: Id,
  email: z.string(),
  name: z.string(),
  role: OrganisationRole,
  organisation_id: Id,
  operator: z.boolean(),
  disabled: z.boolean(),
  created_at: Timestamp,
});
export type User = z.infer<typeof User>;

export const Group = z.object({
  id: Id,
  name: z.string(),
  member_count: z.int(),
  provisioned: z.boolean().describe('Single sign-on or SCIM made it, or sets its members'),
  created_at: Timestamp,
});
export type Group = z.infer<typeof Group>;

const search = z.string().trim().max(320).optional();
const organisation = { organisation_id: Id };
const user = { user_id: Id.describe("The person's id") };
const group = { group_id: Id.describe("The group's id") };

export const identityRoutes = defineRoutes('identity', {
  authenticate: {
    method: 'POST',
    path: '/internal/authenticate',
    summary: 'Who a token stands for now',
    access: 'internal',
    input: z.object({ token: z.string(), path: z.string().optional().describe('Where the token was presented') }),
    output: z.custom<Identity>(),
  },
  login: {
    method: 'POST',
    path: '/api/v1/auth/login',
    summary: 'Sign in with a local account, for 12 hours',
    access: 'open',
    input: z.object({
      email: Email,
      password: z.string().max(1024),
      organisation: Name.optional().describe('Its name or id, where the email is in several'),
      code: OneTimeCode.optional(),
    }),
    output: z.object({ access_token: z.string(), token_type: z.literal('Bearer'), expires_in: z.int() }),
  },
  logout: {
    method: 'POST',
    path: '/api/v1/auth/logout',
    summary: 'End this sign-in',
    endsSignIn: true,
    access: SIGN_IN,
    input: NoInput,
    output: NoContent,
  },
  getMe: {
    method: 'GET',
    path: '/api/v1/me',
    summary: 'The caller',
    access: FIRST_PARTY,
    input: NoInput,
    output: User.extend({
      kind: z.enum(['person', 'service_account']),
      email: User.shape.email.nullable().describe('Null for a service account'),
      role: OrganisationRole.nullable().describe('Null for a service account'),
      organisation_name: z.string(),
    }),
  },

  createOrganisation: {
    method: 'POST',
    path: '/api/v1/organisations',
    summary: 'Create an organisation and its owner',
    access: FIRST_PARTY,
    action: 'deployment:operate',
    input: z.object({ name: Name, owner: z.object({ email: Email, name: Name, password: Password }) }),
    output: Organisation.extend({ owner_id: Id }),
    status: 201,
  },
  listOrganisations: {
    method: 'GET',
    path: '/api/v1/organisations',
    summary: "List the deployment's organisations",
    access: FIRST_PARTY,
    action: 'deployment:operate',
    input: z.object(paging),
    output: pageOf(Organisation),
  },
  getOrganisation: {
    method: 'GET',
    path: '/api/v1/organisations/:organisation_id',
    summary: 'Get an organisation',
    access: FIRST_PARTY,
    input: z.object(organisation),
    output: Organisation,
  },
  updateOrganisation: {
    method: 'PATCH',
    path: '/api/v1/organisations/:organisation_id',
    summary: 'Rename an organisation',
    access: FIRST_PARTY,
    input: z.object({ ...organisation, name: Name }),
    output: Organisation,
  },
  deleteOrganisation: {
    method: 'DELETE',
    path: '/api/v1/organisations/:organisation_id',
    summary: 'Delete an organisation and all that it holds',
    access: FIRST_PARTY,
    input: z.object(organisation),
    output: NoContent,
  },

  createUser: {
    method: 'POST',
    path: '/api/v1/users',
    summary: 'Add a person',
    access: FIRST_PARTY,
    input: z.object({
      email: Email,
      name: Name,
      role: OrganisationRole.default('member'),
      password: Password.optional(),
    }),
    output: User,
    status: 201,
  },
  listUsers: {
    method: 'GET',
    path: '/api/v1/users',
    summary: 'List people, by email',
    access: FIRST_PARTY_OR_KEY,
    action: 'directory:read',
    input: z.object({
      search: search.describe('Part of a name or email'),
      email: Email.optional(),
      role: OrganisationRole.optional(),
      ...paging,
    }),
    output: pageOf(User),
  },
  getUser: {
    method: 'GET',
    path: '/api/v1/users/:user_id',
    summary: 'Get a person and their groups',
    access: FIRST_PARTY_OR_KEY,
    input: z.object(user),
    output: User.extend({ groups: z.array(Group.pick({ id: true, name: true })) }),
  },
  updateUser: {
    method: 'PATCH',
    path: '/api/v1/users/:user_id',
    summary: "Change a person's role or name, or disable them",
    access: FIRST_PARTY_OR_KEY,
    input: z.strictObject({
      ...user,
      role: OrganisationRole.optional(),
      disabled: z.boolean().optional(),
      name: Name.optional(),
      operator: z.literal(true).optional().describe("Hands the operator's role to this owner"),
    }),
    output: User.extend({ warning: z.string().optional().describe('Says what they leave behind') }),
  },
  deleteUser: {
    method: 'DELETE',
    path: '/api/v1/users/:user_id',
    summary: 'Erase a person, their personal space and the text of their queries',
    access: FIRST_PARTY,
    input: z.object(user),
    output: NoContent,
  },

  createGroup: {
    method: 'POST',
    path: '/api/v1/groups',
    summary: 'Create a group',
    access: FIRST_PARTY_OR_KEY,
    action: 'group:write',
    input: z.object({ name: Name }),
    output: Group,
    status: 201,
  },
  listGroups: {
    method: 'GET',
    path: '/api/v1/groups',
    summary: 'List groups, by name',
    access: FIRST_PARTY_OR_KEY,
    action: 'directory:read',
    input: z.object({ search: search.describe('Part of a name'), ...paging }),
    output: pageOf(Group),
  },
  getGroup: {
    method: 'GET',
    path: '/api/v1/groups/:group_id',
    summary: 'Get a group',
    access: FIRST_PARTY_OR_KEY,
    input: z.object(group),
    output: Group,
  },
  updateGroup: {
    method: 'PATCH',
    path: '/api/v1/groups/:group_id',
    summary: 'Rename a group',
    access: FIRST_PARTY,
    input: z.object({ ...group, name: Name }),
    output: Group,
  },
  deleteGroup: {
    method: 'DELETE',
    path: '/api/v1/groups/:group_id',
    summary: 'Delete a group and its grants',
    access: FIRST_PARTY,
    input: z.object(group),
    output: NoContent,
  },
  listGroupMembers: {
    method: 'GET',
    path: '/api/v1/groups/:group_id/members',
    summary: "List a group's members",
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...group, ...paging }),
    output: pageOf(User),
  },
  addGroupMember: {
    method: 'PUT',
    path: '/api/v1/groups/:group_id/members/:user_id',
    summary: 'Add a person to a group',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...group, ...user }),
    output: NoContent,
  },
  removeGroupMember: {
    method: 'DELETE',
    path: '/api/v1/groups/:group_id/members/:user_id',
    summary: 'Remove a person from a group',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...group, ...user }),
    output: NoContent,
  },
});
