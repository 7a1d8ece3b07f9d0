import { randomBytes } from 'node:crypto';
import type { PendingRecord } from '@keystone/evidence';
import { ownersOfText } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { OpenLog } from './open-log.ts';

const SALT_BYTES = 16;
let random = Buffer.alloc(0);

/** Random bytes are drawn for many salts at once, since the call costs more than the bytes. */
export function newSalt(): string {
  if (random.length === 0) random = randomBytes(SALT_BYTES * 256);
  const salt = random.toString('hex', 0, SALT_BYTES);
  random = random.subarray(SALT_BYTES);
  return salt;
}

export interface Text {
  name: string;
  value: unknown;
  salt: string;
  owners: string[];
}

/** Salts the erasable text of each record, and leaves out text that would have to be erased at once. */
export async function textsToKeep({ trx, organisationId }: OpenLog, records: PendingRecord[]): Promise<Text[][]> {
  const all = records.map(({ facts, erasable = {} }) =>
    Object.entries(erasable)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([name, value]) => ({ name, value, salt: newSalt(), owners: ownersOfText(facts, name) })),
  );
  const owners = [...new Set(all.flat().flatMap((text) => text.owners))];
  if (all.every((texts) => texts.length === 0)) return all;

  const { rows } = await sql<{ deleted: string[]; days: number | null }>`
    select
      array(select owner from evidence_deleted_owners
        where organisation_id = ${organisationId} and owner = any(${owners})) as deleted,
      (select query_retention_days from evidence_settings where organisation_id = ${organisationId}) as days
  `.execute(trx);
  const deleted = new Set(rows[0]?.deleted);
  const kept = ({ name, owners }: Text): boolean =>
    !(name === 'query' && rows[0]?.days === 0) && !owners.some((owner) => deleted.has(owner));
  return all.map((texts) => texts.filter(kept));
}
