import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Server } from '../speed/embedded-server.ts';
import { QUERIES } from '../speed/queries.ts';
import { type Ratio, TABLE_HEAD, tableRow } from '../speed/report.ts';
import { interleaved, medians, peakMegabytes, percentile, timed, timesWhile } from '../speed/timing.ts';
import { bytesRead, dropPages, ownMegabytes } from './page-cache.ts';
import { LINUX_QUERIES } from './queries.ts';
import { copyTenth } from './tenth.ts';

const USAGE = 'Usage: npm run bench:linux -- [--data-dir DIR] [--other FOLDER] LINUX';
const MB = 2 ** 20;
const ROUNDS = 3;
const SAMPLE_MS = 100;
/** What the default comes to on a machine or in a container of that size. */
const AS_IN_2_GB = { KEYSTONE_RETRIEVAL_CACHE_BYTES: `${256 * MB}` };
/** The first query after each restart. */
const AFTER_RESTART = ['kmalloc', 'How are dirty pages written back to disk?', 'usb hub suspend'];
const WARM_UP = QUERIES.filter((_, index) => index % 5 === 0);

type Ask = (query: string) => Promise<unknown>;

const p50 = (times: readonly number[]): number => percentile(times, 0.5);
const repeated = (rounds: number): string[] => Array.from({ length: rounds }, () => LINUX_QUERIES).flat();

async function timesOf(queries: readonly string[], ask: Ask, before?: () => void): Promise<number[]> {
  const times: number[] = [];
  for (const query of queries) {
    before?.();
    times.push(await timed(() => ask(query)));
  }
  return times;
}

async function prepare(server: Server, folder: string): Promise<Ask> {
  const started = performance.now();
  const space_id = await server.index(folder);
  const indexed = performance.now();
  await server.cacheFilled();
  const seconds = [indexed - started, performance.now() - indexed].map((time) => Math.round(time / 1000));
  const peak = Math.round(await peakMegabytes(server.pid));
  console.log(`${folder} was ready in ${seconds[0]} s and cached in ${seconds[1]} s more. Peak memory: ${peak} MB.`);
  return async (query) => {
    const { passages } = await server.api.retrieve({ space_id, query });
    if (passages.length === 0 && LINUX_QUERIES.includes(query)) throw new Error(`Nothing was found for ${query}.`);
  };
}

/** Gives the time of each restart, and of the query that followed it. */
async function restarts(server: Server, linux: Ask): Promise<{ starts: number[]; firsts: number[] }> {
  const times = { starts: [] as number[], firsts: [] as number[] };
  for (const query of AFTER_RESTART) {
    await server.stop();
    times.starts.push(await timed(() => server.restart(AS_IN_2_GB)));
    times.firsts.push(await timed(() => linux(query)));
  }
  return times;
}

/** The pages are all dropped whenever they reach the limit, which is harsher than the system's own choice would be. */
async function* shortOfMemory(server: Server, linux: Ask, before: readonly number[]): AsyncGenerator<Ratio> {
  const { merged = 0, text = 0 } = await server.cachedBytes();
  const limit = (merged + text) / 10;
  const own = Math.round(limit / 5);
  await server.stop();
  await server.restart({ KEYSTONE_RETRIEVAL_CACHE_BYTES: `${own}` });
  await server.synced();
  await timesOf(WARM_UP, linux);
  let base = -Infinity;
  const drop = (): void => {
    dropPages(server.pid, server.cacheFolder);
    base = bytesRead(server.pid);
  };
  const limited = await timesOf(repeated(ROUNDS), linux, () => bytesRead(server.pid) - base > limit - own && drop());
  const cold = await timesOf(LINUX_QUERIES, linux, drop);
  const measure = `p50 in ${Math.round(limit / MB)} MB, a tenth of the index and text, against all in memory`;
  yield { measure, sides: [p50(limited), p50(before)], unit: 'ms', target: 5 };
  yield { measure: 'The same with every page read from disk', sides: [p50(cold), p50(before)], unit: 'ms' };
}

async function* measure(server: Server, linux: Ask, tenth: Ask, other: Ask): AsyncGenerator<Ratio> {
  const { starts, firsts } = await restarts(server, linux);
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, ownMegabytes(server.pid))), SAMPLE_MS).unref();
  // A start looks for changes in every folder source, which takes a core for a while.
  await server.synced();
  await interleaved(WARM_UP, linux, tenth);
  const first = medians(await interleaved(LINUX_QUERIES, linux, tenth));
  yield { measure: 'p50 against a tenth of Linux, first asked', sides: first, unit: 'ms', target: 5 };
  const again = await interleaved(repeated(ROUNDS), linux, tenth);
  yield { measure: 'p50 against a tenth of Linux, warm', sides: medians(again), unit: 'ms', target: 5 };
  const [warm] = medians(again.filter(({ query }) => AFTER_RESTART.includes(query)));
  const restart = `The first query after a restart of ${(p50(starts) / 1000).toFixed(1)} s, against warm`;
  yield { measure: restart, sides: [p50(firsts), warm], unit: 'ms', target: 10 };
  const inMemory = await timesOf(repeated(ROUNDS), linux);

  await timesOf([...WARM_UP, ...WARM_UP], other);
  const idle = await timesWhile(sleep(3000), WARM_UP, other);
  const busy = await timesWhile(timesOf(repeated(ROUNDS), linux), WARM_UP, other);
  const measure = "Another person's p50 in another project while Linux is asked without a pause, against idle";
  yield { measure, sides: [p50(busy), p50(idle)], unit: 'ms', target: 2 };
  clearInterval(sampling);
  yield { measure: "The peak of the process's own memory, against 2 GB", sides: [peak, 2048], unit: 'MB', target: 1 };
  if (process.getuid?.() === 0) yield* shortOfMemory(server, linux, inMemory);
  else console.error('Only root can take pages from the server, so it was not measured short of memory.');
}

const { values, positionals } = parseArgs({
  options: {
    'data-dir': { type: 'string' },
    other: { type: 'string', default: join(import.meta.dirname, '../../libs') },
  },
  allowPositionals: true,
});
if (!positionals[0]) {
  console.error(USAGE);
  process.exit(2);
}
const folder = await realpath(positionals[0]);
const home = resolve(values['data-dir'] ?? (await mkdtemp(join(await realpath(tmpdir()), 'keystone-linux-'))));
await copyTenth(folder, join(home, 'tenth'));
const server = await Server.start(join(home, 'server'));
try {
  const other = await server.index(await realpath(values.other));
  const [tenth, linux] = [await prepare(server, join(home, 'tenth')), await prepare(server, folder)];
  const parts = Object.entries(await server.cachedBytes()).map(([part, bytes]) => `${part} ${Math.round(bytes / MB)}`);
  console.log(`The disk cache, in MB: ${parts.join(', ')}.`);
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}.\n\n${TABLE_HEAD}`,
  );
  const reader = await server.newReader(other);
  const askOther: Ask = (query) => reader.retrieve({ space_id: other, query });
  for await (const ratio of measure(server, linux, tenth, askOther)) console.log(tableRow(ratio));
} finally {
  await server.stop();
  if (!values['data-dir']) await rm(home, { recursive: true, force: true });
}
