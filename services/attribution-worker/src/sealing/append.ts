import type { PendingRecord } from '@keystone/evidence';
import { canonicalJson, commitTo, type Leaf } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { columnsOf } from './columns.ts';
import { commitFiles } from './files.ts';
import type { OpenLog } from './open-log.ts';
import { textsToKeep } from './texts.ts';

/** Appends records to the tree, and stores their leaves with the erasable text beside them. */
export async function append(log: OpenLog, records: PendingRecord[]): Promise<void> {
  const { trx, tree, organisationId } = log;
  const textsOf = await textsToKeep(log, records);
  const released = records.flatMap(({ passages }) => passages ?? []);
  const sealPassage = await commitFiles(log, released);

  const leaves: string[] = [];
  const rows: object[] = [];
  const textRows: object[] = [];
  for (const [at, { facts, passages }] of records.entries()) {
    const index = tree.size;
    const leaf: Leaf = { ...facts, index, passages: passages?.map(sealPassage) };
    for (const text of textsOf[at] ?? []) {
      leaf.commitments = { ...leaf.commitments, [text.name]: commitTo(text.salt, text.name, text.value) };
      textRows.push({ ...text, index, organisation_id: organisationId });
    }
    const canonical = canonicalJson(leaf);
    leaves.push(canonical);
    rows.push({ ...columnsOf(leaf), hashes: `\\x${Buffer.from(tree.append(canonical)).toString('hex')}` });
  }

  // Canonical JSON holds no line break, so the leaves are sent as the lines of one string, with no escaping or parsing.
  await sql`
    insert into evidence_records
      (organisation_id, index, id, type, time, attribution_id, client, latency_ms, tokens_used, redactions, tags, hashes, leaf)
    select * from rows from (
      json_to_recordset(${JSON.stringify(rows)}) as (
        organisation_id text, index bigint, id text, type text, time timestamptz, attribution_id text, client text,
        latency_ms float8, tokens_used float8, redactions float8, tags text[], hashes bytea),
      string_to_table(${leaves.join('\n')}, chr(10)))`.execute(trx);
  if (textRows.length === 0) return;
  await sql`insert into evidence_texts
    select * from json_populate_recordset(null::evidence_texts, ${JSON.stringify(textRows)})`.execute(trx);
}
