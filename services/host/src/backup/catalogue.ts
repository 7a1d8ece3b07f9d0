import type { Db } from '@keystone/db';
import { sql } from 'kysely';

export interface Table {
  name: string;
  /** The table's columns, without the generated ones. */
  columns: { name: string; type: string; identity: boolean }[];
}

/**
 * A backup leaves out what only a running deployment needs. It also leaves out the migrations, which its header lists.
 */
const LEFT_OUT = ['schema_migrations', 'service_instances', 'mcp_streams', 'rate_counters'];

const DELETED = 'select source_id from deleted_sources';
const ofDeleted = (table: string): string => `select id from ${table} where source_id in (${DELETED})`;

/** The rows that a deleted source has until it is purged, by table. A backup leaves them out. */
export const AWAITING_PURGE: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    ['segments', 'segment_files', 'contents', 'embeddings', 'documents'].map((name) => [
      name,
      `source_id in (${DELETED})`,
    ]),
  ),
  segment_parts: `segment_id in (${ofDeleted('segments')})`,
  embedding_progress: `segment_id in (${ofDeleted('segments')})`,
  dlp_originals: `exists (${ofDeleted('documents')} and id = document_id)`,
};

/** Keystone's tables as the database has them, each after those that it refers to. */
export async function tablesOf(db: Db): Promise<Table[]> {
  const { rows } = await sql<Table & { parents: string[] }>`
    select relname::text as name,
      (select json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod), 'identity', attidentity <> '') order by attnum)
        from pg_attribute where attrelid = class.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
      array(select parent.relname::text from pg_constraint join pg_class parent on parent.oid = confrelid
        where conrelid = class.oid and confrelid <> class.oid) as parents
    from pg_class class
    where relkind in ('r', 'p') and not relispartition and relnamespace = current_schema()::regnamespace and relname <> all(${LEFT_OUT}::text[])
    order by relname`.execute(db);

  const ordered = new Map<string, Table>();
  function place(name: string): void {
    const table = rows.find((row) => row.name === name);
    if (!table || ordered.has(name)) return;
    table.parents.forEach(place);
    ordered.set(name, { name, columns: table.columns });
  }
  for (const { name } of rows) place(name);
  return [...ordered.values()];
}
