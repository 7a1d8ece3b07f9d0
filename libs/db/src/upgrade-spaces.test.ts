import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { migrate, openDatabase } from './index.ts';
import { migrations } from './migrations/index.ts';

t.test('an upgrade learns which spaces members made', async (t) => {
  const dataDir = mkdtempSync(join(tmpdir(), 'keystone-db-'));
  const database = await openDatabase({ dataDir, poolSize: 1, onError: t.error });
  t.teardown(() => database.close().then(() => rmSync(dataDir, { recursive: true })));
  await migrate(database, Object.fromEntries(Object.entries(migrations).filter(([name]) => name < '0116')));
  await database.pool.query(`
    insert into organisations values ('acme', 'Acme');
    insert into users (id, organisation_id, email, name, role)
      select role, 'acme', role, role, role from unnest('{admin,member,guest}'::text[]) role;
    insert into spaces (id, organisation_id, name, level, created_by, created_by_key, confirmed)
    select id, 'acme', id, level, created_by, by_key, confirmed from (values
      ('of a member, confirmed', 'project', 'member', false, true),
      ('of a guest', 'project', 'guest', false, false),
      ('of an erased person, unconfirmed', 'project', 'erased', false, false),
      ('of an erased person, confirmed', 'project', 'erased', false, true),
      ('of an administrator, unconfirmed', 'project', 'admin', false, false),
      ('of a key, unconfirmed', 'project', 'key', true, false),
      ('of a connection, unconfirmed', 'project', null, false, false),
      ('personal', 'personal', 'member', false, false)) made (id, level, created_by, by_key, confirmed)`);

  await migrate(database);
  const { rows } = await database.pool.query('select id from spaces where made_by_member');
  t.strictSame(rows.map(({ id }) => id).sort(), [
    'of a guest',
    'of a member, confirmed',
    'of an erased person, unconfirmed',
  ]);
});
