import { setTimeout } from 'node:timers/promises';
import type { RecordFilters } from '@keystone/contracts';
import { eventStream, renewed, type ServerEvent, spendKeyRate } from '@keystone/http';
import type { Call, Handler } from './context.ts';
import { presentForAudit } from './reading/present.ts';
import { selectRecords } from './reading/select-records.ts';
import { findRecords } from './storage/find-records.ts';
import { headOf, latestHead, type Worker } from './worker.ts';

const POLL_MS = 500;
const PAGE = 200;

async function* events(call: Call, filters: RecordFilters, from: number): AsyncGenerator<ServerEvent> {
  const { signal } = call;
  // A client that reconnects before its first record then misses none.
  if (from > 0) yield { event: 'start', id: `${from - 1}`, data: '{}' };
  for (let next = from; !signal?.aborted; ) {
    const { size } = await headOf(call, call.caller.organisation_id);
    // After the size is read, so that nothing sealed after a revocation is ever sent.
    const now = await renewed(call);
    if (next >= size) {
      await setTimeout(POLL_MS, undefined, { signal }).catch(() => undefined);
      continue;
    }
    const found = await findRecords(now, await selectRecords(now, filters), { from: next, to: size, limit: PAGE });
    const records = await presentForAudit(now, found);
    for (const record of records) yield { event: 'record', id: `${record.index}`, data: JSON.stringify(record) };
    next = (records[PAGE - 1]?.index ?? size - 1) + 1;
  }
}

export const streamEvidenceRecords: Handler<'streamEvidenceRecords', Worker> = async (call, input) => {
  const { last_event_id, from, ...filters } = input;
  const rate = call.caller.key && (await spendKeyRate(call, call.caller));
  const { size } = await latestHead(call);
  const stream = eventStream(events(call, filters, last_event_id === undefined ? (from ?? size) : last_event_id + 1));
  return { ...stream, headers: { ...stream.headers, ...rate } };
};
