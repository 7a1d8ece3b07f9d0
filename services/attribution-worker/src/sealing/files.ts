import type { EvidenceFilesTable } from '@keystone/db';
import type { PendingPassage } from '@keystone/evidence';
import type { LeafPassage } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { nativeCommitTo } from '../storage/leaf-text.ts';
import type { OpenLog } from './open-log.ts';
import { newSalt } from './texts.ts';

type Place = Omit<EvidenceFilesTable, 'id' | 'salt' | 'organisation_id'>;
type Found = Place & { id: string | null; salt: string | null };

const keyOf = ({ source_id, document_id, classification, path }: Place | PendingPassage): string =>
  `${source_id} ${document_id ?? ''} ${classification} ${path}`;

/** The places whose source, document or share still exist, each with its row if it has been released before. */
async function findFiles({ trx }: OpenLog, places: Place[]): Promise<Found[]> {
  const { rows } = await sql<Found>`
    select p.*, f.id, f.salt
    from json_to_recordset(${JSON.stringify(places)})
      as p (space_id text, source_id text, document_id text, classification text, path text)
    left join sources s on s.id = p.source_id
    left join lateral (
      select id, salt from evidence_files
      where path = p.path and source_id = p.source_id and classification = p.classification
        and document_id is not distinct from p.document_id
      limit 1) f on true
    where s.kind <> 'documents' or (s.kind = 'documents' and (select true from documents where id = p.document_id))
      or (select true from work_records where id = p.source_id and kind = 'share')`.execute(trx);
  return rows;
}

/** Notes the sources that released files whose paths the log no longer has, so that a search by path can say so. */
export async function noteErased(
  { trx, organisationId }: OpenLog,
  places: Pick<Place, 'space_id' | 'source_id'>[],
): Promise<void> {
  if (places.length === 0) return;
  await sql`
    insert into evidence_erased_places (organisation_id, space_id, source_id)
    select distinct ${organisationId}::text, space_id, source_id
    from json_to_recordset(${JSON.stringify(places)}) as place (space_id text, source_id text)
    on conflict (organisation_id, space_id, source_id) do update set erased_at = now()`.execute(trx);
}

/** Gives each released file a row and a salt, and returns what turns a passage into its form in a leaf. */
export async function commitFiles(
  log: OpenLog,
  passages: PendingPassage[],
): Promise<(passage: PendingPassage) => LeafPassage> {
  const places = new Map<string, Place>();
  for (const passage of passages) {
    const { space_id, source_id, document_id = null, classification, path } = passage;
    places.set(keyOf(passage), { space_id, source_id, document_id, classification, path });
  }

  const files = new Map<string, { id: string; salt: string }>();
  const added: EvidenceFilesTable[] = [];
  for (const found of places.size > 0 ? await findFiles(log, [...places.values()]) : []) {
    const salt = found.salt ?? newSalt();
    const id = found.id ?? nativeCommitTo(salt, 'path', found.path);
    files.set(keyOf(found), { id, salt });
    if (!found.id) added.push({ ...found, id, salt, organisation_id: log.organisationId });
  }
  if (added.length > 0) {
    await sql`insert into evidence_files
      select * from json_populate_recordset(null::evidence_files, ${JSON.stringify(added)})`.execute(log.trx);
  }
  await noteErased(
    log,
    [...places.values()].filter((place) => !files.has(keyOf(place))),
  );

  return (passage) => {
    const { space_id, source_id, document_id, start_line, end_line, commit, classification, redactions } = passage;
    const file = files.get(keyOf(passage));
    const text_commitment = file && nativeCommitTo(file.salt, 'text_sha256', passage.text_sha256);
    return {
      space_id,
      source_id,
      document_id,
      start_line,
      end_line,
      commit,
      classification,
      redactions,
      file_id: file?.id,
      text_commitment,
    };
  };
}
