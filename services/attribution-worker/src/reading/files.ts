import type { Classification } from '@keystone/contracts';
import type { EvidenceFilesTable, Tables } from '@keystone/db';
import { type SelectQueryBuilder, sql } from 'kysely';
import type { Db } from '../context.ts';

/**
 * A released file with its present state. A file that has since been hidden or reclassified is hidden in older records
 * too.
 */
export interface ReleasedFile extends EvidenceFilesTable {
  classified_now: Classification[];
  reader_list_id: string | null;
  hidden: boolean;
}

export function selectFiles(
  db: Db,
  organisationId: string,
): SelectQueryBuilder<Tables, 'evidence_files', ReleasedFile> {
  return db
    .selectFrom('evidence_files')
    .selectAll()
    .select([
      sql<Classification[]>`array(
        select classification from source_files f
        where f.source_id = evidence_files.source_id and f.path = evidence_files.path
        union select classification from snapshot_files f
        where f.source_id = evidence_files.source_id and f.path = evidence_files.path
        union select classification from documents where id = evidence_files.document_id)`.as('classified_now'),
      sql<string | null>`(select reader_list_id from documents where id = evidence_files.document_id)`.as(
        'reader_list_id',
      ),
      // A deleted document's readers are unknown, so its path is hidden until it is erased.
      // A share that is confined to a shared space is hidden from that space's other readers.
      sql<boolean>`(document_id is not null and not exists (
        select from documents d join sources s on s.id = d.source_id where d.id = document_id)) or coalesce(
        (select hidden from sources where id = evidence_files.source_id),
        (select level <> 'personal' from work_records share join spaces on spaces.id = share.space_id
          where share.id = evidence_files.source_id),
        false)`.as('hidden'),
    ])
    .where('organisation_id', '=', organisationId);
}
