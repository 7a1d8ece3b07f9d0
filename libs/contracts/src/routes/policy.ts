import { z } from 'zod';
import { Id, NoInput, pageOf, paging, Timestamp } from '../fields.ts';
import { Classification, Level, SpaceRole } from '../model.ts';
import { defineRoutes, FIRST_PARTY } from '../route.ts';

const HeldGrant = z.object({
  role: SpaceRole,
  origin: z.string(),
  group: z.object({ id: Id, name: z.string() }).nullable().describe("Null for their own grant, or the organisation's"),
  organisation: z.literal(true).optional().describe('The grant is to the whole organisation'),
});
export type HeldGrant = z.infer<typeof HeldGrant>;

const reach = {
  role: SpaceRole.nullable(),
  ceiling: Classification.nullable().describe('The highest classification that they reach'),
  retrieval_ceiling: Classification.nullable().describe('The highest that a retrieval gives them or their agent'),
  reasons: z.array(z.string()),
  grants: z.array(HeldGrant),
};

export const SpaceReader = z.object({
  principal_id: Id,
  principal_type: z.enum(['user', 'service_account']),
  name: z.string(),
  email: z.string().nullable(),
  ...reach,
  listed: z.string().optional().describe("How the document's reader list names them"),
});
export type SpaceReader = z.infer<typeof SpaceReader>;

export const PolicyStatus = z.object({
  revision: z.string().describe('What records name'),
  bundle: z.object({ revision: z.string(), loaded_at: Timestamp }).nullable().describe("The operator's bundle"),
  error: z.string().nullable().describe('Why the latest bundle was refused'),
});
export type PolicyStatus = z.infer<typeof PolicyStatus>;

export const policyRoutes = defineRoutes('governance', {
  explainPolicy: {
    method: 'POST',
    path: '/api/v1/policy/explain',
    summary: 'Say why a person is allowed or denied something',
    access: FIRST_PARTY,
    input: z.object({
      action: z.string().max(200).default('context:space:read'),
      user_id: Id.optional().describe('The person. Default: you'),
      space_id: Id.optional().describe('The space. Default: the organisation space'),
      document_id: Id.optional().describe('Ask about this document, in its own space. You must be able to read it'),
      credential: z.enum(['session', 'oauth', 'device']).default('session').describe('As if they held this credential'),
      client: z.string().max(200).optional().describe('As if they sent this X-Keystone-Client'),
      client_id: z.string().max(2000).optional().describe('As if they used this OAuth client'),
      at: z.iso.datetime({ offset: true }).optional().describe("As if it were this time, for the operator's bundle"),
    }),
    output: z.object({ decision: z.enum(['allow', 'deny']), ...reach, revision: z.string() }),
  },
  listSpaceReaders: {
    method: 'GET',
    path: '/api/v1/spaces/:space_id/access',
    summary: 'List who can read a space, and through which grant',
    access: FIRST_PARTY,
    input: z.object({
      space_id: Id,
      document_id: Id.optional().describe('Only those who read this document. You must be one of them'),
      ...paging,
    }),
    output: pageOf(SpaceReader),
  },
  listReadableSpaces: {
    method: 'GET',
    path: '/api/v1/users/:user_id/access',
    summary: 'List the shared spaces that a person can read, and through which grant',
    access: FIRST_PARTY,
    input: z.object({ user_id: Id, ...paging }),
    output: pageOf(z.object({ space_id: Id, name: z.string(), level: Level, ...reach })),
  },
  getPolicyStatus: {
    method: 'GET',
    path: '/api/v1/policy/bundle',
    summary: 'Show the policy in force',
    access: FIRST_PARTY,
    action: 'org:admin',
    input: NoInput,
    output: PolicyStatus,
  },
  reloadPolicy: {
    method: 'POST',
    path: '/api/v1/policy/bundle/reload',
    summary: "Read the operator's bundle again now",
    access: FIRST_PARTY,
    action: 'deployment:operate',
    input: NoInput,
    output: PolicyStatus,
  },
});
