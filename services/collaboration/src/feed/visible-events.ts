import {
  type ChangeEvent,
  type Classification,
  canRead,
  type Decision,
  DIRECTORY_CHANGE,
  type Request,
} from '@keystone/contracts';
import { type EventsTable, readerListTest } from '@keystone/db';
import { type Selectable, sql } from 'kysely';
import type { Call } from '../context.ts';
import { principalsOf } from '../principals.ts';

export type EventRow = Selectable<EventsTable>;
type Question = Request<'decide'>;
export type Reader = Pick<Call, 'db' | 'caller' | 'api'>;

const READ = 'context:space:read';

/**
 * Whether the event is about addressed work that its author confined to a space. Only recipients who read that space
 * get it.
 */
function isConfined({ type, audience, space_id }: EventRow): boolean {
  return audience !== null && space_id !== null && type !== 'space.deleted';
}

/** What a person must be allowed in order to receive an event that is confined to a space, or not addressed to them. */
function permissionFor(row: EventRow): Question | undefined {
  const { type, space_id, audience, data } = row;
  const [kind] = type.split('.');
  if (DIRECTORY_CHANGE.test(type)) return { action: 'directory:read' };
  if (type === 'space.deleted') return { action: 'space:list' };
  if (audience && !isConfined(row)) return undefined;
  if (space_id === null) return { action: 'org:admin' };
  if (kind === 'grant' || kind === 'grant_request')
    return { action: 'space:manage', space_id, target: { purpose: 'list' } };
  if (kind === 'dlp_policy') return { action: 'dlp:manage', space_id };
  const unpublished = data.status === 'draft' && data.previous_status !== 'published';
  return { action: unpublished ? 'context:space:write' : READ, space_id, target: { type: kind } };
}

/** A person always receives the events about their own account, memberships and grants. */
function audienceOf({ type, subject_id, audience }: EventRow): string[] {
  return audience ?? (/^(user|membership|grant)\./.test(type) ? [subject_id] : []);
}

function permits({ type, classification, data }: EventRow, decision: Decision): boolean {
  if (type === 'space.created' || type === 'space.updated') return decision.visible;
  // When a thing's classification is raised, those who could read it before must learn that they no longer can.
  const reached = [classification, data.previous_classification].some((one) =>
    canRead(decision, one as Classification),
  );
  return decision.allow && (classification === null || reached);
}

interface Named {
  name: string;
  classification: Classification | null;
  reader_list_id: string | null;
}

/**
 * Names are looked up as events are read, so a renamed, reclassified or deleted thing leaves no old text in the feed.
 */
async function currentNames({ db }: Reader, ids: string[]): Promise<Map<string, Named>> {
  const { rows } = await sql<Named & { id: string }>`
    select * from (
      select id, name, null as classification, null as reader_list_id from users
      union all select id, name, null, null from groups
      union all select id, name, null, null from service_accounts
      union all select id, name, null, null from organisations
      union all select id, name, null, null from spaces
      union all select id, coalesce(repo_url, url), classification, null from sources
      union all select id, title, classification, reader_list_id from documents
        where status <> 'draft' and exists (select from sources where sources.id = source_id)) named
    where id = any(${ids}::text[])`.execute(db);
  return new Map(rows.map((row) => [row.id, row]));
}

/** Those of the events that the caller may see now. */
export async function visibleEvents(reader: Reader, rows: EventRow[]): Promise<ChangeEvent[]> {
  if (rows.length === 0) return [];
  const { role, organisation_id } = reader.caller;
  // A member also hears of the organisation's grants, since they hold them.
  const principals = [...(await principalsOf(reader)), ...(role && role !== 'guest' ? [organisation_id] : [])];
  const asked = rows.map((row) => {
    // Only the part of the audience that includes this caller is sent, so that most events ask the policy the same
    // question.
    const audience = audienceOf(row).filter((id) => principals.includes(id));
    const addressed = { action: 'event:read', target: { addressed_to: audience } };
    return { row, addressed: JSON.stringify(addressed), permission: JSON.stringify(permissionFor(row) ?? addressed) };
  });
  const questions = [...new Set(asked.flatMap(({ addressed, permission }) => [addressed, permission]))];
  const answers = await reader.api.decideEach({ questions: questions.map((question) => JSON.parse(question)) });
  const decisions = new Map(questions.map((question, index) => [question, answers[index] as Decision]));
  const decided = (question: string): Decision => decisions.get(question) as Decision;

  const allowed = asked.filter(({ row, addressed, permission }) => {
    const [named, permitted] = [decided(addressed).allow, permits(row, decided(permission))];
    return isConfined(row) ? named && permitted : named || permitted;
  });
  const names = await currentNames(
    reader,
    allowed.map(({ row }) => row.subject_id),
  );
  const isOnList = await readerListTest(reader.db, answers, [
    ...allowed.flatMap(({ row }) => row.reader_list_ids ?? []),
    ...[...names.values()].map(({ reader_list_id }) => reader_list_id),
  ]);
  const seen = allowed.filter(({ row }) => row.reader_list_ids?.some(isOnList) ?? true);
  return seen.map(({ row, permission }) => {
    const { id, type, subject_id, space_id, actor_id, data } = row;
    const named = names.get(subject_id);
    const readable = !named?.classification || canRead(decided(permission), named.classification);
    const name = (readable && isOnList(named?.reader_list_id) && named?.name) || null;
    return {
      id,
      cursor: `${row.position}`,
      type,
      time: row.created_at.toISOString(),
      subject_id,
      space_id,
      actor_id,
      name,
      data,
    };
  });
}
