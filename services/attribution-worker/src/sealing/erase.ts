import { type Caller, systemCaller } from '@keystone/contracts';
import { type PendingRecord, pendingRecord } from '@keystone/evidence';
import { ERASURE, type Leaf } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { findTerms, logOf } from '../storage/terms.ts';
import { append } from './append.ts';
import { noteErased } from './files.ts';
import type { OpenLog } from './open-log.ts';

const idsOf = (owners: string[], kind: string): string[] =>
  owners.filter((owner) => owner.startsWith(`${kind}:`)).map((owner) => owner.slice(kind.length + 1));

const numbersOf = async ({ trx, organisationId }: OpenLog, terms: string[]): Promise<number[]> => [
  ...(await findTerms(trx, organisationId, terms)).values(),
];

/** Erases the text and paths that belong to any of `owners`, and appends an erasure record to the log. */
export async function eraseOwners(log: OpenLog, caller: Caller, owners: string[]): Promise<void> {
  const { trx, organisationId } = log;
  const numbers = await numbersOf(log, owners);
  await sql`delete from evidence_texts where log = ${logOf(organisationId)} and owners && ${numbers}::integer[]`.execute(
    trx,
  );
  const [spaces, sources, documents] = ['space', 'source', 'document'].map((kind) => idsOf(owners, kind));
  if (spaces?.length || sources?.length || documents?.length) {
    const { rows } = await sql<{ space_id: string; source_id: string }>`
      with erased as (
        delete from evidence_files where organisation_id = ${organisationId}
          and (space_id = any(${spaces}) or source_id = any(${sources}) or document_id = any(${documents}))
        returning space_id, source_id)
      select distinct * from erased`.execute(trx);
    await noteErased(log, rows);
  }
  await append(log, [pendingRecord(caller, { type: ERASURE, fields: { owners } })]);
}

/** A personal space is deleted with its owner, and no record names its deletion, so it is looked up here. */
async function personalSpacesOf(log: OpenLog, owners: string[]): Promise<string[]> {
  const people = new Set(idsOf(owners, 'user'));
  if (people.size === 0) return [];
  const created = await log.trx
    .selectFrom('evidence_records')
    .select('leaf')
    .where('log', '=', logOf(log.organisationId))
    .where('type', '=', 'space.created')
    .where(sql<boolean>`tags && ${await numbersOf(log, owners)}::integer[]`)
    .$narrowType<{ leaf: string }>()
    .execute();
  return created
    .map(({ leaf }) => JSON.parse(leaf) as Leaf)
    .filter(({ owner_id }) => people.has(owner_id as string))
    .map(({ space_id }) => `space:${space_id}`);
}

function subjectsOf(records: PendingRecord[], ending: string): string[] {
  return records
    .filter(({ facts }) => facts.type.endsWith(ending) && facts.subject_id)
    .map(({ facts }) => `${facts.type.split('.')[0]}:${facts.subject_id}`);
}

/**
 * Erases the text about whatever these records say was deleted or purged. A purged thing is emptied, but may fill
 * again.
 */
export async function eraseDeleted(log: OpenLog, records: PendingRecord[]): Promise<void> {
  const [named, purged] = [subjectsOf(records, '.deleted'), subjectsOf(records, '.purged')];
  if (named.length + purged.length === 0) return;
  const deleted = [...named, ...(await personalSpacesOf(log, named))];
  await sql`insert into evidence_deleted_owners select ${log.organisationId}, unnest(${deleted}::text[])
    on conflict do nothing`.execute(log.trx);
  await eraseOwners(log, systemCaller(log.organisationId), [...new Set([...deleted, ...purged])]);
}
