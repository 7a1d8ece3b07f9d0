import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type Settings, VERSION } from '@keystone/contracts';
import type { Db } from '@keystone/db';
import { sql } from 'kysely';
import { archivedRecords } from './archived.ts';
import { AWAITING_PURGE, type Table, tablesOf } from './catalogue.ts';
import type { Header, Line } from './format.ts';
import { withDatabase } from './offline.ts';

const BATCH_BYTES = 4_000_000;
const BATCH_ROWS = 100;

type Row = (string | null)[];

/** A restore sends each line as one jsonb value, which Postgres limits to 256 MB. */
function inLines(rows: Row[]): Row[][] {
  const lines: Row[][] = [];
  let bytes = Infinity;
  for (const row of rows) {
    if (bytes > BATCH_BYTES) {
      lines.push([]);
      bytes = 0;
    }
    lines.at(-1)?.push(row);
    bytes += row.reduce((sum, value) => sum + (value?.length ?? 0), 0);
  }
  return lines;
}

/** A row may be a few bytes or a megabyte, so the number of rows in a batch grows until the batch is large enough. */
async function* batchesOf(
  trx: Db,
  table: Table,
  leftOut: string,
  counted: (rows: number) => void,
): AsyncGenerator<string> {
  const columns = table.columns.map(({ name }) => name);
  const values = sql.join(columns.map((name) => sql`${sql.id(name)}::text`));
  await sql`declare backup no scroll cursor for select json_build_array(${values}) as row from ${sql.id(table.name)}
    where not (${sql.raw(leftOut)})`.execute(trx);
  for (let size = 1; ; ) {
    const { rows } = await sql<{ row: Row }>`fetch ${sql.lit(size)} from backup`.execute(trx);
    if (rows.length === 0) break;
    counted(rows.length);
    const lines = inLines(rows.map(({ row }) => row));
    for (const line of lines) yield `${JSON.stringify({ table: table.name, columns, rows: line } satisfies Line)}\n`;
    size = lines.length > 1 ? Math.ceil(size / lines.length) : Math.min(size * 2, BATCH_ROWS);
  }
  await sql`close backup`.execute(trx);
}

/** Writes one snapshot of the database to `file`, which appears only once it is whole. */
export async function backUp(settings: Settings, file: string): Promise<{ rows: number; archived: number }> {
  if (existsSync(file)) throw new Error(`${file} exists. Choose another name, or move it away.`);
  const draft = `${file}.partial`;
  let [total_rows, archived] = [0, 0];

  async function* lines(trx: Db): AsyncGenerator<string> {
    await sql`select set_config('datestyle', 'iso', true), set_config('extra_float_digits', '1', true)`.execute(trx);
    const tables = await tablesOf(trx);
    if (!tables.some(({ name }) => name === 'deployment'))
      throw new Error('This database holds no Keystone deployment.');
    const { rows } = await sql<{ name: string }>`select name from schema_migrations order by name`.execute(trx);
    // The database may be that of an earlier release, which is backed up before it is migrated.
    if (tables.some(({ name }) => name === 'evidence_archives')) archived = await archivedRecords(trx);
    const header: Header = {
      keystone_backup: 1,
      version: VERSION,
      created_at: new Date().toISOString(),
      migrations: rows.map(({ name }) => name),
    };
    yield `${JSON.stringify(header)}\n`;
    // A database that is not yet migrated has no purges.
    const leftOut = tables.some(({ name }) => name === 'deleted_sources') ? AWAITING_PURGE : {};
    for (const table of tables)
      yield* batchesOf(trx, table, leftOut[table.name] ?? 'false', (count) => (total_rows += count));
    yield `${JSON.stringify({ total_rows } satisfies Line)}\n`;
  }

  try {
    await withDatabase(settings, 'existing', (db) =>
      db
        .transaction()
        .setIsolationLevel('repeatable read')
        .execute((trx) =>
          pipeline(lines(trx), createGzip({ level: 3 }), createWriteStream(draft, { mode: 0o600, flush: true })),
        ),
    );
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  return { rows: total_rows, archived };
}
