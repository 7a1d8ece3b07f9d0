import { isDeepStrictEqual } from 'node:util';
import type { EvidenceRecordsTable } from '@keystone/db';
import { ERASURE, type ExportLine, hashLeaf, ownersOfFile, ownersOfText } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { type OpenedRecord, openRecords } from './reading/open-records.ts';
import { openingsOf } from './reading/present.ts';
import { columnsOf } from './sealing/columns.ts';
import { soundHead } from './sealing/with-log.ts';
import { type Head, headOf, latestHead, type Worker } from './worker.ts';

const PAGE = 500;

type Row = EvidenceRecordsTable & { verifier_key: string | null; handover: string | null };

/** Whether the columns that are used to find, show and erase the record still agree with its leaf. */
function agrees(row: Row, { leaf, texts, passages }: OpenedRecord): boolean {
  const { hashes: _, leaf: __, handover: ___, verifier_key, ...columns } = row;
  return (
    isDeepStrictEqual(columns, columnsOf(leaf)) &&
    (verifier_key === null || verifier_key === leaf.verifier_key) &&
    texts.every(({ name, owners }) => isDeepStrictEqual(owners, ownersOfText(leaf, name))) &&
    passages.every(
      ({ passage, file }) =>
        !file ||
        (file.classification === passage.classification &&
          isDeepStrictEqual(
            ownersOfFile({ ...file, document_id: file.document_id ?? undefined }),
            ownersOfFile(passage),
          )),
    )
  );
}

async function linesOf(call: Call, rows: Row[], givenFiles: Set<string>): Promise<ExportLine[]> {
  // An altered leaf may not even parse. It is exported as it is, for the verifier to refuse.
  const intact = rows.filter(({ leaf, hashes }) => hashes.subarray(0, 32).equals(hashLeaf(leaf)));
  const opened = new Map((await openRecords(call, intact)).map((record, at) => [intact[at], record]));
  return rows.flatMap((row): ExportLine[] => {
    const record = opened.get(row);
    const openings = record ? openingsOf(record, givenFiles) : { texts: {}, files: {} };
    const line = {
      leaf: row.leaf,
      hashes: row.hashes.toString('base64'),
      ...openings,
      handover: row.handover ?? undefined,
    };
    const fault = `The columns stored beside record ${row.index} have been altered.`;
    return record && !agrees(row, record) ? [line, { fault }] : [line];
  });
}

function pageFrom({ db, caller }: Call, from: number, to: number): Promise<Row[]> {
  return db
    .selectFrom('evidence_records as r')
    .leftJoin('evidence_keys as k', (on) =>
      on.onRef('k.organisation_id', '=', 'r.organisation_id').onRef('k.index', '=', 'r.index'),
    )
    .selectAll('r')
    .select(['k.verifier_key', 'k.handover'])
    .where('r.organisation_id', '=', caller.organisation_id)
    .where('r.index', '>=', from)
    .where('r.index', '<', to)
    .orderBy('r.index')
    .execute();
}

async function beyond({ db }: Call, { organisation_id, size }: Head): Promise<{ erased: boolean; stray: boolean }> {
  const { rows } = await sql<{ erased: boolean; stray: boolean }>`
    select
      exists (select from evidence_records r where r.organisation_id = l.organisation_id
        and type = ${ERASURE} and index >= ${size} and index < l.size) as erased,
      exists (select from evidence_records r where r.organisation_id = l.organisation_id and index >= l.size)
        or exists (select from evidence_records r where r.organisation_id = l.organisation_id and index < 0) as stray
    from evidence_logs l where organisation_id = ${organisation_id}`.execute(db);
  return rows[0] ?? { erased: false, stray: false };
}

async function* exportFrom(call: Call, first: Head): AsyncGenerator<string> {
  const text = (...lines: ExportLine[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  const givenFiles = new Set<string>();
  yield text({ format: 'keystone-evidence/1' });
  for (let head = first, next = 0; ; head = await headOf(call, head.organisation_id)) {
    while (next < head.size) {
      const rows = await pageFrom(call, next, Math.min(next + PAGE, head.size));
      yield text(...(await linesOf(call, rows, givenFiles)));
      next = rows.length === 0 ? head.size : Math.min(next + PAGE, head.size);
    }
    // Text that was erased during the export is accounted for only by a later record, so the export continues to that
    // record.
    const { erased, stray } = await beyond(call, head);
    if (erased) continue;
    if (stray) yield text({ fault: 'The database holds records that the checkpoint does not cover.' });
    if (!soundHead(call.vault, head)) yield text({ fault: 'The stored head of the log has been altered.' });
    yield text({ checkpoint: head.checkpoint });
    return;
  }
}

export const exportEvidence: Handler<'exportEvidence', Worker> = async (call) => ({
  contentType: 'application/jsonl; charset=utf-8',
  headers: { 'content-disposition': 'attachment; filename="keystone-evidence.jsonl"' },
  body: exportFrom(call, await latestHead(call)),
});
