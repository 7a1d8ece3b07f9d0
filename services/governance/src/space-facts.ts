import type { Caller, Level, SpaceRole } from '@keystone/contracts';
import { sharedRead, type Tables } from '@keystone/db';
import { type Expression, type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import type { Db } from './context.ts';
import { type PolicyRow, policyRowsOfSpace } from './dlp-policies.ts';
import { createHomeSpaces } from './home-spaces.ts';

/** A space as the policy sees it, for one subject. */
export interface SpaceFacts {
  id: string;
  organisation_id: string;
  name: string;
  level: Level;
  owner_id: string | null;
  created_by: string | null;
  created_by_key: boolean;
  made_by_member: boolean;
  confirmed: boolean;
  accepted: boolean;
  created_at: Date;
  /** The unexpired grants that the subject holds, directly, through a group or through the organisation. */
  grants: { principal_id: string; role: SpaceRole; origin: string }[];
  /** What a reader list may know the subject by. It is loaded only for a space that has had such lists. */
  reader: { groups: string[]; accounts: { host: string; id: string }[] } | null;
}

type Subject = Pick<Caller, 'id' | 'organisation_id'>;

/** The ids whose grants the subject holds, as an array: their own, their groups' and, for a member, the organisation's. */
export function principalsOf(subjectId: string | Expression<string>): RawBuilder<string[]> {
  return sql`(array(
    select group_id from group_members where group_members.user_id = ${subjectId}
    union all select organisation_id from users where users.id = ${subjectId} and users.role <> 'guest') || ${subjectId}::text)`;
}

export function grantedSpaceIds(subjectId: string): RawBuilder<string> {
  return sql`select space_id from grants where principal_id = any(${principalsOf(subjectId)})`;
}

export function homeSpaceIds({ id, organisation_id }: Subject): RawBuilder<string> {
  return sql`select id from spaces where organisation_id = ${organisation_id} and level = 'organisation'
    union all select id from spaces where owner_id = ${id}`;
}

export function readerFacts(subjectId: Expression<string>): RawBuilder<SpaceFacts['reader']> {
  return sql`json_build_object(
    'groups', array(select group_id from group_members where user_id = ${subjectId}),
    'accounts', array(
      select json_build_object('host', host, 'id', host_user_id) from code_host_links where user_id = ${subjectId}))`;
}

export function selectSpaceFacts(db: Db, subject: Subject): SelectQueryBuilder<Tables, 'spaces', SpaceFacts> {
  return db
    .selectFrom('spaces')
    .select([
      'id',
      'organisation_id',
      'name',
      'level',
      'owner_id',
      'created_by',
      'created_by_key',
      'made_by_member',
      'confirmed',
      'created_at',
    ])
    .select([
      sql<boolean>`exists (select from space_acceptances a where a.space_id = spaces.id and a.principal_id = ${subject.id})`.as(
        'accepted',
      ),
      sql<SpaceFacts['grants']>`(
        select coalesce(json_agg(json_build_object('principal_id', g.principal_id, 'role', g.role, 'origin', g.origin)), '[]')
        from grants g
        where g.space_id = spaces.id and g.principal_id = any(${principalsOf(subject.id)})
          and (g.expires_at is null or g.expires_at > now()))`.as('grants'),
      sql<SpaceFacts['reader']>`(
        select ${readerFacts(sql`${subject.id}::text`)} from sources
        where space_id = spaces.id and kind = 'documents' and lists_version > 0)`.as('reader'),
    ])
    .where('organisation_id', '=', subject.organisation_id);
}

type Include = 'none' | 'home' | 'all';
type Row = SpaceFacts & { dlp: PolicyRow[] | null };
type SelectRows = (
  db: Db,
  id: string,
  organisationId: string,
  ids: readonly string[],
  repoKey: string | null,
) => Promise<Row[]>;

function prepareRows(include: Include): SelectRows {
  return sharedRead((db: Db, id: string, organisation_id: string, ids: readonly string[], repoKey: string | null) => {
    const subject = { id, organisation_id };
    const wanted = [
      sql`select unnest((select ${ids}::text[]))`,
      sql`select space_id from sources where organisation_id = ${organisation_id} and repo_key = (select ${repoKey}::text)`,
      ...(include === 'none' ? [] : [homeSpaceIds(subject)]),
      ...(include === 'all' ? [grantedSpaceIds(id)] : []),
    ];
    return selectSpaceFacts(db, subject)
      .select(policyRowsOfSpace.as('dlp'))
      .where(sql<boolean>`id = any(array(${sql.join(wanted, sql` union all `)}))`);
  });
}

const SELECT_ROWS = { none: prepareRows('none'), home: prepareRows('home'), all: prepareRows('all') };

/**
 * The named spaces, those that hold the repository, and with `include` the subject's home spaces and granted ones.
 * Their DLP rules come in the same round trip.
 */
export async function loadSpaces(
  db: Db,
  subject: Caller,
  ids: readonly string[],
  include: Include,
  repoKey?: string,
): Promise<{ facts: SpaceFacts[]; policies: PolicyRow[] }> {
  const load = (): Promise<Row[]> =>
    SELECT_ROWS[include](db, subject.id, subject.organisation_id, ids, repoKey ?? null);
  let rows = await load();
  const hasOrganisation = rows.some(({ level }) => level === 'organisation');
  const hasPersonal = subject.kind !== 'person' || rows.some(({ owner_id }) => owner_id === subject.id);
  if (include !== 'none' && !(hasOrganisation && hasPersonal)) {
    await createHomeSpaces(db, subject);
    rows = await load();
  }
  return { facts: rows.map(({ dlp: _, ...facts }) => facts), policies: rows.flatMap(({ dlp }) => dlp ?? []) };
}

export async function loadSpaceFacts(
  db: Db,
  subject: Caller,
  ids: readonly string[],
  include: Include = 'none',
): Promise<SpaceFacts[]> {
  return (await loadSpaces(db, subject, ids, include)).facts;
}
