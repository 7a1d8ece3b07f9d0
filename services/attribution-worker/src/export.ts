import { isDeepStrictEqual } from 'node:util';
import { hasCode, type KeystoneError } from '@keystone/contracts';
import type { EvidenceRecordsTable } from '@keystone/db';
import { ERASURE, type ExportLine, HASH_BYTES, hashLeaf, type Leaf } from '@keystone/evidence/verify';
import { inBatches } from '@keystone/runtime';
import { sql } from 'kysely';
import { type ArchivedRecord, BUNDLE_COLUMNS, BUNDLE_SIZE, readBundle } from './archive/bundle.ts';
import { type Summary, summaryOf } from './archive/summary.ts';
import type { Call, Handler } from './context.ts';
import { alteredColumns } from './reading/altered-columns.ts';
import { openRecords } from './reading/open-records.ts';
import { openingsOf } from './reading/present.ts';
import { soundHead } from './sealing/with-log.ts';
import { nativeSha256 } from './storage/leaf-text.ts';
import { BULK_TYPES } from './storage/packing.ts';
import { heldBetween, type Row, withLeaves } from './storage/rows.ts';
import { type Head, headOf, latestHead, type Worker } from './worker.ts';

/** Other people's requests wait while one part of the answer is made. Its weight is the bytes of its leaves. */
const PAGE = { items: 32, weight: 64_000 };
/** About how many bytes of a leaf come from one packed byte. */
const PACKING = 6;

type Stored = EvidenceRecordsTable | ArchivedRecord;
type Exported = Row | ArchivedRecord;

const isHeld = (row: Stored): row is EvidenceRecordsTable => 'packed' in row;
const inOrder = (a: Stored, b: Stored): number => a.index - b.index;
const leafBytes = (row: Stored): number =>
  isHeld(row) && row.packed ? row.packed.length * PACKING : (row.leaf?.length ?? 0);

const text = (...lines: ExportLine[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

async function linesOf(call: Call, rows: Exported[], givenFiles: Set<string>): Promise<ExportLine[]> {
  // An altered leaf may not even parse. It is exported as it is, for the verifier to refuse.
  const intact = rows.filter(({ leaf, hashes }) => hashes.subarray(0, HASH_BYTES).equals(hashLeaf(leaf, nativeSha256)));
  const records = await openRecords(call, intact);
  const keys = await call.db
    .selectFrom('evidence_keys')
    .select(['index', 'verifier_key', 'handover'])
    .where('organisation_id', '=', call.caller.organisation_id)
    .where(sql<boolean>`index = any(${rows.map(({ index }) => index)})`)
    .execute();
  const altered = await alteredColumns(call, intact, records);
  const opened = new Map(records.map((record, at) => [intact[at], record]));
  return rows.flatMap((row): ExportLine[] => {
    const record = opened.get(row);
    const key = keys.find(({ index }) => index === row.index);
    const openings = record ? openingsOf(record, givenFiles) : { texts: {}, files: {} };
    const line = {
      leaf: row.leaf,
      hashes: row.hashes.toString('base64'),
      ...openings,
      handover: key?.handover ?? undefined,
    };
    const agrees = !record || (!altered.has(record) && (!key || key.verifier_key === record.leaf.verifier_key));
    return agrees ? [line] : [line, { fault: `The columns stored beside record ${row.index} have been altered.` }];
  });
}

/** The records of the bundle at `first` that have left Postgres, and what is wrong with the bundle, if anything. */
async function archivedFrom(call: Call, first: number): Promise<{ records: ArchivedRecord[]; fault?: string }> {
  const { db, caller } = call;
  const bundle = await db
    .selectFrom('evidence_bundles')
    .select([...BUNDLE_COLUMNS, 'earliest', 'latest', 'types', 'tags', sql<string[]>`keys::text[]`.as('keys')])
    .where((where) => where.and({ organisation_id: caller.organisation_id, first }))
    .executeTakeFirst();
  if (!bundle) return { records: [] };
  const all = await readBundle(call, bundle);
  const leaves = all.map(({ leaf }) => JSON.parse(leaf) as Leaf);
  const records = all.filter((_, at) => BULK_TYPES.includes(`${leaves[at]?.type}`));
  const { earliest, latest, types, tags, keys } = bundle;
  const stored: Summary = { earliest, latest, types, tags, keys };
  return isDeepStrictEqual(stored, await summaryOf(db, caller.organisation_id, leaves))
    ? { records }
    : { records, fault: `The columns stored beside the archived records from ${first} on have been altered.` };
}

/** The records from `from` up to `to`, which lie within one bundle. */
async function* stretchOf(call: Call, from: number, to: number, givenFiles: Set<string>): AsyncGenerator<string> {
  const held = await heldBetween(call.db, call.caller.organisation_id, from, to);
  const { records, fault } =
    held.length === to - from
      ? { records: [], fault: undefined }
      : await archivedFrom(call, from - (from % BUNDLE_SIZE)).catch((error: unknown) => {
          // The rest of a damaged log is still exported, to investigate it.
          if (!hasCode(error, 'evidence.archive.damaged')) throw error;
          return { records: [], fault: faultOf(error as KeystoneError) };
        });
  if (fault) yield text({ fault });
  const moved = records.filter(({ index }) => index >= from && index < to);
  const byIndex = new Map([...moved, ...held].map((row): [number, Stored] => [row.index, row]));
  for (const page of inBatches([...byIndex.values()].sort(inOrder), PAGE, leafBytes)) {
    const unpacked = await withLeaves(call.db, call.caller.organisation_id, page.filter(isHeld));
    const rows = [...unpacked, ...page.filter((row): row is ArchivedRecord => !isHeld(row))].sort(inOrder);
    yield text(...(await linesOf(call, rows, givenFiles)));
  }
}

const faultOf = ({ code, message }: KeystoneError): string => `${code}: ${message}`;

async function beyond({ db }: Call, { organisation_id, size }: Head): Promise<{ erased: boolean; stray: boolean }> {
  const { rows } = await sql<{ erased: boolean; stray: boolean }>`
    select
      exists (select from evidence_records where log = l.number
        and type = ${ERASURE} and index >= ${size} and index < l.size) as erased,
      exists (select from evidence_records where log = l.number and index >= l.size)
        or exists (select from evidence_records where log = l.number and index < 0) as stray
    from evidence_logs l where organisation_id = ${organisation_id}`.execute(db);
  return rows[0] ?? { erased: false, stray: false };
}

async function* partsFrom(call: Call, first: Head): AsyncGenerator<string> {
  const givenFiles = new Set<string>();
  for (let head = first, next = 0; ; head = await headOf(call, head.organisation_id)) {
    while (next < head.size) {
      const end = Math.min(next - (next % BUNDLE_SIZE) + BUNDLE_SIZE, head.size);
      let found = false;
      for await (const part of stretchOf(call, next, end, givenFiles)) {
        found = true;
        yield part;
      }
      next = found ? end : head.size;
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

export const exportEvidence: Handler<'exportEvidence', Worker> = async (call) => {
  const parts = partsFrom(call, await latestHead(call));
  // The archive holds the first records, so if it cannot be reached, that is the answer's status.
  const opening = await parts.next();
  async function* body(): AsyncGenerator<string> {
    yield text({ format: 'keystone-evidence/1' }) + opening.value;
    try {
      yield* parts;
    } catch (error) {
      if (hasCode(error, 'evidence.archive.unavailable')) yield text({ fault: faultOf(error as KeystoneError) });
      throw error;
    }
  }
  return {
    contentType: 'application/jsonl; charset=utf-8',
    headers: { 'content-disposition': 'attachment; filename="keystone-evidence.jsonl"' },
    body: body(),
  };
};
