import { type Decision, KeystoneError, type Space } from '@keystone/contracts';
import { appendRecord, recordChange } from '@keystone/evidence';
import { contains, pageOfRows } from '@keystone/http';
import { newId } from '@keystone/runtime';
import { type RawBuilder, sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { authoriseSpace } from './decide.ts';
import type { Governance } from './engine.ts';
import { writeGrants } from './grants.ts';
import { grantedSpaceIds, homeSpaceIds, loadSpaceFacts, type SpaceFacts, selectSpaceFacts } from './space-facts.ts';

const VIEW = 'context:space:read';

function present(space: SpaceFacts, { role, trusted }: Decision): Space {
  const { id, name, level, confirmed, made_by_member, created_at } = space;
  return { id, name, level, role, confirmed, made_by_member, trusted, created_at: created_at.toISOString() };
}

export const getSpace: Handler<'getSpace', Governance> = async ({ db, caller, engine }, { space_id }) => {
  const [space] = await loadSpaceFacts(db, caller, [space_id]);
  const decision = space && engine.decide(caller, { action: VIEW, space });
  if (!space || !decision?.visible) throw new KeystoneError('context.space.not_found');
  return present(space, decision);
};

/** Lists are filtered in SQL first, so that neither a page's length nor its cursor reveals a hidden space. */
export function maySee({ caller, engine }: Pick<Call<Governance>, 'caller' | 'engine'>): RawBuilder<boolean> {
  const everyProject = engine.decide(caller, { action: 'space:list' }).allow;
  return sql`(id in (${homeSpaceIds(caller)} union all ${grantedSpaceIds(caller.id)}) or (${everyProject} and level = 'project'))`;
}

export const listSpaces: Handler<'listSpaces', Governance> = async (
  { db, caller, engine },
  { level, search, ...paging },
) => {
  await loadSpaceFacts(db, caller, [], 'home');
  let query = selectSpaceFacts(db, caller).where(maySee({ caller, engine }));
  if (level) query = query.where('level', '=', level);
  if (search) query = query.where(contains('name', search));
  const page = await pageOfRows(query, paging, { by: ['level', 'name', 'id'] }, (space) => {
    const decision = engine.decide(caller, { action: VIEW, space });
    return decision.visible ? [present(space, decision)] : [];
  });
  return { ...page, items: page.items.flat() };
};

export const createSpace: Handler<'createSpace', Governance> = async (call, { name }) => {
  const { db, caller, engine } = call;
  const id = newId();
  const byPerson = caller.kind === 'person';
  // An API key or a code-host connection acts for an administrator, but cannot itself be the space's admin.
  const confirmed = !byPerson || engine.decide(caller, { action: 'org:admin' }).allow;
  const made = { level: 'project', confirmed, created_by_key: caller.kind === 'key' } as const;
  await db.transaction().execute(async (trx) => {
    await trx
      .insertInto('spaces')
      .values({
        id,
        organisation_id: caller.organisation_id,
        name,
        created_by: caller.id || null,
        made_by_member: !confirmed,
        ...made,
      })
      .execute();
    await recordChange(trx, caller, {
      type: 'space.created',
      subject_id: id,
      space_id: id,
      fields: made,
      erasable: { name },
    });
    if (byPerson)
      await writeGrants(trx, caller, [
        { space_id: id, principal_id: caller.id, principal_type: 'user', role: 'admin' },
      ]);
  });
  return getSpace(call, { space_id: id });
};

async function authoriseProject(call: Call<Governance>, spaceId: string): Promise<void> {
  const { space } = await authoriseSpace(call, spaceId, { action: 'space:manage' });
  if (space.level !== 'project') throw new KeystoneError('space.permanent');
}

/** No event may follow a space's deletion, or an app that mirrors the feed would create the space again. */
const deletedMeanwhile = (): KeystoneError => new KeystoneError('context.space.not_found');

async function changeSpace(
  call: Call<Governance>,
  id: string,
  { name, confirmed }: { name?: string; confirmed?: boolean },
): Promise<Space> {
  await call.db.transaction().execute(async (trx) => {
    const update = trx.updateTable('spaces').set({ name, confirmed }).where('id', '=', id);
    await update.returning('id').executeTakeFirstOrThrow(deletedMeanwhile);
    await recordChange(trx, call.caller, {
      type: 'space.updated',
      subject_id: id,
      space_id: id,
      fields: { confirmed },
      erasable: { name },
    });
  });
  return getSpace(call, { space_id: id });
}

export const updateSpace: Handler<'updateSpace', Governance> = async (call, { space_id, name }) => {
  await authoriseProject(call, space_id);
  return changeSpace(call, space_id, { name });
};

export const deleteSpace: Handler<'deleteSpace', Governance> = async (call, { space_id }) => {
  await authoriseProject(call, space_id);
  await call.db.transaction().execute(async (trx) => {
    const grants = await trx.selectFrom('grants').select('principal_id').where('space_id', '=', space_id).execute();
    await trx.deleteFrom('spaces').where('id', '=', space_id).returning('id').executeTakeFirstOrThrow(deletedMeanwhile);
    const audience = grants.map(({ principal_id }) => principal_id);
    await recordChange(trx, call.caller, { type: 'space.deleted', subject_id: space_id, space_id, audience });
  });
};

export function setConfirmation(confirmed: boolean): Handler<'confirmSpace' | 'unconfirmSpace', Governance> {
  return async (call, { space_id }) => {
    await authoriseSpace(call, space_id, { action: 'space:confirm' });
    return changeSpace(call, space_id, { confirmed });
  };
}

export function setAcceptance(accepted: boolean): Handler<'acceptSpace' | 'unacceptSpace', Governance> {
  return async (call, { space_id }) => {
    const { db, caller } = call;
    await authoriseSpace(call, space_id, { action: 'space:accept' });
    const row = { space_id, principal_id: caller.id };
    await db.transaction().execute(async (trx) => {
      if (accepted)
        await trx
          .insertInto('space_acceptances')
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      else
        await trx
          .deleteFrom('space_acceptances')
          .where((where) => where.and(row))
          .execute();
      await appendRecord(trx, caller, { type: 'space_acceptance', space_id, fields: { accepted } });
    });
    return getSpace(call, { space_id });
  };
}
