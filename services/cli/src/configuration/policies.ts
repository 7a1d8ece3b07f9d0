import { isDeepStrictEqual } from 'node:util';
import { type Api, allItems } from '@keystone/client';
import type { CollaborationPolicy } from '@keystone/contracts';
import { previewInWords } from '../dlp-preview.ts';
import { type Directory, limit } from './directory.ts';
import { described, differing } from './fields.ts';
import type { Plan } from './plan.ts';
import type { Dlp, Policies } from './schema.ts';
import { findSubjects } from './subjects.ts';
import { idOf, type Thing } from './thing.ts';

/** Allowed false hits are left out, since their fingerprints mean nothing to another deployment. */
export async function dlpOf(api: Api, space_id?: string): Promise<Dlp> {
  const { actions, patterns } = await api.getDlpRules({ space_id });
  return { actions, patterns };
}

export const NO_DLP: Dlp = { actions: {}, patterns: [] };

/** A space's policy, or the organisation's. */
export async function planDlp(plan: Plan, wanted: Dlp, space?: Thing): Promise<void> {
  const { api } = plan;
  const exists = !space || space.id !== undefined;
  const found = exists ? await dlpOf(api, space?.id) : NO_DLP;
  const changed = differing(wanted, found);
  if (Object.keys(changed).length === 0) return;
  const proposal = { space_id: space?.id, ...wanted };
  const preview = exists ? await api.previewDlpRules(proposal) : undefined;
  plan.add({
    action: 'update',
    what: `DLP policy of ${(space ?? plan.directory.organisation).label}`,
    details: [
      ...described(changed, found),
      ...(preview?.stricter ? previewInWords(preview, proposal).split('\n') : []),
    ],
    run: () => api.updateDlpRules({ space_id: space && idOf(space), ...wanted }),
  });
}

async function collaborationPolicies(api: Api): Promise<Map<string, CollaborationPolicy['features']>> {
  const policies = await allItems((cursor) => api.listCollaborationPolicies({ limit, cursor }));
  return new Map(policies.map(({ subject_id, features }) => [subject_id, features]));
}

async function planCollaboration(plan: Plan, wanted: NonNullable<Policies['collaboration']>): Promise<void> {
  const { api } = plan;
  const at = ['policies', 'collaboration'];
  if (wanted.service_accounts) plan.fault([...at, 'service_accounts'], 'a service account has no policy of its own');
  const found = await collaborationPolicies(api);
  for (const [subject, features] of findSubjects(plan, at, wanted)) {
    const before = found.get(subject.id ?? '');
    found.delete(subject.id ?? '');
    if (isDeepStrictEqual(before ?? {}, features)) continue;
    plan.add({
      action: before ? 'update' : 'create',
      what: `collaboration policy of ${subject.label}`,
      details: described({ features }, before && { features: before }),
      run: () => api.setCollaborationPolicy({ subject_id: idOf(subject), features }),
    });
  }
  for (const subject_id of found.keys()) {
    const what = `collaboration policy of ${plan.directory.label(subject_id)}`;
    plan.unlisted({ what, run: () => api.deleteCollaborationPolicy({ subject_id }) });
  }
}

export async function planPolicies(
  plan: Plan,
  { dlp, collaboration, clients, context_agents }: Policies,
): Promise<void> {
  const { api } = plan;
  function replace<Fields extends object>(
    what: string,
    wanted: Fields,
    found: Fields,
    set: (wanted: Fields) => Promise<unknown>,
  ): void {
    const details = described(differing(wanted, found), found);
    if (details.length > 0) plan.add({ action: 'update', what, details, run: () => set(wanted) });
  }
  if (dlp) await planDlp(plan, dlp);
  if (collaboration) await planCollaboration(plan, collaboration);
  if (clients) replace('client policy', clients, await api.getClientPolicy(), (wanted) => api.setClientPolicy(wanted));
  if (context_agents)
    replace('context agent policy', context_agents, await api.getAgentPolicy(), (wanted) => api.setAgentPolicy(wanted));
}

export async function exportPolicies(api: Api, directory: Directory): Promise<Policies> {
  return {
    dlp: await dlpOf(api),
    collaboration: directory.bySubject(await collaborationPolicies(api)),
    clients: await api.getClientPolicy(),
    context_agents: await api.getAgentPolicy(),
  };
}
