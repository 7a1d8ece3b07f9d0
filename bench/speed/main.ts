import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { cacheFilled } from './cache-filled.ts';
import { type Corpus, commitCorpus, gatherFiles } from './corpus.ts';
import { Product } from './product.ts';
import { QUERIES, QUESTIONS } from './queries.ts';
import { type Ratio, TABLE_HEAD, tableRow } from './report.ts';
import { oneFileChange, whileIndexing } from './syncing.ts';
import { loadTextSearch, rankWithTextSearch } from './text-search.ts';
import { throughput } from './throughput.ts';
import { interleaved, medians, type Pair, timed } from './timing.ts';

const USAGE = 'Usage: KEYSTONE_TEST_BIN=DIR npm run bench:speed -- [--chunks 100000] FOLDER...';

/** `ts_rank` has little to rank for a rare symbol or path and much for a question, so questions also get a row. */
function againstTsRank(when: string, pairs: readonly Pair[]): Ratio[] {
  const mixes = { 'all queries': pairs, 'questions only': pairs.filter(({ query }) => QUESTIONS.has(query)) };
  return Object.entries(mixes).map(([mix, chosen]) => ({
    measure: `p50 of a governed retrieval against \`ts_rank\`: ${mix}, ${when}`,
    sides: medians(chosen),
    unit: 'ms',
    target: 1 / 6,
  }));
}

/** Each row is printed as it is measured. */
async function* measure(large: Corpus, small: Corpus, start: () => Promise<Product>): AsyncGenerator<Ratio> {
  // A server each, so that peak memory is of one corpus.
  const [product, tenth] = [await start(), await start()];
  await tenth.index(small);
  const pool = new pg.Pool({ connectionString: product.deployment.databaseUrl });
  try {
    let sourceId = '';
    const loading = await timed(() => loadTextSearch(pool, large));
    await pool.query('vacuum analyze bench_chunks');
    const indexing = await timed(async () => {
      sourceId = await product.index(large);
    });
    yield {
      measure: 'A full index, against loading tsvector + GIN',
      sides: [indexing / 1000, loading / 1000],
      unit: 's',
      target: 1.5,
    };
    const peaks = [await product.peakMegabytes(), await tenth.peakMegabytes()] as const;
    yield { measure: 'Peak memory indexing ten times the text', sides: peaks, unit: 'MB', target: 2 };

    await cacheFilled(product.deployment.url);
    const tsRank = (query: string): Promise<unknown> => rankWithTextSearch(pool, query);
    // Half of the queries warm up the code, and the other half then meet text that the caches have not seen.
    const half = (parity: number): string[] => QUERIES.filter((_, index) => index % 2 === parity);
    for (let round = 0; round < 4; round++) for (const query of half(0)) await product.overRest(query);
    yield* againstTsRank('first asked', await interleaved(half(1), product.overRest, tsRank));
    const twice = [...QUERIES, ...QUERIES];
    for (const query of twice) await Promise.all([product.overMcp(query), tenth.overRest(query)]);
    yield* againstTsRank('asked again', await interleaved(QUERIES, product.overRest, tsRank));
    const scaled = medians(await interleaved(twice, product.overRest, tenth.overRest));
    yield { measure: 'p50 for ten times the text', sides: scaled, unit: 'ms', target: 5 };
    const transports = medians(await interleaved(twice, product.overMcp, product.overRest));
    yield { measure: 'p50 over MCP, against REST', sides: transports, unit: 'ms', target: 1.3 };

    const change = await oneFileChange(product, large, sourceId);
    yield { measure: 'A one-file change, against a full index', sides: [change, indexing], unit: 'ms', target: 1 / 20 };
    const busy = await whileIndexing(product, large);
    yield { measure: 'p95 during a full index, against idle', sides: busy, unit: 'ms', target: 3 };
    const rates = await throughput(tenth);
    const measure = 'Throughput on a tenth of the text, against a bare route that commits a row';
    yield { measure, sides: rates, unit: 'a second', target: 1 / 8, atLeast: true };
  } finally {
    await pool.end();
  }
}

const { values, positionals: folders } = parseArgs({
  options: { chunks: { type: 'string', default: '100000' } },
  allowPositionals: true,
});
if (folders.length === 0 || !(Number(values.chunks) >= 1000) || !process.env.KEYSTONE_TEST_BIN) {
  console.error(USAGE);
  process.exit(2);
}

const scratch = await mkdtemp(join(await realpath(tmpdir()), 'keystone-speed-'));
const started: Product[] = [];
try {
  const files = await gatherFiles(folders, Number(values.chunks));
  const large = await commitCorpus(files, join(scratch, 'large'));
  const small = await commitCorpus(
    files.filter((_, index) => index % 10 === 0),
    join(scratch, 'small'),
  );
  console.log(
    `${large.chunks} chunks in ${files.length} files, ${Math.round(large.bytes / 2 ** 20)} MB; a tenth is ${small.chunks} chunks.`,
  );
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}.\n\n${TABLE_HEAD}`,
  );
  const start = async (): Promise<Product> => started[started.push(await Product.start()) - 1] as Product;
  for await (const ratio of measure(large, small, start)) console.log(tableRow(ratio));
} finally {
  await Promise.all(started.map((product) => product.stop()));
  await rm(scratch, { recursive: true, force: true });
}
