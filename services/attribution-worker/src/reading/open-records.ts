import type { EvidenceTextsTable } from '@keystone/db';
import type { Leaf, LeafPassage } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call } from '../context.ts';
import { logOf } from '../storage/terms.ts';
import { type ReleasedFile, selectFiles } from './files.ts';
import { type SubjectNow, Viewer } from './viewer.ts';

type Text = Pick<EvidenceTextsTable, 'name' | 'time' | 'owners'> & { value: unknown; salt: string };

/** A record with its erasable text, and whether the caller may read each piece. */
export interface OpenedRecord {
  leaf: Leaf;
  texts: (Text & { readable: boolean })[];
  passages: { passage: LeafPassage; file?: ReleasedFile; readable: boolean }[];
}

async function subjectsNow({ db }: Call, leaves: Leaf[]): Promise<Map<unknown, SubjectNow>> {
  const ids = leaves.flatMap(({ space_id, subject_id }) => (space_id && subject_id) || []);
  if (ids.length === 0) return new Map();
  const { rows } = await sql<SubjectNow & { id: string }>`
    select id, classification, reader_list_id, case when key is not null then title end as keyed_title
    from documents where id = any(${ids}) and source_id in (select id from sources)
    union all select id, classification, null, null from sources where id = any(${ids})`.execute(db);
  return new Map(rows.map((row) => [row.id, row]));
}

/** The sources with reader lists, among those that released a folder's name or a document that is deleted by now. */
async function withUnknownReaders(
  { db }: Call,
  passages: LeafPassage[],
  files: Map<string, unknown>,
): Promise<Set<string>> {
  const ids = passages.flatMap(({ source_id, file_id, commit }) =>
    commit || files.has(file_id ?? '') ? [] : source_id,
  );
  if (ids.length === 0) return new Set();
  const { rows } = await sql<{ id: string }>`
    select id from sources where id = any(${[...new Set(ids)]}) and lists_version > 0`.execute(db);
  return new Set(rows.map(({ id }) => id));
}

export async function openRecords(call: Call, rows: { leaf: string }[]): Promise<OpenedRecord[]> {
  if (rows.length === 0) return [];
  const { db, caller } = call;
  const leaves = rows.map(({ leaf }) => JSON.parse(leaf) as Leaf);
  const passages = leaves.flatMap((leaf) => leaf.passages ?? []);
  const fileIds = [...new Set(passages.flatMap(({ file_id }) => file_id ?? []))];
  const [now, fileRows, textRows] = await Promise.all([
    subjectsNow(call, leaves),
    selectFiles(db, caller.organisation_id).where(sql<boolean>`id = any(${fileIds})`).execute(),
    db
      .selectFrom('evidence_texts')
      .select(['index', 'name', 'time', 'value', sql<string>`encode(salt, 'hex')`.as('salt'), 'owners'])
      .where('log', '=', logOf(caller.organisation_id))
      .where(sql<boolean>`index = any(${leaves.map(({ index }) => index)})`)
      .execute(),
  ]);
  const viewer = await Viewer.of(call, [...leaves, ...passages, ...fileRows, ...now.values()]);

  const files = new Map(fileRows.map((file) => [file.id, file]));
  const doubtful = await withUnknownReaders(call, passages, files);
  const texts = new Map<number, Text[]>();
  for (const { index, ...text } of textRows) texts.set(index, [...(texts.get(index) ?? []), text]);
  return leaves.map((leaf) => {
    const released = (leaf.passages ?? []).map((passage) => {
      const file = files.get(passage.file_id ?? '');
      return { passage, file, readable: viewer.readsFile(passage, file) };
    });
    const readsAll = released.every(
      ({ passage, file, readable }) => readable && (file || !doubtful.has(passage.source_id)),
    );
    const reads = (text: Text): boolean =>
      text.name === 'query' || (text.name === 'ref' && leaf.passages)
        ? viewer.readsQuery(leaf, readsAll)
        : viewer.readsText(leaf, text, now.get(leaf.subject_id));
    const own = (texts.get(leaf.index) ?? []).map((text) => ({ ...text, readable: reads(text) }));
    return { leaf, texts: own, passages: released };
  });
}
