import type { PendingRecord } from '@keystone/evidence';
import type { Leaf } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { leafText, nativeCommitTo } from '../storage/leaf-text.ts';
import { BULK_TYPES, packParts, partsOf, termsOf } from '../storage/packing.ts';
import { addTerms, logOf } from '../storage/terms.ts';
import { columnsOf, tagsOf } from './columns.ts';
import { commitFiles } from './files.ts';
import type { OpenLog } from './open-log.ts';
import { textsToKeep } from './texts.ts';

/** Appends records to the tree, and stores their leaves with the erasable text beside them. */
export async function append(log: OpenLog, records: PendingRecord[]): Promise<void> {
  const { trx, tree, organisationId } = log;
  const textsOf = await textsToKeep(log, records);
  const released = records.flatMap(({ passages }) => passages ?? []);
  const sealPassage = await commitFiles(log, released);

  const terms = new Set<string>();
  const sealed = records.map(({ facts, passages }, at) => {
    const leaf: Leaf = Object.assign({}, facts, { index: tree.size, passages: passages?.map(sealPassage) });
    const texts = textsOf[at] ?? [];
    for (const { name, salt, value } of texts)
      leaf.commitments = { ...leaf.commitments, [name]: nativeCommitTo(salt, name, value) };
    const text = leafText(leaf);
    const parts = BULK_TYPES.includes(leaf.type) ? partsOf(leaf) : undefined;
    // The owners of a record's texts are among its tags.
    const tags = tagsOf(leaf);
    for (const term of parts ? tags.concat(termsOf(parts)) : tags) terms.add(term);
    return { leaf, text, texts, parts, tags, hashes: Buffer.from(tree.append(text)) };
  });

  const numbers = await addTerms(trx, organisationId, [...terms]);
  const arrayOf = (some: string[]): string => `{${some.map((term) => numbers.get(term))}}`;
  const rows = sealed.map(({ leaf, text, parts, tags, hashes }) =>
    Object.assign(columnsOf(leaf), {
      tags: arrayOf(tags),
      hashes: `\\x${hashes.toString('hex')}`,
      packed: parts && `\\x${packParts(parts, numbers).toString('hex')}`,
      leaf: parts ? undefined : text,
    }),
  );
  await sql`
    insert into evidence_records (log, index, time, id, type, attribution_id, tags, hashes, packed, leaf)
    select ${logOf(organisationId)}, index, time, id, type, attribution_id, tags, hashes, packed, leaf
    from json_populate_recordset(null::evidence_records, ${JSON.stringify(rows)})`.execute(trx);

  const textRows = sealed.flatMap(({ leaf: { index, time }, texts }) =>
    texts.map(({ name, value, salt, owners }) => ({
      index,
      time,
      name,
      value,
      salt: `\\x${salt}`,
      owners: arrayOf(owners),
    })),
  );
  if (textRows.length === 0) return;
  await sql`
    insert into evidence_texts (log, index, time, name, value, salt, owners)
    select ${logOf(organisationId)}, index, time, name, value, salt, owners
    from json_populate_recordset(null::evidence_texts, ${JSON.stringify(textRows)})`.execute(trx);
}
