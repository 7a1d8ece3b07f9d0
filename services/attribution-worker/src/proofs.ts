import { KeystoneError } from '@keystone/contracts';
import { consistencyPath, HASH_BYTES, inclusionPath, rootOf, type Subtree, toBase64 } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call, Handler } from './context.ts';
import { latestHead, type Worker } from './worker.ts';

/** The hashes of a proof, from one query of O(log n) rows. */
export async function readProof({ db, caller }: Call, path: Subtree[][]): Promise<string[]> {
  const rows = await db
    .selectFrom('evidence_records')
    .select(['index', 'hashes'])
    .where('organisation_id', '=', caller.organisation_id)
    .where(sql<boolean>`index = any(${path.flat().map(({ last }) => last)})`)
    .execute();
  const stored = new Map(rows.map(({ index, hashes }) => [index, hashes]));
  function hashOf({ level, last }: Subtree): Uint8Array {
    const hash = stored.get(last)?.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
    if (hash?.length !== HASH_BYTES)
      throw new KeystoneError('evidence.damaged', `Record ${last} is missing or altered.`);
    return hash;
  }
  return path.map((subtrees) => toBase64(rootOf(subtrees.map(hashOf))));
}

/** The size asked for, or the latest, which must be at least `least`. */
async function sizeFor(call: Call<Worker>, asked: number | undefined, least: number): Promise<number> {
  const latest = (await latestHead(call)).size;
  const size = asked ?? latest;
  if (size > latest) throw new KeystoneError('evidence.beyond_log', `The log holds ${latest} records, not ${size}.`);
  if (least > size) throw new KeystoneError('evidence.beyond_log', `That lies beyond a log of ${size} records.`);
  return size;
}

export const getInclusionProof: Handler<'getInclusionProof', Worker> = async (call, { index, size: asked }) => {
  const size = await sizeFor(call, asked, index + 1);
  const [leaf_hash = '', ...proof] = await readProof(call, [
    [{ level: 0, last: index }],
    ...inclusionPath(index, size),
  ]);
  return { index, size, leaf_hash, proof };
};

export const getConsistencyProof: Handler<'getConsistencyProof', Worker> = async (call, { from, to: asked }) => {
  const to = await sizeFor(call, asked, from);
  return { from, to, proof: await readProof(call, consistencyPath(from, to)) };
};
