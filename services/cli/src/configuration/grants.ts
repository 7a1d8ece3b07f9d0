import { type Api, allItems } from '@keystone/client';
import type { SpaceRole } from '@keystone/contracts';
import { limit } from './directory.ts';
import type { Plan } from './plan.ts';
import { idOf, type Thing } from './thing.ts';

/** Roles by principal. Those that a connection mirrors are its own to change. */
export async function manualGrants(api: Api, space_id: string): Promise<Map<string, SpaceRole>> {
  const grants = await allItems((cursor) => api.listGrants({ space_id, limit, cursor }));
  return new Map(grants.filter(({ origin }) => origin === 'manual').map((grant) => [grant.principal_id, grant.role]));
}

export async function planGrants(plan: Plan, space: Thing, wanted: Map<Thing, SpaceRole>): Promise<void> {
  const { api, directory } = plan;
  const { id: me } = directory.me;
  // Whoever makes a space is its admin.
  const found = space.id ? await manualGrants(api, space.id) : new Map<string, SpaceRole>([[me, 'admin']]);
  const what = (role: SpaceRole, to: string): string => `${role} grant to ${to} in ${space.label}`;
  for (const [principal, role] of wanted) {
    const before = found.get(principal.id ?? '');
    found.delete(principal.id ?? '');
    if (before === role) continue;
    plan.add({
      action: before ? 'update' : 'create',
      what: what(role, principal.label),
      details: before && [`It is ${before} now.`],
      run: () => api.setGrant({ space_id: idOf(space), principal_id: idOf(principal), role }),
    });
  }
  for (const [principal_id, role] of found) {
    // Without it, the next run could not see the space's sources.
    if (principal_id === me && role === 'admin') continue;
    const run = (): Promise<void> => api.removeGrant({ space_id: idOf(space), principal_id });
    plan.unlisted({ what: what(role, directory.label(principal_id)), run });
  }
}
