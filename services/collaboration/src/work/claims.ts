import { DEFAULT_LEASE_SECONDS, KeystoneError, type Output, type WorkClaim } from '@keystone/contracts';
import { pathsOverlap } from '@keystone/search';
import type { Call, Handler, Service } from '../context.ts';
import { authoriseCreation, namedRepository, namedSpace } from './records/access.ts';
import { applyDlp } from './records/dlp.ts';
import type { Body, Row } from './records/kinds.ts';
import { namesIn } from './records/parties.ts';
import { candidates, listRecords, openRecord, presentOne, readRecords } from './records/read.ts';
import { type Changes, changeRecord, createRecord, deleteRecord, merged } from './records/write.ts';

/** How many of the newest live claims are compared with a claim or an answer, which bounds the cost of each. */
export const CLAIMS_COMPARED = 500;

const OVERLAPS_LISTED = 10;

function leaseOf({ facts, expires_at, updated_at }: Row<'claim'>): number {
  return facts.lease_seconds ?? Math.ceil((Number(expires_at) - Number(updated_at)) / 1000);
}

export async function presentClaims(call: Call, rows: Row<'claim'>[]): Promise<WorkClaim[]> {
  const names = await namesIn(call, rows);
  return rows.map((row) => ({ ...names.common(row), ...row.body, lease_seconds: leaseOf(row) }));
}

function overlap(a: Body<'claim'>, b: Body<'claim'>): boolean {
  if (a.task.toLowerCase() === b.task.toLowerCase()) return true;
  if (a.repository && b.repository && a.repository !== b.repository) return false;
  return a.paths.some((one) => b.paths.some((other) => pathsOverlap(one, other)));
}

/** One person's two agents can collide too, so their own other claims count. */
async function presentWithOverlaps(call: Call, rows: Row<'claim'>[]): Promise<Output<'getClaim'>[]> {
  const neighbours = new Map<string, WorkClaim[]>();
  for (const space_id of new Set(rows.map((row) => row.space_id))) {
    const { query } = await candidates(call, 'claim', {}, [space_id]);
    neighbours.set(space_id, await presentClaims(call, await readRecords(call, query.limit(CLAIMS_COMPARED))));
  }
  const presented: Output<'getClaim'>[] = [];
  for (const claim of await presentClaims(call, rows)) {
    const others = neighbours.get(claim.space_id) ?? [];
    // A page of claims with many paths takes long to compare, and other requests must not wait for all of it.
    const overlaps = await call.inTurn(() => others.filter((other) => other.id !== claim.id && overlap(claim, other)));
    presented.push({ ...claim, overlaps });
  }
  return presented;
}

const withOverlaps = (call: Call, row: Row<'claim'>): Promise<Output<'getClaim'>> =>
  presentOne(call, presentWithOverlaps, row);

const listClaims: Handler<'listClaims'> = async (call, input) => {
  const page = await listRecords(
    call,
    'claim',
    { ...input, space_id: await namedSpace(call, input) },
    presentWithOverlaps,
  );
  const items = page.items.map((claim) => ({
    ...claim,
    overlaps: claim.overlaps.slice(0, OVERLAPS_LISTED).map(({ id, author, task }) => ({ id, author, task })),
  }));
  return { ...page, items };
};

function lease(lease_seconds: number): Changes<'claim'> {
  return { expires_at: new Date(Date.now() + lease_seconds * 1000), facts: { lease_seconds } };
}

const createClaim: Handler<'createClaim'> = async (call, input) => {
  const { task, paths, branch = null, repo_url, classification } = input;
  if (!input.space_id && !repo_url) throw new KeystoneError('request.invalid', 'A claim needs repo_url or space_id.');
  const space_id = await authoriseCreation(call, 'claim', input, classification);
  const text = await applyDlp(call, space_id, {
    task,
    paths,
    branch,
    repository: await namedRepository(call, repo_url),
  });
  const draft = { ...lease(input.lease_seconds), kind: 'claim', space_id, classification, text } as const;
  return withOverlaps(call, await createRecord(call, draft));
};

export const claimHandlers: Service['handlers'] = {
  createClaim,
  listClaims,
  getClaim: async (call, { claim_id }) => withOverlaps(call, await openRecord(call, 'claim', claim_id, 'read')),
  async updateClaim(call, { claim_id, version, ...changes }) {
    const opened = await openRecord(call, 'claim', claim_id, 'edit');
    const text = await applyDlp(call, opened.space_id, merged(opened.body, changes));
    return withOverlaps(call, await changeRecord(call, opened, { version, apply: () => ({ text }) }));
  },
  async renewClaim(call, { claim_id, lease_seconds }) {
    const row = await changeRecord(call, await openRecord(call, 'claim', claim_id, 'edit'), {
      verb: 'renewed',
      keepsVersion: true,
      apply: (current) => lease(lease_seconds ?? Math.max(leaseOf(current), DEFAULT_LEASE_SECONDS)),
    });
    return withOverlaps(call, row);
  },
  releaseClaim: async (call, { claim_id }) => deleteRecord(call, await openRecord(call, 'claim', claim_id, 'delete')),
};
