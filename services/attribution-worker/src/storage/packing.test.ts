import { canonicalJson, commitTo } from '@keystone/evidence/verify';
import fc from 'fast-check';
import t from 'tap';
import { leafText, nativeCommitTo } from './leaf-text.ts';

// The add-on is optional, and msgpackr decodes text differently without it.
process.env.MSGPACKR_NATIVE_ACCELERATION_DISABLED = 'true';
const { packParts, partsOf, readPacked, termsOf, unpackLeaf } = await import('./packing.ts');

const ID = '0b0e1c9e-54a1-4f0c-9d58-3a1f6f0c7a11';
const hex = (length) => fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constant(ID),
  fc.uuid(),
  fc.uuid().map((id) => id.toUpperCase()),
  hex(32),
  hex(64),
);
const value = fc.oneof(
  text,
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.jsonValue({ maxDepth: 2 }),
);
const passage = fc.record(
  {
    space_id: fc.constantFrom('s', ID),
    source_id: fc.constantFrom('r', '"'),
    start_line: fc.nat(),
    end_line: fc.nat(),
    commit: fc.constantFrom(null, 'c'),
    classification: fc.constant('team'),
    redactions: fc.nat(),
    document_id: fc.constant('d'),
    file_id: hex(64),
    text_commitment: hex(64),
  },
  { requiredKeys: ['space_id', 'source_id', 'start_line', 'end_line', 'commit', 'classification', 'redactions'] },
);
const leaves = fc.record(
  {
    ...Object.fromEntries(
      ['attribution_id', 'request_id', 'latency_ms', 'client', '10', '9'].map((name) => [name, value]),
    ),
    commitments: fc.dictionary(fc.constantFrom('query', 'ref'), hex(64)),
    passages: fc.array(passage, { maxLength: 4 }),
  },
  { requiredKeys: [] },
);
const columns = { index: 7, id: ID, time: new Date('2026-03-01T09:00:00.120Z') };
const fixed = { ...columns, time: columns.time.toISOString(), type: 'context_attribution', organisation_id: 'o' };

function packed(leaf) {
  const parts = partsOf(leaf);
  const terms = [...new Set(termsOf(parts))];
  return { terms, bytes: packParts(parts, new Map(terms.map((term, at) => [term, at + 1]))) };
}
const unpacked = ({ terms, bytes }) =>
  leafText(unpackLeaf(readPacked(bytes), columns, new Map(terms.map((term, at) => [at + 1, term]))));

t.test('any leaf unpacks to the canonical JSON that was hashed', async (t) => {
  const survives = (fields) => {
    const leaf = { ...fields, ...fixed };
    return leafText(leaf) === canonicalJson(leaf) && unpacked(packed(leaf)) === canonicalJson(leaf);
  };
  t.doesNotThrow(() => fc.assert(fc.property(leaves, survives), { seed: 1, numRuns: 300 }));
  for (const start of ['\uFEFF', 'a\uFEFF', '😀']) t.ok(survives({ request_id: start + 'x'.repeat(300) }));
  const commits = (path) => nativeCommitTo('salt', 'path', path) === commitTo('salt', 'path', path);
  t.doesNotThrow(() => fc.assert(fc.property(value, commits), { seed: 1 }));
});

t.test('a row in the stored layout keeps its meaning', async (t) => {
  const [file_id, commitment] = ['f'.repeat(64), 'c'.repeat(64)];
  const place = { space_id: 's', source_id: 'r', commit: null, classification: 'team' };
  const terms = [
    '[{"type":"context_attribution","organisation_id":"o"},["query"]]',
    JSON.stringify(place),
    `file:${file_id}`,
  ];
  const varying = `99c400c410${ID.replaceAll('-', '')}a16ca172cd100005060708`;
  const bytes = Buffer.from(`9401${varying}91c420${commitment}919602030a0b01c420${commitment}`, 'hex');
  t.same(JSON.parse(unpacked({ terms, bytes })), {
    ...fixed,
    ...{ attribution_id: ID, http_request_id: ID, link_id: 'l', request_id: 'r' },
    ...{ token_budget: 4096, tokens_used: 5, latency_ms: 6, redactions: 7, items: 8 },
    commitments: { query: commitment },
    passages: [{ ...place, file_id, start_line: 10, end_line: 11, redactions: 1, text_commitment: commitment }],
  });
});
