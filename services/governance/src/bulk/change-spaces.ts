import type { BulkItem, BulkResult, SpaceRole, SpaceSelection } from '@keystone/contracts';
import { recordChanges } from '@keystone/evidence';
import { sql } from 'kysely';
import type { Call, Db, Handler } from '../context.ts';
import { decideInTurns, enforce } from '../decide.ts';
import { denialWords } from '../denial-words.ts';
import type { Governance, Question } from '../engine.ts';
import { deleteGrants, grantFacts, MANUAL, outranks, requireGrantable, writeGrants } from '../grants.ts';
import { findPrincipal } from '../principals.ts';
import { findSelected, type Selected } from './select-spaces.ts';

type Outcome = Pick<BulkItem, 'outcome' | 'detail'>;

const changed = (detail: string): Outcome => ({ outcome: 'changed', detail });
const unchanged = (detail: string): Outcome => ({ outcome: 'unchanged', detail });

interface BulkChange {
  /** What the same change to one space asks of the policy. */
  question: Question;
  /** Reads what it needs, and gives what would become of a space that the caller may change. */
  plan(trx: Db, spaceIds: string[]): Promise<(one: Selected) => Outcome>;
  apply(trx: Db, spaceIds: string[]): Promise<void>;
}

/** Changes, in one transaction, each selected space that the policy allows. If it allows none, the call is refused. */
async function changeSpaces(
  call: Call<Governance>,
  { preview, ...selection }: SpaceSelection & { preview: boolean },
  { question, plan, apply }: BulkChange,
): Promise<BulkResult> {
  const selected = await decideInTurns(call, question, await findSelected(call, selection));
  if (!selected.some(({ decision }) => decision.allow))
    await enforce(call, { ...question, space: selected[0]?.space }, 'context.space.not_found');
  return call.db.transaction().execute(async (trx) => {
    const outcomeOf = await plan(
      trx,
      selected.map(({ space }) => space.id),
    );
    const items = selected.map((one): BulkItem => {
      const { allow, reasons } = one.decision;
      if (!allow) return { ...one.shown, outcome: 'refused', detail: denialWords(question.action, reasons) };
      return { ...one.shown, ...outcomeOf(one) };
    });
    const changing = items.filter(({ outcome }) => outcome === 'changed').map(({ space_id }) => space_id);
    if (!preview) await apply(trx, changing);
    return { preview, items };
  });
}

/** A principal's role by hand in each space, and the spaces in which a code host gives them one. */
async function grantsOf(
  trx: Db,
  principalId: string,
  spaceIds: string[],
): Promise<{ byHand: Map<string, SpaceRole>; mirrored: Set<string> }> {
  const held = await trx
    .selectFrom('grants')
    .select(['space_id', 'role', 'origin'])
    .where('principal_id', '=', principalId)
    .where(sql<boolean>`space_id = any(${spaceIds}::text[]) and (expires_at is null or expires_at > now())`)
    .orderBy('space_id')
    .forUpdate()
    .execute();
  return {
    byHand: new Map(held.filter(({ origin }) => origin === MANUAL).map(({ space_id, role }) => [space_id, role])),
    mirrored: new Set(held.filter(({ origin }) => origin !== MANUAL).map(({ space_id }) => space_id)),
  };
}

export const bulkGrant: Handler<'bulkGrant', Governance> = async (call, { principal_id, role, lower, ...request }) => {
  const keyCheck = await grantFacts(call, principal_id, role);
  // It is looked up once the caller is known to manage a space, as for a single grant.
  const findGrantee = (db: Db): ReturnType<typeof findPrincipal> => findPrincipal({ ...call, db }, principal_id);
  return changeSpaces(call, request, {
    question: { action: 'space:manage', target: keyCheck.facts },
    async plan(trx, spaceIds) {
      requireGrantable(await findGrantee(trx), role);
      const { byHand } = await grantsOf(trx, principal_id, spaceIds);
      return ({ space, meant }) => {
        if (space.level === 'personal') return { outcome: 'refused', detail: 'A personal space takes no grants.' };
        const before = byHand.get(space.id);
        if (before === role) return unchanged(`Already ${role}.`);
        if (!meant) return unchanged('Left out, because it is not confirmed. Confirm it, or select it by itself.');
        if (before && outranks(before, role) && !lower) return unchanged(`Stays ${before}, which is more.`);
        return changed(`From ${before ?? 'no grant'} to ${role}.`);
      };
    },
    async apply(trx, spaceIds) {
      const { type: principal_type } = await findGrantee(trx);
      const grants = spaceIds.map((space_id) => ({ space_id, principal_id, principal_type, role }));
      await writeGrants(trx, call.caller, grants);
      await keyCheck.confirm(trx);
    },
  });
};

export const bulkRevoke: Handler<'bulkRevoke', Governance> = async (call, { principal_id, ...request }) => {
  const keyCheck = await grantFacts(call, principal_id);
  return changeSpaces(call, request, {
    question: { action: 'space:manage', target: keyCheck.facts },
    async plan(trx, spaceIds) {
      await findPrincipal({ ...call, db: trx }, principal_id);
      const { byHand, mirrored } = await grantsOf(trx, principal_id, spaceIds);
      const others = await trx
        .selectFrom('grants')
        .select('space_id')
        .where('principal_id', '!=', principal_id)
        .where(sql<boolean>`role = 'admin' and space_id = any(${spaceIds}::text[])`)
        .execute();
      const keepAnAdmin = new Set(others.map(({ space_id }) => space_id));
      return ({ space: { id, level } }) => {
        const before = byHand.get(id);
        const stays = mirrored.has(id) ? ' The grant that is mirrored from the code host stays.' : '';
        if (!before) return unchanged(`No grant was made by hand.${stays}`);
        const orphaned = before === 'admin' && level === 'project' && !keepAnAdmin.has(id);
        return changed(`From ${before} to no grant.${orphaned ? ' That leaves the space with no admin.' : ''}${stays}`);
      };
    },
    async apply(trx, spaceIds) {
      await deleteGrants(trx, call.caller, principal_id, spaceIds);
      await keyCheck.confirm(trx);
    },
  });
};

export const bulkConfirm: Handler<'bulkConfirm', Governance> = (call, { confirmed, ...request }) =>
  changeSpaces(call, request, {
    question: { action: 'space:confirm' },
    async plan(trx, spaceIds) {
      // Confirming a space trusts whoever made it, and its name alone does not say who that was.
      const creators = await trx
        .selectFrom('spaces')
        .innerJoin('users', 'users.id', 'spaces.created_by')
        .select(['spaces.id', 'email'])
        .where(sql<boolean>`spaces.id = any(${spaceIds}::text[])`)
        .execute();
      const madeBy = new Map(creators.map(({ id, email }) => [id, ` Made by ${email}.`]));
      const [from, to] = confirmed ? ['unconfirmed', 'confirmed'] : ['confirmed', 'unconfirmed'];
      return ({ space }) =>
        space.confirmed === confirmed
          ? unchanged(`Already ${to}.`)
          : changed(`From ${from} to ${to}.${madeBy.get(space.id) ?? ''}`);
    },
    async apply(trx, spaceIds) {
      const updated = await trx
        .updateTable('spaces')
        .set({ confirmed })
        .where(sql<boolean>`id = any(${spaceIds}::text[])`)
        .returning('id')
        .execute();
      await recordChanges(
        trx,
        call.caller,
        updated.map(({ id }) => ({ type: 'space.updated', subject_id: id, space_id: id, fields: { confirmed } })),
      );
    },
  });
