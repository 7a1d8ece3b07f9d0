import { KeystoneError, type RecordFilters, recordTypesNamed } from '@keystone/contracts';
import type { Call } from '../context.ts';
import { tag } from '../sealing/columns.ts';
import type { Selection } from '../storage/selection.ts';
import { selectFiles } from './files.ts';
import { matchesPath } from './path-match.ts';
import { Viewer } from './viewer.ts';

/** Only files that the caller may read are searched, since a match would confirm that a path exists. */
export async function fileIdsAt(call: Call, typed: string, { space_id, source_id }: RecordFilters): Promise<string[]> {
  const all = await selectFiles(call.db, call.caller.organisation_id)
    .where(matchesPath(typed))
    .where((where) => where.and({ space_id, source_id }))
    .execute();
  const viewer = await Viewer.of(call, all);
  return all.filter((file) => viewer.readsFile(file, file)).map(({ id }) => id);
}

export const withFiles = (selection: Selection, fileIds: string[]): Selection => ({
  ...selection,
  files: fileIds.map((id) => tag('file', id)),
});

/** Selects the records that pass every filter. */
export async function selectRecords(call: Call, filters: RecordFilters): Promise<Selection> {
  const { type, attribution_id, user_id, space_id, source_id, client, path, since, until } = filters;
  const types = type ? recordTypesNamed(type) : undefined;
  // An empty list would read as "that never happened".
  if (types?.length === 0) throw new KeystoneError('evidence.type.unknown');
  const wanted = { user: user_id, space: space_id, source: source_id, client };
  const selection = {
    types,
    attributionIds: attribution_id ? [attribution_id] : undefined,
    tags: Object.entries(wanted).flatMap(([kind, id]) => (id ? tag(kind, id) : [])),
    since: since ? new Date(since) : undefined,
    until: until ? new Date(until) : undefined,
  };
  return path ? withFiles(selection, await fileIdsAt(call, path, filters)) : selection;
}
