import { KeystoneError } from '@keystone/contracts';
import { consistencyPath, HASH_BYTES, inclusionPath, rootOf, type Subtree, toBase64 } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { BUNDLE_COLUMNS, BUNDLE_SIZE, readBundle } from './archive/bundle.ts';
import type { Call, Context, Handler } from './context.ts';
import { logOf } from './storage/terms.ts';
import { latestHead, type Worker } from './worker.ts';

type Store = Pick<Context, 'db' | 'settings'>;

/** The hashes of these records. Postgres keeps those of each bundle's last record, so a proof reads at most two files. */
async function hashesAt(store: Store, organisationId: string, indexes: number[]): Promise<Map<number, Buffer>> {
  const rows = await store.db
    .selectFrom('evidence_records')
    .select(['index', 'hashes'])
    .where('log', '=', logOf(organisationId))
    .where(sql<boolean>`index = any(${indexes})`)
    .execute();
  const stored = new Map(rows.map(({ index, hashes }) => [index, hashes]));
  const moved = indexes.filter((index) => !stored.has(index));
  if (moved.length === 0) return stored;
  const bundles = await store.db
    .selectFrom('evidence_bundles')
    .select(BUNDLE_COLUMNS)
    .where('organisation_id', '=', organisationId)
    .where(sql<boolean>`first = any(${moved.map((index) => index - (index % BUNDLE_SIZE))})`)
    .execute();
  for (const bundle of bundles) {
    const last = bundle.first + BUNDLE_SIZE - 1;
    stored.set(last, bundle.hashes);
    if (moved.some((index) => index >= bundle.first && index < last))
      for (const { index, hashes } of await readBundle(store, bundle)) stored.set(index, hashes);
  }
  return stored;
}

/** The hashes of a proof, from O(log n) rows. */
export async function readProof(store: Store, organisationId: string, path: Subtree[][]): Promise<Uint8Array[]> {
  const stored = await hashesAt(
    store,
    organisationId,
    path.flat().map(({ last }) => last),
  );
  function hashOf({ level, last }: Subtree): Uint8Array {
    const hash = stored.get(last)?.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
    if (hash?.length !== HASH_BYTES)
      throw new KeystoneError('evidence.damaged', `Record ${last} is missing or altered.`);
    return hash;
  }
  return path.map((subtrees) => rootOf(subtrees.map(hashOf)));
}

export async function proofFor(call: Call, path: Subtree[][]): Promise<string[]> {
  return (await readProof(call, call.caller.organisation_id, path)).map(toBase64);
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
  const [leaf_hash = '', ...proof] = await proofFor(call, [[{ level: 0, last: index }], ...inclusionPath(index, size)]);
  return { index, size, leaf_hash, proof };
};

export const getConsistencyProof: Handler<'getConsistencyProof', Worker> = async (call, { from, to: asked }) => {
  const to = await sizeFor(call, asked, from);
  return { from, to, proof: await proofFor(call, consistencyPath(from, to)) };
};
