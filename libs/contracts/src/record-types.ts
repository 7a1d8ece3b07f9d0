import { CHANGE_TYPES, type ChangeType } from './change-types.ts';

/** The evidence records that are no change in the feed, with the name that people know each by. */
const LABELS = {
  context_attribution: 'Retrieval',
  context_attribution_link: 'Used in a response',
  denial: 'Denial',
  disclosure: 'Question to an agent',
  erasure: 'Erasure',
  password_reset_request: 'Password reset requested',
  policy_bundle: 'Policy bundle loaded',
  repository_not_found: 'Repository not found',
  sign_in: 'Sign-in',
  sign_in_failure: 'Failed sign-in',
  signing_key: 'Signing key',
  space_acceptance: 'Space acceptance',
  sso_groups_overage: 'Too many SSO groups',
} as const;

/** A record whose type is not listed here or among the changes cannot be written. */
export type RecordType = keyof typeof LABELS | ChangeType;
export const RECORD_TYPES = [...Object.keys(LABELS), ...CHANGE_TYPES] as RecordType[];

/** Such as "Retrieval" or "DLP policy set". */
export function recordLabel(type: string): string {
  if (Object.hasOwn(LABELS, type)) return LABELS[type as keyof typeof LABELS];
  return type
    .replace(/[._]/g, ' ')
    .replace(/\b(dlp|sso|scim)\b/g, (acronym) => acronym.toUpperCase())
    .replace('sign in', 'sign-in')
    .replace(/^./, (first) => first.toUpperCase());
}

const plain = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[\s._-]+/g, ' ')
    .trim();

/** The types that someone means by a type, its label, or a kind such as `grant`, in any letter case. */
export function recordTypesNamed(typed: string): RecordType[] {
  const wanted = plain(typed);
  const exact = RECORD_TYPES.filter((type) => plain(type) === wanted || plain(recordLabel(type)) === wanted);
  return exact.length > 0 ? exact : CHANGE_TYPES.filter((type) => plain(type.split('.')[0] as string) === wanted);
}
