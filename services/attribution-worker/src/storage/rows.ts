import { KeystoneError } from '@keystone/contracts';
import type { EvidenceRecordsTable } from '@keystone/db';
import type { Db } from '../context.ts';
import { leafText } from './leaf-text.ts';
import { readPacked, termsOf, unpackLeaf } from './packing.ts';
import { logOf, readTerms } from './terms.ts';

/** A sealed record, wherever it is kept. `leaf` is the text that the tree covers. */
export interface StoredRecord {
  index: number;
  leaf: string;
}

export const LEAF_COLUMNS = ['index', 'id', 'time', 'packed', 'leaf'] as const;
type LeafColumns = Pick<EvidenceRecordsTable, (typeof LEAF_COLUMNS)[number]>;

export type Row = EvidenceRecordsTable & StoredRecord;

function unlessAltered<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Gives each row its leaf, which is empty where the row has been altered beyond reading. */
export async function withLeaves<One extends LeafColumns>(
  db: Db,
  organisationId: string,
  rows: One[],
): Promise<(One & StoredRecord)[]> {
  const packed = rows.map(({ packed }) => packed && unlessAltered(() => readPacked(packed)));
  const numbers = packed.flatMap((parts) => (parts && unlessAltered(() => termsOf(parts))) ?? []);
  const terms = await readTerms(db, organisationId, numbers.filter(Number.isSafeInteger));
  return rows.map((row, at) => {
    const parts = packed[at];
    return { ...row, leaf: row.leaf ?? (parts && unlessAltered(() => leafText(unpackLeaf(parts, row, terms)))) ?? '' };
  });
}

export function requireReadable(records: StoredRecord[]): void {
  const altered = records.find(({ leaf }) => leaf === '');
  if (altered) throw new KeystoneError('evidence.damaged', `Record ${altered.index} has been altered.`);
}

/** Those of the records from `from` up to `to` that Postgres holds, still packed. */
export function heldBetween(db: Db, organisationId: string, from: number, to: number): Promise<EvidenceRecordsTable[]> {
  return db
    .selectFrom('evidence_records')
    .selectAll()
    .where('log', '=', logOf(organisationId))
    .where('index', '>=', from)
    .where('index', '<', to)
    .orderBy('index')
    .execute();
}
