import { hasCode, type ImportFormat, KeystoneError } from '@keystone/contracts';
import { policyVersion } from '@keystone/dlp';
import { sql } from 'kysely';
import type { Call, Db, Handler } from '../context.ts';
import { type ContextAgent, dlpOf } from '../context-agent.ts';
import { wakeProposals } from '../items/proposals.ts';
import { changeItems, requireRoom, tooManyItems } from '../items/store.ts';

const FILE_NAMES: Record<ImportFormat, RegExp> = {
  markdown: /\.(md|markdown|txt)$/i,
  mbox: /(^|[./])(mbox|mbx)$/i,
  slack: /\.zip$/i,
};

const KEYS_PER_STEP = 500;

/** Refuses a file that does not fit, before any of it is stored. Gives the version of the items that it counted. */
async function requireRoomFor({ db, caller, settings, inTurn }: Call, keys: readonly string[]): Promise<number> {
  const { rows } = await sql<{ count: number; version: number | null }>`
    select (select count(*) from context_items where owner_id = ${caller.id}) as count,
      (select items_version from context_agents where owner_id = ${caller.id}) as version`.execute(db);
  const distinct = [...new Set(keys)];
  let total = (rows[0]?.count ?? 0) + distinct.length;
  for (let at = 0; at < distinct.length && total > settings.maxItemsPerPerson; at += KEYS_PER_STEP) {
    const stored = db
      .selectFrom('context_items')
      .select('id')
      .where('owner_id', '=', caller.id)
      .where(sql<boolean>`import_key = any(${distinct.slice(at, at + KEYS_PER_STEP)}::text[])`);
    total -= (await inTurn(() => stored.execute())).length;
  }
  if (total > settings.maxItemsPerPerson) throw tooManyItems(settings, total);
  return rows[0]?.version ?? 0;
}

/** Stores the file in steps. If they are cut short, importing it again adds the rest. */
export const importItems: Handler<'importItems', ContextAgent> = async (call, { content, name, format: stated }) => {
  const { db, caller, settings } = call;
  const format = stated ?? (Object.keys(FILE_NAMES) as ImportFormat[]).find((one) => FILE_NAMES[one].test(name));
  if (!format) throw new KeystoneError('import.unreadable', "The file's name does not tell its format.");
  if (content.length === 0) throw new KeystoneError('import.unreadable', 'The file is empty.');
  const dlp = await dlpOf(call);
  const { keys, batches, unreadable } = await call.importThreads.run(
    'readImport',
    { content, name, format, dlp, maxBytes: settings.maxUploadBytes, maxItems: settings.maxItemsPerPerson },
    { owner: call.turnOwner, moves: content },
  );

  let ownVersion = await requireRoomFor(call, keys);
  async function store(trx: Db, version: number, batch: string): Promise<number> {
    const { numAffectedRows } = await sql`
      insert into context_items
        (id, claim, raw_excerpt, import_key, owner_id, source_type, classification, dlp_version, proposal_wanted)
      select id, claim, raw_excerpt, import_key,
        ${caller.id}, ${format}, 'restricted', ${policyVersion(dlp)}, ${Boolean(call.chat)}
      from json_to_recordset(${batch}) as item (id text, claim jsonb, raw_excerpt text, import_key text)
      on conflict do nothing`.execute(trx);
    // The room that was counted holds only while nothing else changes the items.
    if (version !== ++ownVersion) await requireRoom(trx, call, caller.id);
    return Number(numAffectedRows);
  }
  let imported = 0;
  try {
    for (const batch of batches)
      imported += await call.inTurn(() => changeItems(db, caller.id, (trx, version) => store(trx, version, batch)));
  } catch (error) {
    if (!hasCode(error, 'limit.items')) throw error;
    throw new KeystoneError('limit.items', `Other items took the room, after ${imported} of this file's were stored.`);
  } finally {
    if (call.chat && imported > 0) await wakeProposals(call, caller.id);
  }
  return { imported, already_imported: keys.length - imported, unreadable };
};
