import {
  type Caller,
  type Decision,
  type HeldGrant,
  KeystoneError,
  type OrganisationRole,
  type SpaceReader,
} from '@keystone/contracts';
import { pageOfRows } from '@keystone/http';
import { sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { authoriseSpace, enforce } from './decide.ts';
import { explainDocument, reviewedDocument } from './document-access.ts';
import type { Engine, Governance, Question } from './engine.ts';
import { grantedSpaceIds, loadSpaceFacts, readerFacts, type SpaceFacts, selectSpaceFacts } from './space-facts.ts';

const READ = 'context:space:read';

type Grants = SpaceFacts['grants'];

/** An operator's bundle may give retrieval a lower ceiling than opening a file has, so both are reported. */
function reachOf(
  engine: Engine,
  subject: Caller,
  question: Question,
  at?: Date,
): Decision & Pick<SpaceReader, 'retrieval_ceiling'> {
  const retrieval = engine.decide(subject, { ...question, action: READ, target: { purpose: 'retrieval' } }, at);
  return { ...engine.decide(subject, question, at), retrieval_ceiling: retrieval.ceiling };
}

/** Returns a function that says whether a grant is the person's own or the organisation's, or names its group. */
async function grantNamer({ db, caller }: Call, grants: Grants): Promise<(grants: Grants) => HeldGrant[]> {
  const ids = [...new Set(grants.map(({ principal_id }) => principal_id))];
  const groups = await db
    .selectFrom('groups')
    .select(['id', 'name'])
    .where(sql<boolean>`id = any(${ids}::text[])`)
    .execute();
  const byId = new Map(groups.map((group) => [group.id, group]));
  return (held) =>
    held.map(({ principal_id, role, origin }) => ({
      role,
      origin,
      group: byId.get(principal_id) ?? null,
      ...(principal_id === caller.organisation_id && { organisation: true as const }),
    }));
}

/** The person whose access the caller asks about, as the policy would see them. */
async function subjectOf(call: Call<Governance>, id: string): Promise<{ subject: Caller; disabled: boolean }> {
  const { organisation_id, request_id } = call.caller;
  const { disabled, ...person } = await call.db
    .selectFrom('users')
    .select(['id', 'organisation_id', 'role', 'operator', 'disabled'])
    .where((where) => where.and({ id, organisation_id }))
    .executeTakeFirstOrThrow(() => new KeystoneError('user.not_found'));
  await enforce(call, { action: 'access:review', target: { type: 'user', id } }, 'user.not_found');
  return { subject: { kind: 'person', credential: 'session', request_id, ...person }, disabled };
}

export const explainPolicy: Handler<'explainPolicy', Governance> = async (
  call,
  { action, user_id, space_id: named, document_id, at, ...asIf },
) => {
  const { db, caller, engine } = call;
  const { subject, disabled } = await subjectOf(call, user_id ?? caller.id);
  const document = document_id ? await reviewedDocument(call, document_id) : undefined;
  const space_id = document?.space_id ?? named;
  if (space_id) await call.api.getSpace({ space_id });
  const spaces = await loadSpaceFacts(db, subject, space_id ? [space_id] : [], space_id ? 'none' : 'home');
  const space = spaces.find(({ level }) => space_id || level === 'organisation');
  const decision = reachOf(engine, { ...subject, ...asIf }, { action, space }, at ? new Date(at) : undefined);
  const { role, ceiling, retrieval_ceiling, revision } = decision;
  const { reads = true, why } = document && decision.allow ? explainDocument(document, decision) : {};
  const allow = decision.allow && reads;
  const reasons = [...(reads ? decision.reasons : []), ...(why ? [why] : [])];
  const held = space?.grants ?? [];
  const grants = (await grantNamer(call, held))(held);
  if (disabled)
    return {
      decision: 'deny',
      role,
      ceiling: null,
      retrieval_ceiling: null,
      reasons: ['their account is disabled'],
      grants,
      revision,
    };
  return { decision: allow ? 'allow' : 'deny', role, ceiling, retrieval_ceiling, reasons, grants, revision };
};

export const listReadableSpaces: Handler<'listReadableSpaces', Governance> = async (call, { user_id, ...paging }) => {
  const { db, engine } = call;
  const { subject, disabled } = await subjectOf(call, user_id);
  if (disabled) return { items: [], next_cursor: null };
  await loadSpaceFacts(db, subject, [], 'home');
  const candidates = selectSpaceFacts(db, subject).where(
    sql<boolean>`(level = 'organisation' or id in (${grantedSpaceIds(user_id)}))`,
  );
  const page = await pageOfRows(candidates, paging, { by: ['level', 'name', 'id'] }, (space) => space);
  const named = await grantNamer(
    call,
    page.items.flatMap(({ grants }) => grants),
  );
  const items = page.items.flatMap((space) => {
    const { allow, role, ceiling, retrieval_ceiling, reasons } = reachOf(engine, subject, { action: READ, space });
    return allow
      ? [
          {
            space_id: space.id,
            name: space.name,
            level: space.level,
            role,
            ceiling,
            retrieval_ceiling,
            reasons,
            grants: named(space.grants),
          },
        ]
      : [];
  });
  return { ...page, items };
};

interface Candidate extends Pick<SpaceReader, 'principal_id' | 'principal_type' | 'name' | 'email'> {
  role: OrganisationRole | null;
  grants: Grants;
  reader: SpaceFacts['reader'];
}

export const listSpaceReaders: Handler<'listSpaceReaders', Governance> = async (
  call,
  { space_id, document_id, ...paging },
) => {
  const { db, caller, engine } = call;
  const { space } = await authoriseSpace(call, space_id, { action: 'space:manage' });
  const { organisation_id, request_id } = caller;
  const document = document_id ? await reviewedDocument(call, document_id) : undefined;
  if (document && document.space_id !== space_id) throw new KeystoneError('document.not_found');
  const members = document?.list?.members;
  // This only keeps the pages full. The policy still decides on each candidate.
  const mayBeListed =
    !members || members.includes('space')
      ? sql`true`
      : sql`(users.id = any(${members}::text[]) or users.id in (
          select user_id from group_members where group_id = any(${members}::text[])
          union all select user_id from code_host_links where host || ' ' || host_user_id = any(${members}::text[])))`;
  const candidates = sql<Candidate>`(
    with held as (
      select coalesce(m.user_id, everyone.id, g.principal_id) as id,
        json_agg(json_build_object('principal_id', g.principal_id, 'role', g.role, 'origin', g.origin)) as grants
      from grants g left join group_members m on m.group_id = g.principal_id
        left join users everyone on everyone.organisation_id = g.principal_id and everyone.role <> 'guest'
      where g.space_id = ${space_id} and (g.expires_at is null or g.expires_at > now())
      group by 1)
    select id as principal_id, 'user' as principal_type, name, email, role, coalesce(grants, '[]') as grants,
      ${members ? readerFacts(sql.ref('users.id')) : sql`null::json`} as reader
    from users left join held using (id)
    where organisation_id = ${organisation_id} and not disabled and ${mayBeListed}
      and (grants is not null or ${space.level === 'organisation'} or id = ${space.owner_id})
    union all
    select id, 'service_account', name, null, null, grants, null from service_accounts join held using (id))`.as(
    'candidates',
  );

  const page = await pageOfRows(
    db.selectFrom(candidates).selectAll(),
    paging,
    { by: ['name', 'principal_id'] },
    (row) => row,
  );
  const named = await grantNamer(
    call,
    page.items.flatMap(({ grants }) => grants),
  );
  const items = page.items.flatMap(({ role: theirRole, grants, reader, ...who }) => {
    const kind = theirRole
      ? ({ kind: 'person', credential: 'session', role: theirRole } as const)
      : ({ kind: 'service_account', credential: 'service' } as const);
    const subject = { id: who.principal_id, organisation_id, request_id, ...kind };
    const decision = reachOf(engine, subject, { action: READ, space: { ...space, grants, reader } });
    const { allow, role, ceiling, retrieval_ceiling, reasons } = decision;
    const { reads = true, why: listed } = document ? explainDocument(document, decision) : {};
    return allow && reads ? [{ ...who, role, ceiling, retrieval_ceiling, reasons, grants: named(grants), listed }] : [];
  });
  return { ...page, items };
};
