import { KeystoneError, MAX_BULK_SPACES, type SelectedSpace, type SpaceSelection } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Call, Handler } from '../context.ts';
import { decideInTurns } from '../decide.ts';
import type { Governance } from '../engine.ts';
import { type SpaceFacts, selectSpaceFacts } from '../space-facts.ts';
import { maySee } from '../spaces.ts';

export interface Selected {
  space: SpaceFacts;
  shown: SelectedSpace;
  /** The caller named it by its id, or else trusts it. Any member can give a space a name that a pattern matches. */
  meant: boolean;
}

/** Only `*` is special in a pattern, where LIKE has three such characters. */
function asLike(pattern: string): string {
  return pattern
    .normalize()
    .replace(/[\\%_]/g, '\\$&')
    .replaceAll('*', '%');
}

/** The spaces that a selection means, by name. It fails if any part of the selection finds nothing that the caller sees. */
export async function findSelected(
  call: Call<Governance>,
  { space_ids = [], names = [], connection_id, all }: SpaceSelection,
  { withOrganisationSpace = false } = {},
): Promise<Selected[]> {
  const { db, caller } = call;
  const named = space_ids.length + names.length > 0;
  if (all ? named : !named && !connection_id)
    throw new KeystoneError('request.invalid', 'Select spaces by id, by name or by connection, or else all of them.');
  const likes = sql`${names.map(asLike)}::text[]`;
  const matched = sql<string[]>`array(
    select pattern from unnest(${names}::text[], ${likes}) as wanted (pattern, as_like)
    where level = 'project' and normalize(name) ilike as_like)`;
  let query = selectSpaceFacts(db, caller)
    .select(matched.as('matched'))
    .where(maySee(call))
    .where(
      named
        ? sql<boolean>`(id = any(${space_ids}::text[]) or level = 'project' and normalize(name) ilike any(${likes}))`
        : sql<boolean>`(level = 'project' or level = 'organisation' and ${withOrganisationSpace})`,
    );
  if (connection_id) {
    query = query.where(sql<boolean>`id in (
      select space_id from connection_repositories where connection_id = ${connection_id} and status = 'connected')`);
  }
  const rows = await query
    .orderBy('name')
    .orderBy('id')
    .limit(MAX_BULK_SPACES + 1)
    .execute();
  if (rows.length > MAX_BULK_SPACES)
    throw new KeystoneError('limit.bulk_spaces', `That is over ${MAX_BULK_SPACES.toLocaleString('en')} spaces.`);

  const [byId, found] = [new Set(space_ids), new Set<string>()];
  const candidates = rows.map(({ matched, ...space }) => ({ matched, space }));
  const decided = await decideInTurns(call, { action: 'context:space:read' }, candidates);
  const selected = decided.flatMap(({ matched, space, decision: { visible, role, trusted } }) => {
    if (!visible) return [];
    for (const part of [space.id, ...matched]) found.add(part);
    return {
      space,
      shown: { space_id: space.id, name: space.name, your_role: role },
      meant: trusted || byId.has(space.id),
    };
  });
  const missed = [...space_ids, ...names].find((part) => !found.has(part));
  if (missed === undefined && selected.length > 0) return selected;
  const what = missed === undefined ? 'is selected' : `matches ${JSON.stringify(missed)}`;
  const among = connection_id ? ' of that connection' : '';
  const said = missed !== undefined && byId.has(missed) ? 'has one of those ids' : what;
  throw new KeystoneError('bulk.spaces.not_found', `No space${among} that you can see ${said}.`);
}

export const selectSpaces: Handler<'selectSpaces', Governance> = async (call, selection) =>
  (await findSelected(call, selection, { withOrganisationSpace: true })).map(({ shown }) => shown);
