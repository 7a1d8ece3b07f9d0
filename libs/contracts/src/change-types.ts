const LIFE = ['created', 'updated', 'deleted'] as const;
const EXPIRING = [...LIFE, 'expired'] as const;

/** What can happen to each kind of thing. A change that is not listed here cannot be recorded. */
const VERBS = {
  access_request: ['created', 'answered', 'declined', 'retracted', 'withdrawn'],
  agent_file: LIFE,
  agent_policy: ['set'],
  claim: [...EXPIRING, 'renewed'],
  client_policy: ['set'],
  collaboration_policy: ['set', 'removed'],
  connection: [...LIFE, 'sync_requested', 'synced', 'failed', 'taken_over'],
  consent: ['granted', 'revoked'],
  context_agent: ['updated'],
  device: ['created', 'updated', 'bound', 'revoked'],
  dlp_policy: ['set', 'originals_erased'],
  document: [...LIFE, 'published'],
  embedding_model: ['set', 'removed'],
  evidence_settings: ['updated', 'taken_over'],
  grant: ['set', 'removed'],
  grant_request: ['created', 'approved', 'declined', 'withdrawn'],
  group: LIFE,
  handoff: [...EXPIRING, 'accepted', 'declined', 'completed', 'reopened', 'released'],
  invitation: ['created', 'accepted', 'deleted'],
  key: ['created', 'revoked'],
  lens: LIFE,
  membership: ['added', 'removed'],
  memory: [...EXPIRING, 'superseded', 'restored'],
  organisation: LIFE,
  pair_session: [...EXPIRING, 'entry_added'],
  presence_opt_out: ['created', 'deleted'],
  scim_token: ['created', 'revoked'],
  second_factor_policy: ['set'],
  service_account: [...LIFE, 'rotated', 'taken_over'],
  share: [...EXPIRING, 'accepted', 'unaccepted'],
  sign_in: ['ended'],
  source: [...LIFE, 'sync_requested', 'synced', 'rebuilt', 'failed', 'purged'],
  space: LIFE,
  sso: ['set', 'removed'],
  sso_domain: ['set', 'removed'],
  user: [
    ...LIFE,
    'provisioned',
    'password_changed',
    'second_factor_added',
    'second_factor_removed',
    'second_factors_reset',
    'recovery_code_used',
    'recovery_codes_replaced',
    'sso_linked',
    'sso_unlinked',
    'code_host_linked',
    'code_host_unlinked',
  ],
  webhook: [...LIFE, 'taken_over'],
} as const;

export type ChangeKind = keyof typeof VERBS;
export type ChangeVerb<Kind extends ChangeKind = ChangeKind> = (typeof VERBS)[Kind][number];
/** The type of an event, and of its evidence record. */
export type ChangeType = { [Kind in ChangeKind]: `${Kind}.${ChangeVerb<Kind>}` }[ChangeKind];

export const CHANGE_TYPES = Object.entries(VERBS).flatMap(([kind, verbs]) =>
  verbs.map((verb) => `${kind}.${verb}`),
) as ChangeType[];

/**
 * The changes that anyone who reads the directory may see. Only the person and administrators see how someone signs in.
 */
export const DIRECTORY_CHANGE = /^(membership\.|(user|group|service_account)\.(created|updated|deleted)$)/;
const SPACE_CHANGE = /^(space|grant|source|document|memory|claim|lens|agent_file)\./;

/** A webhook carries what a read-only API key may read, which leaves out settings, credentials and addressed work. */
export const WEBHOOK_TYPES = CHANGE_TYPES.filter((type) => DIRECTORY_CHANGE.test(type) || SPACE_CHANGE.test(type));

/** Those of these types and kinds that select no event which a webhook carries. */
export function unsentTypes(names: string[]): string[] {
  return names.filter((name) => !WEBHOOK_TYPES.some((type) => type === name || type.startsWith(`${name}.`)));
}

export function unsentWarning(unsent: string[]): string {
  const kinds = [...new Set(WEBHOOK_TYPES.map((type) => type.split('.')[0]))].join(', ');
  return `Webhooks carry no event called ${unsent.join(', ')}. They carry these kinds: ${kinds}.`;
}
