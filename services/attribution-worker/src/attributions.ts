import { KeystoneError } from '@keystone/contracts';
import { withoutCredentials } from '@keystone/dlp';
import { appendRecord } from '@keystone/evidence';
import { type Facts, inclusionPath, LINK, RETRIEVAL } from '@keystone/evidence/verify';
import { sha256 } from '@keystone/runtime';
import type { Call, Handler } from './context.ts';
import { proofFor } from './proofs.ts';
import { linksOf } from './reading/links.ts';
import { Names } from './reading/names.ts';
import { type OpenedRecord, openRecords } from './reading/open-records.ts';
import { openingsOf, present } from './reading/present.ts';
import { actorName } from './reading/sentences.ts';
import { SEAL_JOB } from './sealing/sealer.ts';
import { findRecords } from './storage/find-records.ts';
import { findRetrievals } from './storage/find-retrievals.ts';
import { catchUp, headOf, type Worker } from './worker.ts';

async function findRetrieval(call: Call, id: string): Promise<Facts> {
  const { pending, sealed } = await findRetrievals(call, [id]);
  const facts = sealed[0] ?? pending[0]?.facts;
  if (!facts) throw new KeystoneError('context.attribution.not_found');
  return facts;
}

/**
 * Returns the retrieval to whoever made it or administers its space. Anyone else, even a reader of the space, gets 404.
 */
async function authoriseRetrieval(call: Call, id: string, orAction?: string): Promise<Facts> {
  const { api, db, caller } = call;
  const facts = await findRetrieval(call, id);
  const { actor_id, space_id } = facts;
  const own = await api.decide({ action: 'attribution:link', target: { type: 'attribution', id, actor_id } });
  if (own.allow) return facts;
  if (space_id && (await api.decide({ action: 'context:space:admin', space_id })).allow) return facts;
  if (orAction && (await api.decide({ action: orAction })).allow) return facts;

  const denied = { action: 'attribution:link', target_type: 'attribution', target_id: id };
  const fields = { ...denied, reasons: own.reasons, policy_revision: own.revision };
  await appendRecord(db, caller, { type: 'denial', space_id, fields });
  throw new KeystoneError('context.attribution.not_found');
}

async function openRetrieval(call: Call<Worker>, id: string): Promise<{ text: string; record: OpenedRecord }> {
  await catchUp(call);
  const [row] = await findRecords(call, { types: [RETRIEVAL], attributionIds: [id] });
  if (!row) throw new KeystoneError('evidence.damaged', 'The record could not be sealed.');
  const [record] = await openRecords(call, [row]);
  return { text: row.leaf, record: record as OpenedRecord };
}

export const linkAttribution: Handler<'linkAttribution', Worker> = async (call, input) => {
  const { db, caller, queue } = call;
  const { attribution_id } = input;
  // The request id stays in the log for ever, so any credential in it is removed.
  const request_id = input.request_id ? withoutCredentials(input.request_id) : null;
  const { space_id } = await authoriseRetrieval(call, attribution_id);
  // The same retrieval and request give the same id, and the log stores an id only once, so a retry adds nothing.
  const id = sha256(JSON.stringify([attribution_id, request_id])).slice(0, 32);
  await appendRecord(db, caller, { type: LINK, id, space_id, fields: { link_id: id, attribution_id, request_id } });
  // The link is durable by now, so the answer need not wait for the call that wakes a sealer.
  void queue.send(SEAL_JOB, { organisation_id: caller.organisation_id }, { id: caller.organisation_id });
  return { link_id: id };
};

export const getAttribution: Handler<'getAttribution', Worker> = async (call, { attribution_id }) => {
  await authoriseRetrieval(call, attribution_id);
  const record = present((await openRetrieval(call, attribution_id)).record);
  const links = await linksOf(call, [attribution_id]);
  const actor_name = actorName(record, await Names.of(call, [record]));
  return { ...record, actor_name, passages: record.passages ?? [], links: links.get(attribution_id) ?? [] };
};

export const getReceipt: Handler<'getReceipt', Worker> = async (call, { attribution_id }) => {
  await authoriseRetrieval(call, attribution_id, 'audit:read');
  const { text, record } = await openRetrieval(call, attribution_id);
  const { organisation_id, size, checkpoint } = await headOf(call, call.caller.organisation_id);
  const { verifier_key } = await call.db
    .selectFrom('evidence_keys')
    .select('verifier_key')
    .where('organisation_id', '=', organisation_id)
    .where('index', '<', size)
    .orderBy('index', 'desc')
    .limit(1)
    .executeTakeFirstOrThrow(() => new KeystoneError('evidence.damaged', 'The log has no key.'));
  const { index } = record.leaf;
  const proof = await proofFor(call, inclusionPath(index, size));
  return { index, leaf: text, ...openingsOf(record), proof, checkpoint, verifier_key };
};
