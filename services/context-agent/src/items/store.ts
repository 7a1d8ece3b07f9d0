import { KeystoneError, type Settings } from '@keystone/contracts';
import { type DlpPolicy, scan } from '@keystone/dlp';
import { sql } from 'kysely';
import type { Context, Db } from '../context.ts';

/** Changes an owner's items, one change at a time. Each change invalidates the firewall's caches. */
export function changeItems<Result>(
  db: Db,
  owner_id: string,
  change: (trx: Db, version: number) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (trx) => {
    const { items_version } = await trx
      .insertInto('context_agents')
      .values({ owner_id, items_version: 1 })
      .onConflict((conflict) =>
        conflict.column('owner_id').doUpdateSet({ items_version: sql`context_agents.items_version + 1` }),
      )
      .returning('items_version')
      .executeTakeFirstOrThrow();
    return change(trx, items_version);
  });
}

/** Refuses to go over the limit on items. Call it inside `changeItems`, after adding them. */
export async function requireRoom(trx: Db, { settings }: Context, ownerId: string): Promise<void> {
  const { count } = await trx
    .selectFrom('context_items')
    .select(sql<number>`count(*)`.as('count'))
    .where('owner_id', '=', ownerId)
    .executeTakeFirstOrThrow();
  if (count > settings.maxItemsPerPerson) throw tooManyItems(settings, count);
}

export function tooManyItems({ maxItemsPerPerson }: Settings, count: number): KeystoneError {
  return new KeystoneError('limit.items', `You may keep ${maxItemsPerPerson} items, and this would make ${count}.`);
}

/** Redacts text, and refuses what the policy withholds. */
export function cleaner(dlp: DlpPolicy): (text: string) => string {
  return (text) => {
    const result = scan(text, dlp);
    if (result.kind === 'clean') return result.text;
    throw new KeystoneError(
      'item.withheld',
      `It holds ${[...new Set(result.findings.map(({ kind }) => kind))].join(', ')}.`,
    );
  };
}
