// The side of the person who asks. Nothing here reads a decision, so it cannot show one.
import { type Classification, canRead, KeystoneError, type OwnGrantRequest } from '@keystone/contracts';
import { fromNow, type Tables } from '@keystone/db';
import { type DlpPolicy, redact } from '@keystone/dlp';
import { recordChange } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { keyEnding, parseRemote, repositoryKey } from '@keystone/remotes';
import { newId } from '@keystone/runtime';
import { type Selectable, sql } from 'kysely';
import type { Call, Context, Handler } from '../context.ts';
import { dlpPoliciesFor } from '../dlp-policies.ts';
import type { Governance } from '../engine.ts';
import { loadSpaceFacts } from '../space-facts.ts';
import { HOLDS } from './holders.ts';

const LIFETIME_SECONDS = 30 * 86_400;
/** For one person, so that nobody can bury the requests of others. */
const MAX_OPEN_REQUESTS = 50;

type Row = Selectable<Tables['grant_requests']>;
type Named = Pick<Row, 'repository' | 'key_ending' | 'whole_key'>;

function named(typed: string, dlp: DlpPolicy): Named {
  const [remote, key] = [parseRemote(typed), repositoryKey(typed)];
  const repository = remote?.url ?? typed;
  const key_ending = key ? `/${key}` : keyEnding(typed);
  // An ssh remote's user and host would pass for an email address.
  const text = repository.replace('@', ' ');
  if (!key && (/[:@\p{Cc}]|^[./~]+\/|^\//u.test(typed) || !/[\p{L}\p{N}]/u.test(key_ending)))
    throw new KeystoneError(
      'request.invalid',
      'repo_url: expected a git remote, owner/name or the name of a repository.',
    );
  if (redact(text, dlp) !== text)
    throw new KeystoneError(
      'request.invalid',
      'repo_url: it holds something that the DLP policy does not let Keystone store.',
    );
  return { repository, key_ending, whole_key: key !== undefined };
}

/** The `key_ending`s of those repositories that the caller's own questions reach now. */
async function readable({ db, caller, engine }: Call<Governance>, wanted: Named[]): Promise<Set<string>> {
  const { rows } = await sql<{ key_ending: string; space_id: string; classification: Classification }>`
    select r.key_ending, s.space_id, s.classification
    from (select *, ${caller.organisation_id}::text as organisation_id
      from json_to_recordset(${JSON.stringify(wanted)}) as wanted (key_ending text, whole_key boolean)) r
    join sources s on ${HOLDS}`.execute(db);
  const spaces = await loadSpaceFacts(
    db,
    caller,
    rows.map(({ space_id }) => space_id),
  );
  const question = { action: 'context:space:read', target: { purpose: 'retrieval' } };
  const decisions = new Map(spaces.map((space) => [space.id, engine.decide(caller, { ...question, space })]));
  const reached = rows.filter(({ space_id, classification }) => {
    const decision = decisions.get(space_id);
    return decision?.trusted && canRead(decision, classification);
  });
  return new Set(reached.map(({ key_ending }) => key_ending));
}

function present(
  { id, repository, reason, created_at, expires_at }: Row,
  dlp: DlpPolicy,
  granted: boolean,
): OwnGrantRequest {
  return {
    id,
    repository,
    reason: reason && redact(reason, dlp),
    status: granted ? 'granted' : 'asked',
    created_at: created_at.toISOString(),
    expires_at: expires_at.toISOString(),
  };
}

/** Asking again gives the same request. It reopens one whose grant has since been removed, but not one that was declined. */
export const createGrantRequest: Handler<'createGrantRequest', Governance> = async (call, input) => {
  const { db, caller } = call;
  const { organisation: dlp } = await dlpPoliciesFor(call, []);
  const wanted = named(input.repo_url, dlp);
  if ((await readable(call, [wanted])).size > 0)
    throw new KeystoneError('grant_request.needless', 'You can already read that repository.');
  const reason = input.reason ? redact(input.reason, dlp) : null;
  const { organisation_id, id: user_id } = caller;
  const row = await db.transaction().execute(async (trx) => {
    await sql`select pg_advisory_xact_lock(hashtextextended(${`grant requests ${user_id}`}, 0))`.execute(trx);
    await trx
      .deleteFrom('grant_requests')
      .where('user_id', '=', user_id)
      .where(sql<boolean>`expires_at <= now()`)
      .execute();
    const id = newId();
    const saved = await trx
      .insertInto('grant_requests')
      .values({ id, organisation_id, user_id, ...wanted, reason, expires_at: fromNow(LIFETIME_SECONDS) })
      .onConflict((conflict) =>
        conflict
          .columns(['user_id', 'key_ending'])
          .doUpdateSet({ reason: sql`coalesce(excluded.reason, grant_requests.reason)` }),
      )
      .returningAll()
      .executeTakeFirstOrThrow();
    const open = await trx.selectFrom('grant_requests').select('id').where('user_id', '=', user_id).execute();
    if (open.length > MAX_OPEN_REQUESTS)
      throw new KeystoneError('limit.grant_requests', `You have ${MAX_OPEN_REQUESTS} requests already.`);
    await trx
      .deleteFrom('grant_request_decisions')
      .where((where) => where.and({ grant_request_id: saved.id, decision: 'approved' }))
      .execute();
    if (saved.id === id) await recordChange(trx, caller, { type: 'grant_request.created', subject_id: id });
    return saved;
  });
  return present(row, dlp, false);
};

export const listMyGrantRequests: Handler<'listMyGrantRequests', Governance> = async (call, paging) => {
  const own = call.db
    .selectFrom('grant_requests')
    .selectAll()
    .where('user_id', '=', call.caller.id)
    .where(sql<boolean>`expires_at > now()`);
  const page = await pageOfRows(own, paging, { by: ['created_at', 'id'], descending: true }, (row) => row);
  const [granted, dlp] = await Promise.all([readable(call, page.items), dlpPoliciesFor(call, [])]);
  return { ...page, items: page.items.map((row) => present(row, dlp.organisation, granted.has(row.key_ending))) };
};

export const withdrawGrantRequest: Handler<'withdrawGrantRequest'> = ({ db, caller }, { grant_request_id: id }) =>
  db.transaction().execute(async (trx) => {
    await trx
      .deleteFrom('grant_requests')
      .where((where) => where.and({ id, user_id: caller.id }))
      .returning('id')
      .executeTakeFirstOrThrow(() => new KeystoneError('grant_request.not_found'));
    await recordChange(trx, caller, { type: 'grant_request.withdrawn', subject_id: id });
  });

export async function deleteExpiredRequests({ db }: Context): Promise<void> {
  await db.deleteFrom('grant_requests').where(sql<boolean>`expires_at <= now()`).execute();
}
