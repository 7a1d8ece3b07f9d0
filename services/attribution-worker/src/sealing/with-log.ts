import { type Caller, KeystoneError, systemCaller } from '@keystone/contracts';
import type { EvidenceLogsTable } from '@keystone/db';
import { pendingRecord } from '@keystone/evidence';
import { Frontier, SIGNING_KEY } from '@keystone/evidence/verify';
import type { Vault } from '@keystone/runtime';
import type { Selectable } from 'kysely';
import type { Context, Db } from '../context.ts';
import { nativeSha256 } from '../storage/leaf-text.ts';
import { append } from './append.ts';
import type { OpenLog } from './open-log.ts';
import { newSigningKey, openSigningKey, type SigningKey } from './signing-key.ts';

export type Store = Pick<Context, 'db' | 'vault' | 'inTurn'>;

/** Returns the tree and key of a stored log head, unless its stored checkpoint does not match them. */
export function soundHead(
  vault: Vault,
  head: Selectable<EvidenceLogsTable>,
): Pick<OpenLog, 'tree' | 'key'> | undefined {
  try {
    const tree = new Frontier(head.size, head.frontier, nativeSha256);
    const key = openSigningKey(vault, head.organisation_id, head.sealed_signing_key);
    return key.checkpointOf(tree) === head.checkpoint ? { tree, key } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Records the key that signs from now on. The old key signs that record, so whoever trusts it can trust the new one.
 */
export async function adoptKey(log: OpenLog, caller: Caller, key: SigningKey): Promise<number> {
  const index = log.tree.size;
  await append(log, [pendingRecord(caller, { type: SIGNING_KEY, fields: { verifier_key: key.verifierKey } })]);
  const handover = index === 0 ? null : log.key.checkpointOf(log.tree);
  const row = { organisation_id: log.organisationId, index, verifier_key: key.verifierKey, handover };
  await log.trx.insertInto('evidence_keys').values(row).execute();
  log.key = key;
  return index;
}

async function open(trx: Db, vault: Vault, organisationId: string): Promise<OpenLog> {
  const head = await trx
    .selectFrom('evidence_logs')
    .selectAll()
    .where('organisation_id', '=', organisationId)
    .forUpdate()
    .executeTakeFirst();
  if (head) {
    // Without this check, someone with the database but not the secret could rewrite the log and have it signed.
    const sound = soundHead(vault, head);
    if (!sound) throw new KeystoneError('evidence.damaged', `Nothing is sealed for organisation ${organisationId}.`);
    return { trx, organisationId, ...sound };
  }
  const key = newSigningKey(vault, organisationId);
  const created = await trx
    .insertInto('evidence_logs')
    .values({ organisation_id: organisationId, sealed_signing_key: key.encrypted })
    .onConflict((conflict) => conflict.doNothing())
    .returning('size')
    .executeTakeFirst();
  if (!created) return open(trx, vault, organisationId);
  const log = { trx, organisationId, tree: new Frontier(), key };
  await adoptKey(log, systemCaller(organisationId), key);
  return log;
}

/**
 * Runs `work` on the locked log, and signs the result, in one transaction. Replicas take turns, and one that dies
 * leaves nothing half done. An organisation that has been deleted gives `undefined`.
 */
export function withLog<Result>(
  { db, vault }: Store,
  organisationId: string,
  work: (log: OpenLog) => Promise<Result>,
): Promise<Result | undefined> {
  return db.transaction().execute(async (trx) => {
    // First, as deleting the organisation does, so that the two cannot deadlock.
    const organisation = trx.selectFrom('organisations').select('id').where('id', '=', organisationId).forKeyShare();
    if (!(await organisation.executeTakeFirst())) return undefined;
    const log = await open(trx, vault, organisationId);
    const result = await work(log);
    const { tree, key } = log;
    const head = { size: tree.size, frontier: Buffer.from(tree.toBytes()), checkpoint: key.checkpointOf(tree) };
    await trx
      .updateTable('evidence_logs')
      .set({ ...head, sealed_signing_key: key.encrypted })
      .where('organisation_id', '=', organisationId)
      .execute();
    return result;
  });
}
