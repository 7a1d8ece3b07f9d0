import { z } from 'zod';
import { Id, NoContent, pageOf, paging, Timestamp } from '../fields.ts';
import { SpaceRole } from '../model.ts';
import { defineRoutes, FIRST_PARTY_OR_KEY, SIGN_IN } from '../route.ts';

const OwnGrantRequest = z.object({
  id: Id,
  repository: z.string(),
  reason: z.string().nullable(),
  status: z
    .enum(['asked', 'granted'])
    .describe('`granted` while you can read it. Declined, unanswered and unknown are all `asked`'),
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type OwnGrantRequest = z.infer<typeof OwnGrantRequest>;

export const GrantRequestStatus = z.enum(['waiting', 'approved', 'declined']);

const GrantRequest = z.object({
  id: Id,
  user_id: Id,
  user_name: z.string(),
  user_email: z.string(),
  guest: z.boolean(),
  space_id: Id.nullable().describe('Null if no confirmed project holds the repository. Only administrators see those'),
  space_name: z.string().nullable(),
  repository: z.string().optional().describe('A key is shown neither this nor the reason'),
  reason: z.string().nullable().optional(),
  status: GrantRequestStatus.describe('`approved` too if they came to read it some other way'),
  warning: z.string().optional(),
  created_at: Timestamp,
});
export type GrantRequest = z.infer<typeof GrantRequest>;

const grant_request_id = Id.describe("The request's id");

export const grantRequestRoutes = defineRoutes('governance', {
  createGrantRequest: {
    method: 'POST',
    path: '/api/v1/me/grant-requests',
    summary: 'Ask for access to a repository that you cannot read. The answer does not say whether Keystone has it',
    access: SIGN_IN,
    input: z.object({
      repo_url: z.string().trim().min(1).max(500).describe('Its remote, its owner/name or its name'),
      reason: z.string().trim().max(1000).optional().describe('Why you need it, for those who decide'),
    }),
    output: OwnGrantRequest,
    status: 201,
  },
  listMyGrantRequests: {
    method: 'GET',
    path: '/api/v1/me/grant-requests',
    summary: 'List the repositories that you have asked for',
    access: SIGN_IN,
    input: z.object(paging),
    output: pageOf(OwnGrantRequest),
  },
  withdrawGrantRequest: {
    method: 'DELETE',
    path: '/api/v1/me/grant-requests/:grant_request_id',
    summary: 'Withdraw your request for a repository. Any grant that it led to stays',
    access: SIGN_IN,
    input: z.object({ grant_request_id }),
    output: NoContent,
  },
  listGrantRequests: {
    method: 'GET',
    path: '/api/v1/grant-requests',
    summary: 'List the requests that you may decide, oldest first, once for each space that holds the repository',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({ status: GrantRequestStatus.default('waiting').describe('Which to list'), ...paging }),
    output: pageOf(GrantRequest),
  },
  decideGrantRequest: {
    method: 'POST',
    path: '/api/v1/grant-requests/:grant_request_id/decision',
    summary: 'Approve a request, which grants a role in the whole space, or decline it, which its sender is not told',
    access: FIRST_PARTY_OR_KEY,
    input: z.object({
      grant_request_id,
      decision: GrantRequestStatus.exclude(['waiting']).describe('A declined request can still be approved'),
      space_id: Id.optional().describe('Needed if several of your spaces hold the repository'),
      role: SpaceRole.default('reader').describe('The role to grant. A higher one that they hold stays'),
    }),
    output: GrantRequest,
  },
});
