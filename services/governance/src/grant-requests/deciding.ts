// The side of those who manage a confirmed space that holds the repository.
import { type GrantRequest, KeystoneError, type SpaceRole } from '@keystone/contracts';
import { type DlpPolicy, redact } from '@keystone/dlp';
import { recordChange } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { type AliasedRawBuilder, sql } from 'kysely';
import type { Call, Db, Handler } from '../context.ts';
import { authoriseSpace } from '../decide.ts';
import { dlpPoliciesFor } from '../dlp-policies.ts';
import type { Governance } from '../engine.ts';
import { grantFacts, MANUAL, outranks, writeGrants } from '../grants.ts';
import { loadSpaceFacts, principalsOf } from '../space-facts.ts';
import { HOLDS } from './holders.ts';

interface Row extends Omit<GrantRequest, 'repository' | 'reason' | 'warning' | 'created_at'> {
  repository: string;
  reason: string | null;
  /** The space has the repository only above `team`, which a reader or a writer does not reach. */
  for_admins: boolean | null;
  created_at: Date;
  /** `space_id`, but never null, so that pages can be ordered by it. */
  place: string;
}

const ONLY_FOR_ADMINS = 'The repository is classified above team here, so only an admin of the space can read it.';

/** The open requests that the caller may decide, each once for every space that they may decide it for. */
async function decidable({ db, caller, engine }: Call<Governance>): Promise<AliasedRawBuilder<Row, 'requests'>> {
  const open = sql`r.organisation_id = ${caller.organisation_id} and r.expires_at > now()`;
  const holders = sql<{ space_id: string }>`
    select r.id, s.space_id, spaces.name, min(s.repo_key) as repo_key,
      bool_and(s.classification in ('private', 'restricted')) as for_admins
    from grant_requests r join sources s on ${HOLDS} join spaces on spaces.id = s.space_id
    where ${open} and spaces.level = 'project' and spaces.confirmed
    group by 1, 2, 3`;
  const candidates = await sql<{ space_id: string }>`select distinct space_id from (${holders}) holders`.execute(db);
  const spaces = await loadSpaceFacts(
    db,
    caller,
    candidates.rows.map(({ space_id }) => space_id),
  );
  const managed = spaces
    .filter((space) => engine.decide(caller, { action: 'space:manage', space, target: { purpose: 'list' } }).allow)
    .map(({ id }) => id);
  const administrator = engine.decide(caller, { action: 'org:admin' }).allow;
  return sql<Row>`(
    select r.id, r.user_id, u.name as user_name, u.email as user_email, u.role = 'guest' as guest, r.reason, r.created_at,
      coalesce(h.repo_key, r.repository) as repository, h.space_id, h.name as space_name, h.for_admins,
      coalesce(h.space_id, '') as place,
      case
        when h.space_id is null then case when r.dismissed then 'declined' else 'waiting' end
        when exists (
          select from grants g where g.space_id = h.space_id and g.principal_id = any(${principalsOf(sql.ref('r.user_id'))})
            and (g.expires_at is null or g.expires_at > now()) and (g.role = 'admin' or not h.for_admins)) then 'approved'
        else coalesce(d.decision, 'waiting') end as status
    from grant_requests r
    join users u on u.id = r.user_id and not u.disabled
    left join (${holders}) h on h.id = r.id
    left join grant_request_decisions d on (d.grant_request_id, d.space_id) = (r.id, h.space_id)
    where ${open} and (h.space_id = any(${managed}::text[]) or h.space_id is null and ${administrator}))`.as(
    'requests',
  );
}

/** A key learns neither which repositories a project holds nor what people wrote. */
function present({ caller }: Call, row: Row, dlp: DlpPolicy): GrantRequest {
  const { repository, reason, for_admins, place: _, created_at, ...request } = row;
  const shown = { repository, reason: reason && redact(reason, dlp), ...(for_admins && { warning: ONLY_FOR_ADMINS }) };
  return { ...request, ...(!caller.key && shown), created_at: created_at.toISOString() };
}

export const listGrantRequests: Handler<'listGrantRequests', Governance> = async (call, { status, ...paging }) => {
  const [requests, dlp] = await Promise.all([decidable(call), dlpPoliciesFor(call, [])]);
  const query = call.db.selectFrom(requests).selectAll().where('status', '=', status);
  return pageOfRows(query, paging, { by: ['created_at', 'id', 'place'] }, (row) =>
    present(call, row, dlp.organisation),
  );
};

async function grantAtLeast(
  trx: Db,
  { caller }: Call,
  space_id: string,
  principal_id: string,
  role: SpaceRole,
): Promise<void> {
  const held = await trx
    .selectFrom('grants')
    .select('role')
    .where((where) => where.and({ space_id, principal_id, origin: MANUAL }))
    .forUpdate()
    .executeTakeFirst();
  if (!held || outranks(role, held.role))
    await writeGrants(trx, caller, [{ space_id, principal_id, principal_type: 'user', role }]);
}

export const decideGrantRequest: Handler<'decideGrantRequest', Governance> = async (call, input) => {
  const { db, caller } = call;
  const { grant_request_id: id, decision, role } = input;
  const missing = (): KeystoneError => new KeystoneError('grant_request.not_found');
  const requests = await decidable(call);
  const rows = await db.selectFrom(requests).selectAll().where('id', '=', id).orderBy('space_name').execute();
  const [request, ...others] = rows.filter(({ space_id }) => !input.space_id || space_id === input.space_id);
  if (!request) throw missing();
  if (others.length > 0) {
    const spaces = rows.map(({ space_name, space_id }) => `${JSON.stringify(space_name)} (${space_id})`);
    throw new KeystoneError('grant_request.ambiguous', `Several spaces hold the repository: ${spaces.join(', ')}.`);
  }
  const { space_id, user_id } = request;
  const approving = decision === 'approved';
  if (!space_id && approving) throw new KeystoneError('grant_request.no_space', 'No confirmed project holds it.');
  const keyCheck = await grantFacts(call, user_id, approving ? role : undefined);
  if (space_id) await authoriseSpace(call, space_id, { action: 'space:manage', target: keyCheck.facts });

  await db.transaction().execute(async (trx) => {
    // The lock puts two decisions, or a decision and a withdrawal, one after the other.
    await trx
      .selectFrom('grant_requests')
      .select('id')
      .where('id', '=', id)
      .forUpdate()
      .executeTakeFirstOrThrow(missing);
    const { status } = await trx
      .selectFrom(requests)
      .select('status')
      .where((where) => where.and({ id, place: request.place }))
      .executeTakeFirstOrThrow(missing);
    if (status === 'approved' && !approving) throw new KeystoneError('grant_request.approved');
    if (space_id) {
      await trx
        .insertInto('grant_request_decisions')
        .values({ grant_request_id: id, space_id, decision })
        .onConflict((conflict) => conflict.columns(['grant_request_id', 'space_id']).doUpdateSet({ decision }))
        .execute();
      if (approving) await grantAtLeast(trx, call, space_id, user_id, role);
    } else await trx.updateTable('grant_requests').set({ dismissed: true }).where('id', '=', id).execute();
    await recordChange(trx, caller, {
      type: `grant_request.${decision}`,
      subject_id: id,
      space_id: space_id ?? undefined,
      fields: { user_id },
    });
    await keyCheck.confirm(trx);
  });
  const decided = { ...request, status: decision, for_admins: request.for_admins && approving && role !== 'admin' };
  return present(call, decided, (await dlpPoliciesFor(call, [])).organisation);
};
