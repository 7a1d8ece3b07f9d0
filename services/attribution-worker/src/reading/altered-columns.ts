import { isDeepStrictEqual } from 'node:util';
import { ownersOfFile, ownersOfText } from '@keystone/evidence/verify';
import type { Call } from '../context.ts';
import { columnsOf, tagsOf } from '../sealing/columns.ts';
import type { Row, StoredRecord } from '../storage/rows.ts';
import { findTerms } from '../storage/terms.ts';
import type { OpenedRecord } from './open-records.ts';

const filesAgree = ({ passages }: OpenedRecord): boolean =>
  passages.every(
    ({ passage, file }) =>
      !file ||
      (file.classification === passage.classification &&
        isDeepStrictEqual(
          ownersOfFile({ ...file, document_id: file.document_id ?? undefined }),
          ownersOfFile(passage),
        )),
  );

/** The records whose leaves disagree with the columns that are used to find, show and erase them. Each row has its record. */
export async function alteredColumns(
  { db, caller }: Call,
  rows: (Row | StoredRecord)[],
  records: OpenedRecord[],
): Promise<Set<OpenedRecord>> {
  const tags = records.map(({ leaf }) => tagsOf(leaf));
  // The terms are looked up as a search looks them up, so that a second number for one cannot hide a record.
  const numbers = await findTerms(db, caller.organisation_id, [...new Set(tags.flat())]);
  const areTerms = (stored: number[], terms: string[]): boolean =>
    new Set(stored).size === terms.length && terms.every((term) => stored.includes(numbers.get(term) ?? 0));

  function agrees(record: OpenedRecord, at: number): boolean {
    const { leaf, texts } = record;
    const row = rows[at];
    if (row && 'tags' in row) {
      const { index, id, type, time, attribution_id } = row;
      if (!isDeepStrictEqual({ index, id, type, time, attribution_id }, columnsOf(leaf))) return false;
      if (!areTerms(row.tags, tags[at] ?? [])) return false;
    }
    const textAgrees = ({ name, time, owners }: OpenedRecord['texts'][number]): boolean =>
      time.getTime() === Date.parse(leaf.time) && areTerms(owners, ownersOfText(leaf, name));
    return texts.every(textAgrees) && filesAgree(record);
  }
  return new Set(records.filter((record, at) => !agrees(record, at)));
}
