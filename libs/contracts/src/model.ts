import { z } from 'zod';

export const OrganisationRole = z.enum(['guest', 'member', 'admin', 'owner']);
export type OrganisationRole = z.infer<typeof OrganisationRole>;

export const Level = z.enum(['organisation', 'project', 'personal']);
export type Level = z.infer<typeof Level>;

export const SpaceRole = z.enum(['reader', 'writer', 'admin']);
export type SpaceRole = z.infer<typeof SpaceRole>;

export const PrincipalType = z.enum(['user', 'group', 'service_account']);
export type PrincipalType = z.infer<typeof PrincipalType>;

/** What can hold a grant. The organisation stands for every member and administrator. */
export const GranteeType = z.enum([...PrincipalType.options, 'organisation']);
export type GranteeType = z.infer<typeof GranteeType>;

/** Lowest first. */
export const Classification = z.enum(['public', 'team', 'private', 'restricted']);
export type Classification = z.infer<typeof Classification>;

/** A classification and those below it. For what a caller may read, use `canRead` or `readableClassifications`. */
export function upTo(ceiling: Classification | null): Classification[] {
  return ceiling === null ? [] : Classification.options.slice(0, Classification.options.indexOf(ceiling) + 1);
}

/** A decision of the policy. Its ceiling is null when it denies, and there is no decision about a hidden space. */
type Decided = { ceiling: Classification | null } | undefined;

/** The classifications that a decision lets its caller read, for filtering many things at once. */
export function readableClassifications(decision: Decided): Classification[] {
  return upTo(decision?.ceiling ?? null);
}

/** Whether a decision lets its caller read something of this classification. */
export function canRead(decision: Decided, classification: Classification): boolean {
  return readableClassifications(decision).includes(classification);
}

/** What a document is: a page, a ticket, or a pull or merge request with its review. */
export const DocumentKind = z.enum(['docs', 'issues', 'reviews']);
export type DocumentKind = z.infer<typeof DocumentKind>;

/** What a collaboration policy can turn off. `collaboration` is the switch over those after `events`. */
export const Feature = z.enum([
  'collaboration',
  'events',
  'memory',
  'presence',
  'lensSharing',
  'handoffs',
  'pairSessions',
  'workRegistry',
  'agentFiles',
  'customShares',
]);
export type Feature = z.infer<typeof Feature>;
export type Features = Record<Feature, boolean>;
