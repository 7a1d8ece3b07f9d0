import type { EvidenceRecord } from '@keystone/contracts';
import { RETRIEVAL } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call } from '../context.ts';
import { tag } from '../sealing/columns.ts';
import { logOf } from '../storage/terms.ts';
import { openRecords } from './open-records.ts';

/** The things whose names the log holds, with the noun for each and the text that names it. */
const LOGGED = {
  connection: ['code-host connection', 'namespace'],
  device: ['device', 'name'],
  document: ['document', 'title'],
  key: ['key', 'name'],
  scim_token: ['SCIM token', 'name'],
  source: ['source', 'url'],
  webhook: ['webhook', 'host'],
  client: ['OAuth client', 'client_name'],
} as const;
export type LoggedKind = keyof typeof LOGGED;

interface Known {
  /** `person`, `group`, `service account`, `invitation`, `space`, or a noun from `LOGGED`. */
  noun: string;
  /** Null if the viewer may not read it. */
  name: string | null;
  email?: string | null;
}

const ID_FIELDS = [
  'actor_id',
  'subject_id',
  'user_id',
  'group_id',
  'owner_id',
  'requester_id',
  'inviter_id',
  'audience',
];

export const quoted = (text: unknown): string => `“${text}”`;
const withArticle = (noun: string): string => `${/^[aeiou]/i.test(noun) ? 'an' : 'a'} ${noun}`;
const strings = (values: unknown[]): string[] => [...new Set(values.flat().filter((one) => typeof one === 'string'))];

async function fromDirectory({ db, caller }: Call, records: EvidenceRecord[]): Promise<(Known & { id: string })[]> {
  const erased = strings(records.map(({ owners }) => owners)).map((owner) => owner.replace(/^user:/, ''));
  const ids = strings([erased, ...records.flatMap((record) => ID_FIELDS.map((field) => record[field]))]);
  // These ids came from credentials, so telling an outsider from a deleted person confirms nobody's guess.
  const callers = strings(records.flatMap(({ actor_id, requester_id }) => [actor_id, requester_id]));
  // An API key may not list invitations.
  const { rows } = await sql<Known & { id: string }>`
    select id, noun, name, email from (
      select id, organisation_id, 'person' as noun, name, email from users
      union all select id, organisation_id, 'group', name, null from groups
      union all select id, organisation_id, 'service account', name, null from service_accounts
      union all select id, organisation_id, 'invitation', email, null from invitations where ${caller.kind !== 'key'}) named
    where organisation_id = ${caller.organisation_id} and id = any(${ids}::text[])
    union all
    select id, 'account of another organisation', null, null
    from (select id, organisation_id from users union all select id, organisation_id from service_accounts) outsiders
    where organisation_id <> ${caller.organisation_id} and id = any(${callers}::text[])`.execute(db);
  return rows;
}

/** Personal spaces are all called "Personal", so they are known by their level alone. */
async function fromSpaces({ api, db, caller }: Call, space_ids: string[]): Promise<(Known & { id: string })[]> {
  const [{ spaces: visible }, existing] = await Promise.all([
    api.decideSpaces({ space_ids }),
    db
      .selectFrom('spaces')
      .select(['id', 'level'])
      .where('organisation_id', '=', caller.organisation_id)
      .where(sql<boolean>`id = any(${space_ids}::text[])`)
      .execute(),
  ]);
  const names = new Map(visible.map(({ id, name }) => [id, name]));
  return existing.map(({ id, level }) =>
    level === 'personal'
      ? { id, noun: 'personal space', name: null }
      : { id, noun: 'space', name: names.get(id) ?? null },
  );
}

function loggedThings(record: EvidenceRecord): [kind: string, id: unknown][] {
  return [
    [record.type.split('.')[0] as string, record.subject_id],
    [record.actor_kind === 'scim' ? 'scim_token' : `${record.actor_kind}`, record.actor_id],
    ['device', record.device_id],
    ['connection', record.connection_id ?? record.origin],
    ['client', record.client_id],
    ['client', record.subject_client_id],
  ];
}

/** The log outlives a revoked key or a sign-in, and its names are erased and hidden by the rules for all its text. */
async function fromLog(call: Call, records: EvidenceRecord[]): Promise<(Known & { id: string })[]> {
  const things = new Map<string, LoggedKind>();
  for (const [kind, id] of records.flatMap(loggedThings)) {
    if (typeof id === 'string' && Object.hasOwn(LOGGED, kind)) things.set(id, kind as LoggedKind);
  }
  if (things.size === 0) return [];
  const wanted = [...things].map(([id, kind]) => ({
    id,
    text: LOGGED[kind][1],
    tag: tag(kind === 'client' ? 'client' : 'user', id),
    types:
      kind === 'client' ? ['consent.granted'] : ['created', 'updated', 'published'].map((verb) => `${kind}.${verb}`),
  }));
  const log = logOf(call.caller.organisation_id);
  const { rows } = await sql<{ id: string; leaf: string }>`
    select wanted.id, latest.leaf
    from json_to_recordset(${JSON.stringify(wanted)}) as wanted (id text, text text, tag text, types text[]),
    lateral (
      select leaf from evidence_records record join evidence_texts using (log, index)
      where log = ${log} and type <> ${sql.lit(RETRIEVAL)} and type = any(wanted.types) and name = wanted.text
        and tags && array(select number from evidence_terms where term = wanted.tag and log = ${log})
      order by index + 0 desc limit 1) latest`.execute(call.db);
  const opened = await openRecords(call, rows);
  return rows.map(({ id }, at) => {
    const [noun, field] = LOGGED[things.get(id) as LoggedKind];
    const text = opened[at]?.texts.find(({ name }) => name === field);
    return { id, noun, name: text?.readable ? `${text.value}` : null };
  });
}

/** What one viewer may call the people and things that some records mention. It never gives an id in place of a name. */
export class Names {
  readonly #known: Map<unknown, Known>;

  constructor(known: (Known & { id: string })[]) {
    this.#known = new Map(known.map((one) => [one.id, one]));
  }

  static async of(call: Call, records: EvidenceRecord[]): Promise<Names> {
    const spaceIds = strings(records.map(({ space_id }) => space_id));
    const found = await Promise.all([fromDirectory(call, records), fromSpaces(call, spaceIds), fromLog(call, records)]);
    return new Names(found.flat());
  }

  static async ofSpaces(call: Call, ids: string[]): Promise<Names> {
    return new Names(await fromSpaces(call, ids));
  }

  get(id: unknown): Known | undefined {
    return this.#known.get(id);
  }

  /** A person, group, service account or space. `noun` is what it was, in case it is gone. */
  of(id: unknown, noun = 'person'): string {
    const known = this.#known.get(id);
    if (!known) return `a deleted ${noun}`;
    if (known.name === null)
      return known.noun === 'space' ? 'a space that is hidden from you' : withArticle(known.noun);
    return known.noun === 'person' ? known.name : `the ${known.noun} ${quoted(known.name)}`;
  }

  /** A thing that the log names. Its name is erased when it, or the person whose it was, is deleted. */
  logged(kind: LoggedKind, id: unknown): string {
    const [noun] = LOGGED[kind];
    const name = this.#known.get(id)?.name;
    if (name === undefined) return `${withArticle(noun)} whose name is erased`;
    return name === null ? `${withArticle(noun)} that is hidden from you` : `the ${noun} ${quoted(name)}`;
  }

  /** The subject of a record, by the name that it had then if the record holds that. */
  subject(kind: LoggedKind, record: EvidenceRecord): string {
    const [noun, field] = LOGGED[kind];
    return typeof record[field] === 'string'
      ? `the ${noun} ${quoted(record[field])}`
      : this.logged(kind, record.subject_id);
  }

  actor({ actor_kind, actor_id }: EvidenceRecord): string {
    if (actor_kind === 'key') return this.logged('key', actor_id);
    if (actor_kind === 'scim') return this.logged('scim_token', actor_id);
    if (actor_kind === 'system') return 'Keystone';
    if (actor_kind === 'anonymous') return 'someone who was not signed in';
    return this.of(actor_id, actor_kind === 'service_account' ? 'service account' : 'person');
  }
}
