export { appendRecord, type Change, type Entry, EVENTS_CHANNEL, recordChange, recordChanges } from './outbox.ts';
export {
  ERASURE_CHANNEL,
  type PendingPassage,
  type PendingRecord,
  pendingRecord,
  readOutboxRow,
} from './pending-record.ts';
export { type ReleasedPassage, type Retrieval, recordRetrieval } from './retrieval.ts';
