import type { ReleasedLines } from '@keystone/contracts';
import type { PendingPassage } from '@keystone/evidence';
import type { Facts, Leaf } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { findRetrievals } from './storage/find-retrievals.ts';
import { logOf } from './storage/terms.ts';
import type { Worker } from './worker.ts';

interface Answer {
  facts: Facts;
  erasable?: { ref?: unknown };
  passages?: (Omit<PendingPassage, 'path' | 'text_sha256'> & { path?: string })[];
}

/** Puts back the paths and refs that have not been erased. */
async function withText({ db, caller }: Call, leaves: Leaf[]): Promise<Answer[]> {
  if (leaves.length === 0) return [];
  const fileIds = leaves.flatMap(({ passages = [] }) => passages.flatMap(({ file_id }) => file_id ?? []));
  const [files, refs] = await Promise.all([
    db.selectFrom('evidence_files').select(['id', 'path']).where(sql<boolean>`id = any(${fileIds})`).execute(),
    db
      .selectFrom('evidence_texts')
      .select(['index', 'value'])
      .where('log', '=', logOf(caller.organisation_id))
      .where(sql<boolean>`name = 'ref' and index = any(${leaves.map(({ index }) => index)})`)
      .execute(),
  ]);
  const paths = new Map<unknown, string>(files.map(({ id, path }) => [id, path]));
  return leaves.map((leaf) => ({
    facts: leaf,
    erasable: { ref: refs.find(({ index }) => index === leaf.index)?.value },
    passages: leaf.passages?.map((passage) => ({ ...passage, path: paths.get(passage.file_id) })),
  }));
}

/** Best first across the retrievals, so that each has its part of the budget when a handoff replays them. */
export const findReleasedLines: Handler<'findReleasedLines', Worker> = async (call, { attribution_ids: ids }) => {
  const { pending, sealed } = await findRetrievals(call, ids);
  const answers: Answer[] = [...pending, ...(await withText(call, sealed))];
  answers.sort((a, b) => ids.indexOf(a.facts.id) - ids.indexOf(b.facts.id));
  const byRank: ReleasedLines[][] = [];
  for (const { facts, erasable, passages = [] } of answers) {
    for (const [rank, { space_id, source_id, path, start_line, end_line, commit }] of passages.entries()) {
      const ref = source_id === facts.source_id ? ((erasable?.ref as string | undefined) ?? commit) : null;
      byRank[rank] ??= [];
      if (path !== undefined && start_line > 0)
        byRank[rank].push({ space_id, source_id, path, ref, start_line, end_line });
    }
  }
  return { released: byRank.flat() };
};
