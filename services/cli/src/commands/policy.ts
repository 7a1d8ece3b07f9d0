import type { HeldGrant, PolicyStatus } from '@keystone/contracts';
import { type Commands, details } from '../frame/index.ts';

function through({ grants, reasons, listed }: { grants: HeldGrant[]; reasons: string[]; listed?: string }): string {
  const named = grants.map(({ role, origin, group, organisation }) => {
    const holder = group ? `the group ${group.name}` : organisation ? 'the organisation' : 'their own grant';
    return `${role} by ${holder}${origin === 'manual' ? '' : ', mirrored from the code host'}`;
  });
  return [...(named.length > 0 ? named : reasons), ...(listed ? [listed] : [])].join('; ');
}

function status({ revision, bundle, error }: PolicyStatus): string {
  return details({
    revision,
    bundle: bundle ? `${bundle.revision}, loaded ${bundle.loaded_at}` : 'none',
    error: error ?? 'none',
  });
}

export function addPolicy(keystone: Commands): void {
  const policy = keystone.group('policy', 'Explain decisions, and manage your own policy bundle');
  policy.route('explain [user] [space]', 'explainPolicy', {
    rename: { client_id: 'client-id' },
    say: ({ decision, reasons, ceiling, retrieval_ceiling, grants, revision }) =>
      details({
        decision,
        because: reasons.join('; '),
        reaches: ceiling ?? 'nothing',
        retrieves: retrieval_ceiling ?? 'nothing',
        grants: through({ grants, reasons: ['none'] }),
        revision,
      }),
  });
  policy.route('status', 'getPolicyStatus', { say: status });
  policy.route('reload', 'reloadPolicy', { say: status });

  const access = keystone.group('access', 'Review who can read what');
  access.route('review <space>', 'listSpaceReaders', {
    columns: ['name', 'email', 'role', 'ceiling', ['retrieves', (one) => one.retrieval_ceiling], ['through', through]],
  });
  access.route('of <user>', 'listReadableSpaces', {
    columns: ['name', 'level', 'role', 'ceiling', ['retrieves', (one) => one.retrieval_ceiling], ['through', through]],
  });

  const features = keystone.group(
    'collaboration-policy',
    'Turn shared-work features off for the organisation, a group or a person',
  );
  features.route('list', 'listCollaborationPolicies');
  features.route('show <subject>', 'getCollaborationPolicy');
  features.route('set <subject>', 'setCollaborationPolicy');
  features.route('remove <subject>', 'deleteCollaborationPolicy');
}
