import t from 'tap';
import { outboxRow, readOutboxRow } from './pending-record.ts';

const passage = { space_id: 's', source_id: 'r', commit: 'c', classification: 'team', redactions: 0, text_sha256: 'h' };
const record = {
  facts: { id: 'i', type: 'context_attribution', time: '2026-03-01T09:00:00.000Z', organisation_id: 'o' },
  erasable: { query: 'refund' },
  passages: [
    { ...passage, path: 'a.ts', start_line: 1, end_line: 2 },
    { ...passage, path: 'Refunds.md', start_line: 0, end_line: 0, source_id: 'd', commit: null },
    { ...passage, path: 'b.ts', start_line: 3, end_line: 4, redactions: 2 },
  ],
};

t.test('a waiting record is read back whole, also as 0.1.0 wrote it', async (t) => {
  const document_ids = [null, 'refunds', null];
  const passages = record.passages.map((one, at) => ({ ...one, document_id: document_ids[at] ?? undefined }));
  for (const body of [outboxRow(record).body, JSON.stringify(record)])
    t.strictSame(readOutboxRow({ body, document_ids }), { ...record, passages });
});
