import { type Api, allItems } from '@keystone/client';
import type { User } from '@keystone/contracts';
import { folded } from '../frame/candidates.ts';
import { type Directory, limit } from './directory.ts';
import type { Plan } from './plan.ts';
import type { Path } from './read-file.ts';
import type { GroupEntry } from './schema.ts';
import { findSubject } from './subjects.ts';
import { idOf, named, type Thing } from './thing.ts';

const membersOf = (api: Api, group_id: string): Promise<User[]> =>
  allItems((cursor) => api.listGroupMembers({ group_id, limit, cursor }));

async function planMembers(plan: Plan, at: Path, group: Thing, emails: string[]): Promise<void> {
  const { api } = plan;
  const found = new Set((group.id ? await membersOf(api, group.id) : []).map(({ id }) => id));
  const what = (user_id: string): string => `membership of ${plan.directory.label(user_id)} in ${group.label}`;
  for (const [path, email] of plan.distinct(at, emails, folded)) {
    const user_id = findSubject(plan, path, 'people', email)?.id;
    if (!user_id || found.delete(user_id)) continue;
    plan.add({
      action: 'create',
      what: what(user_id),
      run: () => api.addGroupMember({ group_id: idOf(group), user_id }),
    });
  }
  // To remove one of an identity provider's members would overrule the provider for good.
  if (plan.directory.groups.some(({ id, provisioned }) => id === group.id && provisioned)) return;
  for (const user_id of found)
    plan.unlisted({ what: what(user_id), run: () => api.removeGroupMember({ group_id: idOf(group), user_id }) });
}

export async function planGroups(plan: Plan, entries: GroupEntry[]): Promise<void> {
  const { api, directory } = plan;
  const listed = new Set<string | undefined>();
  for (const [at, { name, members }] of plan.distinct(['groups'], entries, ({ name }) => folded(name))) {
    const group = directory.named('groups', name)[0] ?? directory.add('groups', name);
    listed.add(group.id);
    if (!group.id) {
      const run = async (): Promise<void> => {
        group.id = (await api.createGroup({ name })).id;
      };
      plan.add({ action: 'create', what: group.label, run });
    }
    if (members) await planMembers(plan, [...at, 'members'], group, members);
  }
  // An identity provider's groups are its own to delete.
  for (const { id, name } of directory.groups.filter(({ id, provisioned }) => !provisioned && !listed.has(id))) {
    if (plan.options.prune) plan.prunedGroups.add(id);
    const details = ['Its members lose what its grants give them, in every space.'];
    plan.unlisted({ what: named('group', name), details, run: () => api.deleteGroup({ group_id: id }) });
  }
}

export async function exportGroups(api: Api, { groups }: Directory): Promise<GroupEntry[]> {
  const entries: GroupEntry[] = [];
  for (const { id, name, provisioned } of groups)
    entries.push({ name, members: provisioned ? undefined : (await membersOf(api, id)).map(({ email }) => email) });
  return entries;
}
