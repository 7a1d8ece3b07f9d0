import t from 'tap';
import { buildSegment, openSegment, rankPassages } from '../index.ts';

const text = (number) => `# Ledger ${number}\n\n${`Account ${number} paid a heron.\n`.repeat(200)}`;
const sound = buildSegment([0, 1, 2].map((at) => ({ path: `ledger${at}.md`, contentId: `${at}`, text: text(at) })));
const rank = (segment) => rankPassages({ query: 'who paid a heron?', segments: [{ segment }], limit: 10 }).passages;

// A cached index is checked once and then read in place, so it can be damaged under a running server.
t.test('ranking comes to an end, whichever table of an unchecked index is lost', async (t) => {
  const expected = rank(openSegment(sound));
  t.ok(expected.length > 0);
  for (const table of Object.keys(openSegment(sound).tables)) {
    const damaged = new Uint8Array(sound);
    const segment = openSegment(damaged, { verified: true });
    segment.tables[table].fill(0);
    t.throws(() => openSegment(damaged), /not a whole index/, table);
    t.ok(rank(segment).length <= 10, table);
  }
});
