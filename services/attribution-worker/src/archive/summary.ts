import { hash } from 'node:crypto';
import type { EvidenceBundlesTable } from '@keystone/db';
import { type Leaf, LINK } from '@keystone/evidence/verify';
import type { Db } from '../context.ts';
import { tagsOf } from '../sealing/columns.ts';
import { BULK_TYPES } from '../storage/packing.ts';
import { findTerms } from '../storage/terms.ts';

const keyOf = (text: string): string => hash('sha256', text, 'buffer').readBigInt64BE().toString();

/** Finds the bundle that holds a record. */
export const recordKey = (id: string): string => keyOf(`record ${id}`);
/** Finds the bundles that hold a retrieval's links. */
export const linksKey = (attributionId: string): string => keyOf(`links ${attributionId}`);

export type Summary = Pick<EvidenceBundlesTable, 'earliest' | 'latest' | 'types' | 'tags' | 'keys'>;

/** What Postgres keeps of a bundle, so that a search reads only the files that may hold a match. */
export async function summaryOf(db: Db, organisationId: string, leaves: Leaf[]): Promise<Summary> {
  const moving = leaves.filter(({ type }) => BULK_TYPES.includes(type));
  const times = moving.map(({ time }) => new Date(time)).sort((a, b) => a.getTime() - b.getTime());
  const tags = [...new Set(moving.flatMap(tagsOf))];
  const numbers = await findTerms(db, organisationId, tags);
  const links = moving.filter(({ type }) => type === LINK);
  return {
    earliest: times[0] ?? null,
    latest: times.at(-1) ?? null,
    types: [...new Set(moving.map(({ type }) => type))],
    // No term has the number 0, so a tag that has gone from the table shows when the summary is checked.
    tags: tags.map((tag) => numbers.get(tag) ?? 0).sort((a, b) => a - b),
    keys: [...moving.map(({ id }) => recordKey(id)), ...links.map((link) => linksKey(`${link.attribution_id}`))],
  };
}
