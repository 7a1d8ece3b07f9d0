import { KeystoneError } from '@keystone/contracts';
import { inclusionPath, type Leaf, verifyInclusion } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { readProof } from '../proofs.ts';
import { soundHead } from '../sealing/with-log.ts';
import { BULK_TYPES } from '../storage/packing.ts';
import { heldBetween, withLeaves } from '../storage/rows.ts';
import { logOf } from '../storage/terms.ts';
import { headOf } from '../worker.ts';
import {
  BUNDLE_LEVEL,
  BUNDLE_SIZE,
  type Bundle,
  linesOf,
  readBundle,
  recordsIn,
  rootOfBundle,
  writeBundle,
} from './bundle.ts';
import { summaryOf } from './summary.ts';

/** Whether the log's signed checkpoint covers the bundle's root. Bundles are the leaves of a tree with the same root. */
async function isSigned(context: Context, bundle: Bundle): Promise<boolean> {
  const head = await headOf(context, bundle.organisation_id);
  const tree = soundHead(context.vault, head)?.tree;
  if (!tree || head.size < bundle.first + BUNDLE_SIZE) return false;
  const path = inclusionPath(bundle.first, head.size).slice(BUNDLE_LEVEL);
  const proof = await readProof(context, bundle.organisation_id, path);
  const ofBundles = { size: Math.ceil(head.size / BUNDLE_SIZE), root: tree.root() };
  return verifyInclusion(bundle.first / BUNDLE_SIZE, rootOfBundle(bundle), proof, ofBundles);
}

/** In one transaction, so that a record is always in Postgres or in a bundle that Postgres lists. */
async function replaceRows({ db }: Context, bundle: Bundle, leaves: Leaf[]): Promise<boolean> {
  const { organisation_id, first } = bundle;
  const summary = await summaryOf(db, organisation_id, leaves);
  const moved = leaves.filter(({ type }) => BULK_TYPES.includes(type)).map(({ index }) => index);
  return db.transaction().execute(async (trx) => {
    const claimed = await trx
      .updateTable('evidence_archives')
      .set({ size: first + BUNDLE_SIZE })
      .where((where) => where.and({ organisation_id, size: first }))
      .returning('size')
      .executeTakeFirst();
    if (!claimed) return false;
    await trx
      .insertInto('evidence_bundles')
      .values({ ...bundle, ...summary })
      .execute();
    await sql`delete from evidence_records where log = ${logOf(organisation_id)} and index = any(${moved})`.execute(
      trx,
    );
    return true;
  });
}

/**
 * Moves the bundle that begins at `first` to the archive, and says whether it did. It does not if a record is younger
 * than `before`, or if another replica was quicker. After a crash, the next attempt writes the same file again.
 */
export async function moveBundle(
  context: Context,
  organisationId: string,
  first: number,
  before: Date,
): Promise<boolean> {
  const { db, inTurn } = context;
  const last = first + BUNDLE_SIZE - 1;
  const records = db.selectFrom('evidence_records').select('index').where('log', '=', logOf(organisationId));
  const young = records.where('index', '>=', first).where('index', '<=', last).where('time', '>', before);
  if (await young.limit(1).executeTakeFirst()) return false;

  const rows = await inTurn(async () =>
    withLeaves(db, organisationId, await heldBetween(db, organisationId, first, last + 1)),
  );
  const archive = db.selectFrom('evidence_archives').select('size').where('organisation_id', '=', organisationId);
  if ((await archive.executeTakeFirst())?.size !== first) return false;
  const lines = linesOf(rows);
  const hashes = rows.at(-1)?.hashes ?? Buffer.alloc(0);
  const bundle = { organisation_id: organisationId, first, bytes: lines.length, hashes };
  if (!(await inTurn(() => recordsIn(lines, bundle) && isSigned(context, bundle))))
    throw new KeystoneError('evidence.damaged', `Records ${first} to ${last} were not archived.`);

  await writeBundle(context, bundle, lines);
  const copies = await readBundle(context, bundle);
  return inTurn(() =>
    replaceRows(
      context,
      bundle,
      copies.map(({ leaf }) => JSON.parse(leaf) as Leaf),
    ),
  );
}
