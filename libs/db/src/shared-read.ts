import { sql } from 'kysely';
import type { AnyDb } from './ownership.ts';
import { prepared } from './prepared.ts';

type Value = string | null | readonly string[];

/** A read whose values are longer than this is about many rows, so it runs alone and keeps no small one waiting. */
const MAX_SHARED_LENGTH = 2000;

interface Asked<Row> {
  readonly values: readonly Value[];
  readonly rows: Row[];
}

interface Batch<Row> {
  /** By the JSON of their values. */
  readonly asked: Map<string, Asked<Row>>;
  readonly done: Promise<void>;
}

/** Postgres refuses a NUL or half a surrogate pair in JSON, and one caller's must not fail the others. */
function storable(_: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\uFFFD') : value;
}

/**
 * A prepared read for the path of every request. All who ask in one turn of the event loop share a statement, which
 * runs the query for each one's values. It is sent after they have asked, so each sees every commit made before then:
 * revocation stays immediate. Callers with equal values share their rows, which must not be changed.
 *
 * `build` gets expressions in place of the values. It may interpolate or compare them, but not wrap them in `sql.val`.
 */
export function sharedRead<Db extends AnyDb, Values extends Value[], Row>(
  build: Parameters<typeof prepared<Db, Values, Row>>[0],
): (db: Db, ...values: Values) => Promise<Row[]> {
  let types: string[] = [];
  const read = prepared((db: Db, asked: string) => {
    const columns = sql.raw(types.map((type, place) => `, v${place} ${type}`).join(''));
    const query = build(db, ...(types.map((_, place) => sql.ref(`asked.v${place}`)) as unknown as Values));
    // The planner expects one row to pass the filter. Expecting a hundred, it might compile the query on each run.
    // `offset 0` keeps the query's own plan, and with it the order of each caller's rows.
    return sql<Row & { _place: number }>`
      select asked.place as _place, found.* from json_to_recordset(${asked}) as asked (place int${columns}),
        lateral ((${query}) offset 0) as found
      where asked.place + 0 = asked.place`;
  });

  async function run(db: Db, asked: readonly Asked<Row>[]): Promise<void> {
    const records = asked.map(({ values }, place) => {
      const record: Record<string, unknown> = { place };
      for (const [index, value] of values.entries()) record[`v${index}`] = value;
      return record;
    });
    const json = JSON.stringify(records);
    for (const { _place, ...row } of await read(db, json.includes('\\u') ? JSON.stringify(records, storable) : json))
      asked[_place]?.rows.push(row as Row);
  }

  const gathering = new WeakMap<Db, Batch<Row>>();
  function gather(db: Db): Batch<Row> {
    const asked: Batch<Row>['asked'] = new Map();
    const done = new Promise<void>((resolve) =>
      setImmediate(() => {
        gathering.delete(db);
        resolve(run(db, [...asked.values()]));
      }),
    );
    gathering.set(db, { asked, done });
    return { asked, done };
  }

  return async (db, ...values) => {
    if (types.length === 0) types = values.map((value) => (Array.isArray(value) ? 'text[]' : 'text'));
    const key = JSON.stringify(values);
    const batch = key.length > MAX_SHARED_LENGTH ? undefined : (gathering.get(db) ?? gather(db));
    const own = batch?.asked.get(key) ?? { values, rows: [] };
    batch?.asked.set(key, own);
    await (batch?.done ?? run(db, [own]));
    return own.rows;
  };
}
