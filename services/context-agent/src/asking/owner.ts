import { type Classification, KeystoneError, systemCaller } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Call, Handler } from '../context.ts';
import { type ContextAgent, dlpOf } from '../context-agent.ts';
import type { Firewall } from '../firewall/firewall.ts';

export interface Owner {
  id: string;
  organisation_id: string;
  public_access: boolean;
  public_access_allowed: boolean;
  items_version: number;
}

function findOwner({ db }: Call, id: string): Promise<Owner | undefined> {
  return db
    .selectFrom('users')
    .leftJoin('context_agents', 'owner_id', 'users.id')
    .leftJoin('agent_policies', 'agent_policies.organisation_id', 'users.organisation_id')
    .select([
      'users.id',
      'users.organisation_id',
      sql<boolean>`coalesce(public_access, false)`.as('public_access'),
      sql<boolean>`coalesce(public_access_allowed, true)`.as('public_access_allowed'),
      sql<number>`coalesce(items_version, 0)`.as('items_version'),
    ])
    .where('users.id', '=', id)
    .where('disabled', '=', false)
    .executeTakeFirst();
}

/** An agent as the policy sees it. */
export function targetOf({
  id,
  organisation_id,
  public_access,
  public_access_allowed,
}: Owner): Record<string, unknown> {
  return { type: 'agent', owner_id: id, owner_organisation_id: organisation_id, public_access, public_access_allowed };
}

/** The agent, and the caller's ceiling there. Only its owner's ceiling is `restricted`. */
export async function authoriseAgent(
  call: Call,
  ownerId: string,
  action = 'firewall:disclose',
): Promise<{ owner: Owner; ceiling: Classification; revision: string }> {
  const owner = await findOwner(call, ownerId);
  const decision = owner && (await call.api.decide({ action, target: targetOf(owner) }));
  if (owner && decision?.allow) return { owner, ceiling: decision.ceiling ?? 'public', revision: decision.revision };
  // This call only records the denial. The caller is told that there is no such agent.
  if (owner?.organisation_id === call.caller.organisation_id)
    await call.api
      .authorise({ action, target: targetOf(owner), missing: 'context_agent.not_found' })
      .catch(() => undefined);
  throw new KeystoneError(call.caller.kind === 'anonymous' ? 'auth.required' : 'context_agent.not_found');
}

/** An agent's URL is the one place where a stranger can tell a person from nobody, so that clients know to sign in. */
export const reachAgent: Handler<'reachAgent'> = async (call, { user_id }) => {
  if (!(await findOwner(call, user_id))) throw new KeystoneError('context_agent.not_found');
  await authoriseAgent(call, user_id);
};

/** Checks are rate-limited, so that guessing at an owner's claims stays slow. */
export async function countCheck({ caller, queue, settings }: Call, owner: Owner): Promise<void> {
  const rule = { points: settings.disclosureChecksPerMinute, seconds: 60 };
  const { allowed, resetSeconds } = await queue.limiter.consume(
    `disclosure:${owner.id}:${caller.id || caller.address}`,
    rule,
  );
  if (!allowed)
    throw new KeystoneError('limit.disclosure_rate', `The limit is ${rule.points} a minute.`, {
      headers: { 'retry-after': `${resetSeconds}` },
    });
}

export async function firewallOf(call: Call<ContextAgent>, owner: Owner, ceiling: Classification): Promise<Firewall> {
  const [items, conclusions, dlp] = await Promise.all([
    call.knowledge.of(owner.id, owner.items_version, call.inTurn),
    call.db
      .selectFrom('protected_conclusions')
      .selectAll()
      .where('owner_id', '=', owner.id)
      .orderBy('created_at')
      .execute(),
    dlpOf({ api: call.apiAs({ ...systemCaller(owner.organisation_id), request_id: call.caller.request_id }) }),
  ]);
  // Only the owner has the `restricted` ceiling, and their protected conclusions are not hidden from them.
  return {
    ceiling,
    items,
    conclusions: ceiling === 'restricted' ? [] : conclusions,
    dlp,
    chat: call.chat,
    meanings: call.meanings(),
  };
}
