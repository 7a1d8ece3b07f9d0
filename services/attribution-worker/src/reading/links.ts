import type { AttributionLink } from '@keystone/contracts';
import { type Leaf, LINK } from '@keystone/evidence/verify';
import type { Call } from '../context.ts';
import { findRecords } from '../storage/find-records.ts';

/** The links of each of these attributions, oldest first. */
export async function linksOf(call: Call, ids: string[]): Promise<Map<string, AttributionLink[]>> {
  const rows = await findRecords(call, { types: [LINK], attributionIds: ids });
  const links = new Map<string, AttributionLink[]>(ids.map((id) => [id, []]));
  for (const row of rows) {
    const { id, attribution_id = '', request_id, actor_id, index, time } = JSON.parse(row.leaf) as Leaf;
    links.get(attribution_id)?.push({ link_id: id, request_id: request_id as string | null, actor_id, index, time });
  }
  return links;
}
