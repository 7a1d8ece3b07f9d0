import { createReadStream } from 'node:fs';
import { access } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Settings } from '@keystone/contracts';
import { applyMigrations, type Db, migrations } from '@keystone/db';
import { sql } from 'kysely';
import { archivedRecords } from './archived.ts';
import { type Table, tablesOf } from './catalogue.ts';
import { Header, Line } from './format.ts';
import { requireVault, withDatabase } from './offline.ts';

const DAMAGED = 'It is not a whole Keystone backup, so nothing was restored.';

/** Splits the lines here, because `readline` would also end a line at U+2028, which JSON does not escape. */
async function* linesOf(file: string): AsyncGenerator<unknown> {
  const text = pipeline(createReadStream(file), createGunzip({ chunkSize: 1 << 20 }), () => undefined).setEncoding(
    'utf8',
  );
  let line = '';
  try {
    for await (const part of text as AsyncIterable<string>) {
      const [first, ...more] = part.split('\n');
      line += first;
      for (const next of more) {
        yield JSON.parse(line);
        line = next;
      }
    }
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
}

async function insert(
  trx: Db,
  tables: Table[],
  { table, columns, rows }: Extract<Line, { table: string }>,
): Promise<void> {
  const known = tables.find(({ name }) => name === table)?.columns;
  const values = columns.map((column, index) => {
    const type = known?.find(({ name }) => name === column)?.type;
    if (!type) throw new Error(DAMAGED);
    return sql`(row ->> ${sql.lit(index)})::${sql.raw(type)}`;
  });
  await sql`
    insert into ${sql.id(table)} (${sql.join(columns.map((column) => sql.id(column)))}) overriding system value
    select ${sql.join(values)} from jsonb_array_elements(${JSON.stringify(rows)}::jsonb) as given (row)`.execute(trx);
}

/** Makes the tables as they were when the backup was made. */
async function prepare(trx: Db, header: Header): Promise<Table[]> {
  if (header.migrations.some((name) => !Object.hasOwn(migrations, name))) {
    throw new Error(`The backup was made by Keystone ${header.version}, which is newer than this one. Upgrade first.`);
  }
  if ((await tablesOf(trx)).length > 0) {
    throw new Error(
      'This database already has tables. Restore into a new database or data folder, before any server starts on it.',
    );
  }
  await applyMigrations(
    trx,
    Object.fromEntries(Object.entries(migrations).filter(([name]) => header.migrations.includes(name))),
  );
  return tablesOf(trx);
}

/** Loads a backup into an empty database and migrates it to this release, in one transaction. */
export async function restore(
  settings: Settings,
  file: string,
): Promise<{ rows: number; archived: number; created_at: string }> {
  await access(file).catch(() => {
    throw new Error(`${file} cannot be read.`);
  });
  const lines = linesOf(file);
  const header = Header.safeParse((await lines.next()).value).data;
  if (!header) throw new Error(DAMAGED);

  return withDatabase(settings, 'create', (db) =>
    db.transaction().execute(async (trx) => {
      const tables = await prepare(trx, header);
      await sql`set constraints all deferred`.execute(trx);
      let [rows, stated] = [0, -1];
      for await (const data of lines) {
        const line = Line.safeParse(data).data;
        if (!line) throw new Error(DAMAGED);
        if ('total_rows' in line) stated = line.total_rows;
        else {
          await insert(trx, tables, line);
          rows += line.rows.length;
          if (line.table === 'deployment') await requireVault(trx, settings);
        }
      }
      if (rows !== stated) throw new Error(DAMAGED);
      await sql`set constraints all immediate`.execute(trx);

      for (const table of tables) {
        for (const { name } of table.columns.filter(({ identity }) => identity)) {
          await sql`select setval(pg_get_serial_sequence(${table.name}, ${name}), max(${sql.id(name)})) from ${sql.id(table.name)}`.execute(
            trx,
          );
        }
      }

      await sql`analyze ${sql.join(tables.map(({ name }) => sql.id(name)))}`.execute(trx);
      await applyMigrations(trx);
      return { rows, archived: await archivedRecords(trx), created_at: header.created_at };
    }),
  );
}
