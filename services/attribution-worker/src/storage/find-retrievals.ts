import { type PendingRecord, readOutboxRow } from '@keystone/evidence';
import { type Leaf, RETRIEVAL } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call } from '../context.ts';
import { findRecords } from './find-records.ts';

/** It looks in the order in which records move, so it finds one even while that is being sealed or archived. */
export async function findRetrievals(call: Call, ids: string[]): Promise<{ pending: PendingRecord[]; sealed: Leaf[] }> {
  const rows = await call.db
    .selectFrom('evidence_outbox')
    .select(['body', 'document_ids'])
    .where(sql<boolean>`id = any(${ids})`)
    .execute();
  const pending = rows
    .map(readOutboxRow)
    .filter(({ facts }) => facts.type === RETRIEVAL && facts.organisation_id === call.caller.organisation_id);
  const attributionIds = ids.filter((id) => !pending.some(({ facts }) => facts.id === id));
  const sealed = attributionIds.length > 0 ? await findRecords(call, { types: [RETRIEVAL], attributionIds }) : [];
  return { pending, sealed: sealed.map(({ leaf }) => JSON.parse(leaf) as Leaf) };
}
