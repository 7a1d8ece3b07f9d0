const ONLY_ADMINISTRATORS = 'Only an administrator may do that.';

/** What a person is told when no rule permits an action. The denial's record holds the action and the policy's reasons. */
const UNPERMITTED: Record<string, string> = {
  'access:review': ONLY_ADMINISTRATORS,
  'audit:read': 'Only an administrator may read the audit log.',
  'context:space:admin': 'Only an admin of the space may do that.',
  'context:space:read': 'You need a grant to read this space.',
  'context:space:write': 'You may not add or change anything in this space.',
  'deployment:operate': "Only the deployment's operator may do that.",
  'directory:read': 'You may not look up people or groups.',
  'dlp:manage': ONLY_ADMINISTRATORS,
  'dlp:review': ONLY_ADMINISTRATORS,
  'group:write': ONLY_ADMINISTRATORS,
  'org:admin': ONLY_ADMINISTRATORS,
  'org:owner': 'Only an owner of the organisation may do that.',
  'service_account:manage': ONLY_ADMINISTRATORS,
  'source:monitor': ONLY_ADMINISTRATORS,
  'source:sync': 'Only an admin of the space, or an administrator, may sync its sources.',
  'space:confirm': 'Only an administrator may confirm a space.',
  'space:create': 'You may not create a space.',
  'space:manage': 'Only an admin of the space, or an administrator, may manage it.',
};

/** The reason that decision.rego gives when no rule spoke either way. */
const NO_RULE = 'no rule allows it';

export function denialWords(action: string, reasons: readonly string[]): string {
  if (!reasons.includes(NO_RULE)) return `That is not allowed: ${reasons.join('; ')}.`;
  return UNPERMITTED[action] ?? 'You may not do that.';
}
