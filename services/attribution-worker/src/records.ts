import { type EvidenceRecord, errors, type Input, type Page, recordTypesNamed } from '@keystone/contracts';
import { type PageRequest, pageOfRows } from '@keystone/http';
import type { Call, Handler } from './context.ts';
import { CSV_HEADER, csvRows } from './reading/csv.ts';
import { notSearched } from './reading/not-searched.ts';
import { presentForAudit } from './reading/present.ts';
import { type RecordQuery, selectRecords } from './reading/select-records.ts';
import { catchUp, latestHead, type Worker } from './worker.ts';

const DOWNLOAD_PAGE = 500;

export async function pageOfRecords(
  call: Call,
  query: RecordQuery,
  { order, ...paging }: PageRequest & { order: 'oldest' | 'newest' },
): Promise<Page<EvidenceRecord>> {
  const page = await pageOfRows(query, paging, { by: ['index'], descending: order === 'newest' }, (row) => row);
  return { ...page, items: await presentForAudit(call, page.items) };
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

async function* download(
  call: Call,
  query: RecordQuery,
  { order, format }: Input<'downloadEvidenceRecords'>,
): AsyncGenerator<string> {
  if (format === 'csv') yield CSV_HEADER;
  let cursor: string | undefined;
  do {
    const { items, next_cursor } = await pageOfRecords(call, query, { order, cursor, limit: DOWNLOAD_PAGE });
    yield format === 'csv' ? csvRows(items) : items.map((record) => `${JSON.stringify(record)}\n`).join('');
    cursor = next_cursor ?? undefined;
  } while (cursor);
}

export const downloadEvidenceRecords: Handler<'downloadEvidenceRecords', Worker> = async (call, input) => {
  const { size } = await latestHead(call);
  const query = (await selectRecords(call, input)).where('index', '<', size);
  return {
    contentType: input.format === 'csv' ? 'text/csv; charset=utf-8' : 'application/jsonl; charset=utf-8',
    headers: { 'content-disposition': `attachment; filename="keystone-records.${input.format}"` },
    body: download(call, query, input),
  };
};
