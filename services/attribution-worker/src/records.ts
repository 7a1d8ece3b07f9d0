import { type EvidenceRecord, errors, KeystoneError, type Page, recordTypesNamed } from '@keystone/contracts';
import { cursorAt, keysOf, type PageRequest } from '@keystone/http';
import type { Call, Handler } from './context.ts';
import { CSV_HEADER, csvRows } from './reading/csv.ts';
import { notSearched } from './reading/not-searched.ts';
import { presentForAudit } from './reading/present.ts';
import { selectRecords } from './reading/select-records.ts';
import { findRecords } from './storage/find-records.ts';
import type { StoredRecord } from './storage/rows.ts';
import type { Range, Selection } from './storage/selection.ts';
import { catchUp, latestHead, type Worker } from './worker.ts';

const DOWNLOAD_SEARCH = 512;
/** Other people's requests wait while one part of a download is made. */
const DOWNLOAD_PAGE = 64;

type Order = 'oldest' | 'newest';

/** The records that come after `index` in this order. */
const after = (index: number, order: Order): Range => (order === 'newest' ? { to: index } : { from: index + 1 });

function indexIn(cursor: string): number {
  const [key = ''] = keysOf(cursor, 1);
  if (!/^\d{1,15}$/.test(key)) throw new KeystoneError('request.cursor.invalid');
  return Number(key);
}

export async function pageOfRecords(
  call: Call,
  selection: Selection,
  { order, limit, cursor }: PageRequest & { order: Order },
): Promise<Page<EvidenceRecord>> {
  const range = { ...(cursor && after(indexIn(cursor), order)), descending: order === 'newest', limit: limit + 1 };
  const found = await findRecords(call, selection, range);
  const next_cursor = found.length > limit ? cursorAt([`${found[limit - 1]?.index}`]) : null;
  return { items: await presentForAudit(call, found.slice(0, limit)), next_cursor };
}

export const listEvidenceRecords: Handler<'listEvidenceRecords', Worker> = async (call, input) => {
  // Programs rely on this answer being a list, so it warns where a download or a stream can only refuse.
  if (input.type && recordTypesNamed(input.type).length === 0)
    return { items: [], next_cursor: null, warning: errors['evidence.type.unknown'][1] };
  await catchUp(call);
  const page = await pageOfRecords(call, await selectRecords(call, input), input);
  return input.path
    ? { ...page, not_searched: await notSearched(call, input.path, input, page.items.length > 0) }
    : page;
};

export const downloadEvidenceRecords: Handler<'downloadEvidenceRecords', Worker> = async (call, input) => {
  const { order, format } = input;
  const { size } = await latestHead(call);
  const selection = await selectRecords(call, input);
  const search = (range?: Range): Promise<StoredRecord[]> =>
    findRecords(call, selection, { to: size, ...range, descending: order === 'newest', limit: DOWNLOAD_SEARCH });

  // A failure here is the answer's status. A later one breaks the connection, so the part is not taken for the whole.
  let found = await search();
  async function* body(): AsyncGenerator<string> {
    if (format === 'csv') yield CSV_HEADER;
    for (;;) {
      for (let at = 0; at < found.length; at += DOWNLOAD_PAGE) {
        const items = await presentForAudit(call, found.slice(at, at + DOWNLOAD_PAGE));
        yield format === 'csv' ? csvRows(items) : items.map((record) => `${JSON.stringify(record)}\n`).join('');
      }
      const last = found[DOWNLOAD_SEARCH - 1];
      if (!last) return;
      found = await search(after(last.index, order));
    }
  }
  return {
    contentType: format === 'csv' ? 'text/csv; charset=utf-8' : 'application/jsonl; charset=utf-8',
    headers: { 'content-disposition': `attachment; filename="keystone-records.${format}"` },
    body: body(),
  };
};
