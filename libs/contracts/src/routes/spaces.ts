import { z } from 'zod';
import { Id, Name, NoContent, pageOf, paging, Timestamp } from '../fields.ts';
import { Feature, GranteeType, Level, SpaceRole } from '../model.ts';
import { defineRoutes, FIRST_PARTY, FIRST_PARTY_OR_KEY } from '../route.ts';

export const Space = z.object({
  id: Id,
  name: z.string(),
  level: Level,
  role: SpaceRole.nullable().describe("The caller's effective role; null where they can only manage its grants"),
  confirmed: z.boolean().describe('An administrator made or confirmed it'),
  made_by_member: z.boolean().describe('Not by an administrator, a key or a connection'),
  trusted: z.boolean().describe("The caller's `repo_url` and `scope` reach it"),
  created_at: Timestamp,
});
export type Space = z.infer<typeof Space>;

export const Grant = z.object({
  space_id: Id,
  principal_id: Id,
  principal_type: GranteeType,
  principal_name: z.string(),
  role: SpaceRole,
  origin: z.string().describe('`manual`, or the id of the code-host connection that mirrors it'),
  expires_at: Timestamp.nullable(),
});
export type Grant = z.infer<typeof Grant>;

const FeatureSwitches = z.partialRecord(Feature, z.boolean());
export const CollaborationPolicy = z.object({ subject_id: Id, features: FeatureSwitches });
export type CollaborationPolicy = z.infer<typeof CollaborationPolicy>;

const space = { space_id: Id.describe("The space's id") };
const principal = { principal_id: Id.describe('The id of a person, a group, a service account or the organisation') };
const subject = { subject_id: Id.describe('The id of the organisation, a group or a person') };
const onSpace = { access: FIRST_PARTY, input: z.object(space), output: Space };

export const spaceRoutes = defineRoutes('governance', {
  createSpace: {
    method: 'POST',
    path: '/api/v1/spaces',
    summary: 'Create a project space',
    access: FIRST_PARTY_OR_KEY,
    action: 'space:create',
    input: z.object({ name: Name }),
    output: Space,
    status: 201,
  },
  listSpaces: {
    method: 'GET',
    path: '/api/v1/spaces',
    summary: 'List the spaces that the caller can see',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ level: Level.optional(), search: Name.optional().describe('Part of a name'), ...paging }),
    output: pageOf(Space),
  },
  getSpace: {
    ...onSpace,
    method: 'GET',
    path: '/api/v1/spaces/:space_id',
    summary: 'Get a space',
    access: FIRST_PARTY_OR_KEY,
  },
  updateSpace: {
    ...onSpace,
    method: 'PATCH',
    path: '/api/v1/spaces/:space_id',
    summary: 'Rename a project space',
    input: z.object({ ...space, name: Name }),
  },
  deleteSpace: {
    ...onSpace,
    method: 'DELETE',
    path: '/api/v1/spaces/:space_id',
    summary: 'Delete a project space and all that it holds',
    output: NoContent,
  },
  confirmSpace: {
    ...onSpace,
    method: 'PUT',
    path: '/api/v1/spaces/:space_id/confirmation',
    summary: 'Confirm a space for everyone',
  },
  unconfirmSpace: {
    ...onSpace,
    method: 'DELETE',
    path: '/api/v1/spaces/:space_id/confirmation',
    summary: 'Withdraw the confirmation',
  },
  acceptSpace: {
    ...onSpace,
    method: 'PUT',
    path: '/api/v1/spaces/:space_id/acceptance',
    summary: 'Accept a space for yourself',
  },
  unacceptSpace: {
    ...onSpace,
    method: 'DELETE',
    path: '/api/v1/spaces/:space_id/acceptance',
    summary: 'Withdraw your acceptance',
  },

  listGrants: {
    method: 'GET',
    path: '/api/v1/spaces/:space_id/grants',
    summary: "List a space's grants",
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...space, ...paging }),
    output: pageOf(Grant),
  },
  getGrant: {
    method: 'GET',
    path: '/api/v1/spaces/:space_id/grants/:principal_id',
    summary: 'Get a grant that was made by hand',
    access: FIRST_PARTY,
    input: z.object({ ...space, ...principal }),
    output: Grant,
  },
  setGrant: {
    method: 'PUT',
    path: '/api/v1/spaces/:space_id/grants/:principal_id',
    summary: 'Grant a role in a space',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...space, ...principal, role: SpaceRole }),
    output: Grant,
  },
  removeGrant: {
    method: 'DELETE',
    path: '/api/v1/spaces/:space_id/grants/:principal_id',
    summary: 'Remove a grant that was made by hand',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ ...space, ...principal }),
    output: NoContent,
  },

  listCollaborationPolicies: {
    method: 'GET',
    path: '/api/v1/collaboration-policies',
    summary: 'List the collaboration policies',
    access: FIRST_PARTY,
    action: 'org:admin',
    input: z.object(paging),
    output: pageOf(CollaborationPolicy),
  },
  getCollaborationPolicy: {
    method: 'GET',
    path: '/api/v1/collaboration-policies/:subject_id',
    summary: 'Get the collaboration policy of the organisation, a group or a person',
    access: FIRST_PARTY,
    input: z.object(subject),
    output: CollaborationPolicy,
  },
  setCollaborationPolicy: {
    method: 'PUT',
    path: '/api/v1/collaboration-policies/:subject_id',
    summary: 'Set a collaboration policy. The strictest of those that apply to a person wins',
    access: FIRST_PARTY,
    input: z.object({ ...subject, features: FeatureSwitches }),
    output: CollaborationPolicy,
  },
  deleteCollaborationPolicy: {
    method: 'DELETE',
    path: '/api/v1/collaboration-policies/:subject_id',
    summary: 'Remove a collaboration policy',
    access: FIRST_PARTY,
    input: z.object(subject),
    output: NoContent,
  },
});
