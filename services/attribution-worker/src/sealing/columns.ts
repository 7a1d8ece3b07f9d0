import type { EvidenceRecordsTable } from '@keystone/db';
import { type Facts, type Leaf, LINK, ownersOfText, peopleOf } from '@keystone/evidence/verify';

/** A client names itself, at any length. */
const TAG_LENGTH = 500;

export const tag = (kind: string, id: string): string => `${kind}:${id}`.slice(0, TAG_LENGTH).toWellFormed();

/** `claude-code` for `claude-code/2.1.0`. */
const clientName = (client: string): string => client.split('/')[0] as string;

/** The name that the client gave itself, or else its OAuth id. */
export const clientOf = ({ client, client_id }: Facts): string | null =>
  client ? clientName(client) : typeof client_id === 'string' ? client_id : null;

export function tagsOf(leaf: Leaf): string[] {
  const tags = new Set(peopleOf(leaf));
  const add = (kind: string, id: unknown): unknown => typeof id === 'string' && tags.add(tag(kind, id));
  const passages = leaf.passages ?? [];
  for (const id of new Set([leaf, ...passages].map(({ space_id }) => space_id))) add('space', id);
  for (const id of new Set([leaf, ...passages].map(({ source_id }) => source_id))) add('source', id);
  for (const { file_id } of [leaf, ...passages]) add('file', file_id);
  for (const client of [leaf.client, leaf.client && clientName(leaf.client), leaf.client_id]) add('client', client);
  for (const name of Object.keys(leaf.commitments ?? {})) for (const owner of ownersOfText(leaf, name)) tags.add(owner);
  return [...tags];
}

type Columns = Pick<EvidenceRecordsTable, 'index' | 'id' | 'type' | 'time' | 'attribution_id'>;

/** The columns that are stored beside a leaf for searching. An export derives them again, which reveals any edit. */
export function columnsOf({ index, id, type, time, attribution_id }: Leaf): Columns {
  return { index, id, type, time: new Date(time), attribution_id: (type === LINK && attribution_id) || null };
}
