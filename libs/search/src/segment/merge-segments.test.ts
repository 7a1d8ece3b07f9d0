import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import t from 'tap';
import { buildSegment, buildVectors, FileMask, mergeSegments, openSegment, openVectors, search } from '../index.ts';

const WORDS = ['refund', 'retry', 'Payment', 'getUser', 'the', 'failed', 'def pay():', '# Limits', '\n', '\n\n'];
const QUERIES = ['refund', 'how is a failed payment retried?', 'getUser', 'Error: failed\n at src/f1.py:2', 'own3'];

const open = (files) => openSegment(buildSegment(files));
function vectorsOf(segment) {
  const ofFile = ({ path, chunks }) => chunks.map(({ startLine }) => Float32Array.of(crc32(path) % 9, startLine, 1));
  return openVectors(buildVectors(segment.files().flatMap(ofFile)));
}

t.test('a merged segment ranks as its members do, with masks and with vectors for only some', async (t) => {
  const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 2500, size: 'max' }).map((words) => words.join(' '));
  const file = fc.record({ text, group: fc.nat(4), extension: fc.constantFrom('py', 'md'), luck: fc.nat(99) });
  let compared = 0;
  const drawn = [fc.array(file, { minLength: 1, maxLength: 50, size: 'max' }), fc.constantFrom(0, 3, 60)];
  const property = fc.asyncProperty(...drawn, async (records, hiddenShare) => {
    const files = records.map((own, index) => ({
      ...own,
      path: `src/f${index}.${own.extension}`,
      contentId: `${index}`,
      text: `${own.text} own${index}`,
    }));
    const groups = [0, 1, 2, 3, 4].map((group) => files.filter((own) => own.group === group));
    const maskOf = (some) => (hiddenShare ? FileMask.of(some.length, (at) => some[at].luck >= hiddenShare) : undefined);
    const apart = groups.map((group, origin) => ({ segment: open(group), origin, visible: maskOf(group) }));
    const members = groups.map((_, origin) => ({ origin, firstFile: groups.slice(0, origin).flat().length }));
    const segment = openSegment(mergeSegments(apart.map((one) => one.segment)));
    const merged = [{ segment, origin: 0, members, visible: maskOf(groups.flat()) }];
    const vectors = apart.map((one, place) => (place === 2 ? undefined : vectorsOf(one.segment)));
    const runs = members.flatMap(({ firstFile }, place) =>
      vectors[place] ? { firstFile, vectors: vectors[place] } : [],
    );
    const loadTexts = async (wanted) => wanted.map(({ origin, number }) => groups[origin][number].text);

    for (const query of QUERIES) {
      for (const byMeaning of [false, true]) {
        const ask = (segments, own) => {
          const meaning = byMeaning ? { query: Float32Array.of(3, 1, 2), vectors: own } : undefined;
          return search({ query, segments, meaning, limit: 40, explain: true, loadTexts });
        };
        const expected = await ask(apart, vectors);
        compared += expected.length;
        if (JSON.stringify(await ask(merged, [runs])) !== JSON.stringify(expected)) return false;
      }
    }
    return true;
  });
  await fc.assert(property, { seed: 5, numRuns: 15 });
  t.ok(compared > 1000);
});

t.test('a merge has the bytes of a segment built whole, where its terms outgrow 16 bits', async (t) => {
  const words = (from) => Array.from({ length: 40_000 }, (_, at) => `${from + at}${at % 9 ? ' ' : '\n'}`).join('');
  const files = [100_000, 135_000].map((from) => ({ path: `${from}.txt`, contentId: `${from}`, text: words(from) }));
  const [merged, whole] = [openSegment(mergeSegments(files.map((file) => open([file])))), open(files)];
  t.ok(merged.termCount > 2 ** 16);
  for (const table of ['terms', 'postings', 'sequence', 'chunkFiles', 'chunkLengths'])
    t.equal(crc32(merged.tables[table]), crc32(whole.tables[table]), table);
  t.equal(JSON.stringify(merged.files()), JSON.stringify(whole.files()));
});
