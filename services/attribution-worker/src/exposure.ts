import type { Handler } from './context.ts';
import { documentsWithReaders } from './reading/document-readers.ts';
import { linksOf } from './reading/links.ts';
import { notSearched } from './reading/not-searched.ts';
import { fileIdsAt, selectRecords, withFiles } from './reading/select-records.ts';
import { pageOfRecords } from './records.ts';
import { catchUp, type Worker } from './worker.ts';

export const listExposure: Handler<'listExposure', Worker> = async (call, { path, since, until, ...rest }) => {
  await catchUp(call);
  const fileIds = await fileIdsAt(call, path, rest);
  const selection = withFiles(await selectRecords(call, { since, until }), fileIds);
  const page = await pageOfRecords(call, selection, { ...rest, order: 'newest' });

  const wanted = new Set<unknown>(fileIds);
  const ids = page.items.map(({ id }) => id);
  const links = await linksOf(call, ids);
  const items = page.items.map(({ id, index, time, actor_id, actor_email, actor_name, client, passages = [] }) => ({
    attribution_id: id,
    index,
    time,
    actor_id,
    actor_email,
    actor_name,
    client,
    passages: passages.filter(({ file_id }) => wanted.has(file_id)),
    links: links.get(id) ?? [],
  }));
  const not_searched = await notSearched(call, path, { ...rest, since }, fileIds.length > 0);
  return { ...page, items, not_searched, documents: await documentsWithReaders(call, path, rest) };
};
