import { setImmediate as turn } from 'node:timers/promises';
import { copyEmptyDatabase, tempFolder } from '@keystone/testkit';
import { sql } from 'kysely';
import t from 'tap';
import { openDatabase } from './database.ts';
import { sharedRead } from './shared-read.ts';

const dataDir = await tempFolder(t);
await copyEmptyDatabase(dataDir);
const database = await openDatabase({ dataDir, poolSize: 4, onError: t.threw });
t.teardown(() => database.close());

/** Statements run at once, but their answers wait for `hold`. */
function watched(hold = () => undefined) {
  const { db: real } = database;
  const db = {
    statements: 0,
    getExecutor: () => real.getExecutor(),
    async executeQuery(query) {
      db.statements++;
      const result = await real.executeQuery(query);
      await hold();
      return result;
    },
  };
  return db;
}

const greet = sharedRead(
  (_, greeting, names) =>
    sql`select ${greeting} || ' ' || name as text from unnest(${names}) as name order by name desc`,
);
const texts = async (rows) => (await rows).map(({ text }) => text);

t.test('callers in one turn share a statement, and each gets their own rows in order', async (t) => {
  const db = watched();
  const answers = await Promise.all([
    greet(db, 'hi', ['ana', 'bob']),
    greet(db, 'hi', []),
    greet(db, null, ['cy']),
    greet(db, 'ho', ['"a,b"', '{\\}', 'NULL']),
    greet(db, 'hi', ['ana', 'bob']),
  ]);
  t.same(answers[0], [{ text: 'hi bob' }, { text: 'hi ana' }]);
  t.same(answers.slice(1, 3), [[], [{ text: null }]]);
  t.same((await texts(answers[3])).sort(), ['ho "a,b"', 'ho NULL', 'ho {\\}']);
  t.same(answers[4], answers[0]);
  t.equal(db.statements, 1);
});

t.test('text that Postgres refuses fails nobody, and a large read runs alone', async (t) => {
  const db = watched();
  const many = Array.from({ length: 1000 }, (_, number) => `name${number}`);
  const [odd, plain, large] = [['a\0\ud800'], ['ana'], many].map((names) => texts(greet(db, 'hi', names)));
  t.same([await odd, await plain, (await large).length], [['hi a\uFFFD\uFFFD'], ['hi ana'], 1000]);
  t.equal(db.statements, 2);
});

t.test('a caller never gets rows that were read before it asked', async (t) => {
  await database.pool.query(`create table access as select 'ana' as id, 'granted' as text`);
  const accessOf = sharedRead((_, id) => sql`select text from access where id = ${id}`);
  const held = [];
  const db = watched(() => new Promise((resolve) => held.push(resolve)));
  const before = accessOf(db, 'ana');
  while (held.length < 1) await turn();
  await database.pool.query(`update access set text = 'revoked'`);
  const after = accessOf(db, 'ana');
  held[0]();
  while (held.length < 2) await turn();
  held[1]();
  t.same([await texts(before), await texts(after)], [['granted'], ['revoked']]);
});

t.test('a failure reaches only the callers of that statement', async (t) => {
  const db = watched(() => db.statements === 1 && Promise.reject(new Error('down')));
  await t.rejects(greet(db, 'hi', ['ana']), /down/);
  t.same(await texts(greet(db, 'hi', ['ana'])), ['hi ana']);
});
