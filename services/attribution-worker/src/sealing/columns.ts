import type { EvidenceRecordsTable } from '@keystone/db';
import { type Facts, type Leaf, ownersOfText, peopleOf, RETRIEVAL } from '@keystone/evidence/verify';

/** An entry of a GIN index must fit in a third of a page. */
const TAG_LENGTH = 500;

export const tag = (kind: string, id: string): string => `${kind}:${id}`.slice(0, TAG_LENGTH).toWellFormed();

/** `claude-code` for `claude-code/2.1.0`. */
const clientName = (client: string): string => client.split('/')[0] as string;

/** The name that the client gave itself, or else its OAuth id. */
export const clientOf = ({ client, client_id }: Facts): string | null =>
  client ? clientName(client) : typeof client_id === 'string' ? client_id : null;

function tagsOf(leaf: Leaf): string[] {
  const tags = new Set(peopleOf(leaf));
  const add = (kind: string, id: unknown): unknown => typeof id === 'string' && tags.add(tag(kind, id));
  for (const place of [leaf, ...(leaf.passages ?? [])]) {
    add('space', place.space_id);
    add('source', place.source_id);
    add('file', place.file_id);
  }
  for (const client of [leaf.client, leaf.client && clientName(leaf.client), leaf.client_id]) add('client', client);
  // Erasure finds a text through the tags of its record.
  for (const name of Object.keys(leaf.commitments ?? {})) for (const owner of ownersOfText(leaf, name)) tags.add(owner);
  return [...tags];
}

export type Columns = Omit<EvidenceRecordsTable, 'hashes' | 'leaf'>;

/** The columns that are stored beside a leaf for searching. An export derives them again, which reveals any edit. */
export function columnsOf(leaf: Leaf): Columns {
  const figure = (name: string): number | null =>
    leaf.type === RETRIEVAL && typeof leaf[name] === 'number' ? leaf[name] : null;
  return {
    organisation_id: leaf.organisation_id,
    index: leaf.index,
    id: leaf.id,
    type: leaf.type,
    time: new Date(leaf.time),
    attribution_id: leaf.attribution_id ?? null,
    client: clientOf(leaf),
    latency_ms: figure('latency_ms'),
    tokens_used: figure('tokens_used'),
    redactions: figure('redactions'),
    tags: tagsOf(leaf),
  };
}
