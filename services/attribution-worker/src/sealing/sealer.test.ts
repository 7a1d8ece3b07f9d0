import { randomUUID } from 'node:crypto';
import { systemCaller } from '@keystone/contracts';
import { migrate, openDatabase } from '@keystone/db';
import { appendRecord } from '@keystone/evidence';
import { Vault } from '@keystone/runtime';
import { copyEmptyDatabase, tempFolder } from '@keystone/testkit';
import t from 'tap';
import { Sealer } from './sealer.ts';

const dataDir = await tempFolder(t);
await copyEmptyDatabase(dataDir);
const database = await openDatabase({ dataDir, poolSize: 2, onError: t.threw });
t.teardown(() => database.close());
await migrate(database);
const { db } = database;
const organisation = randomUUID();
await db.insertInto('organisations').values({ id: organisation, name: 'o' }).execute();

/** Each of these is too large to share an unhurried batch. */
const write = () =>
  appendRecord(db, systemCaller(organisation), { type: 'space.updated', erasable: { name: 'x'.repeat(90_000) } });
const idsIn = async (table) => (await db.selectFrom(table).select('id').execute()).map(({ id }) => id);

t.test('sealing ends with the records that were waiting, though more keep coming', async (t) => {
  const [early, late] = [[await write(), await write(), await write()], []];
  async function inTurn(step) {
    if (late.length < 10) late.push(await write());
    return step();
  }
  const sealer = new Sealer({ db, vault: new Vault(randomUUID()), inTurn });
  const sealedOf = async (ids) => (await idsIn('evidence_records')).filter((id) => ids.includes(id)).length;

  await sealer.seal(organisation);
  t.same([await sealedOf(early), await sealedOf(late), late.length], [3, 0, 3]);
  await sealer.seal(organisation);
  t.same([await sealedOf(late), (await idsIn('evidence_outbox')).length], [3, 3]);
});
