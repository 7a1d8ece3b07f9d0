import { execFile } from 'node:child_process';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { Server } from '../speed/embedded-server.ts';
import { type Ratio, TABLE_HEAD, tableRow } from '../speed/report.ts';
import { interleaved, medians, p95While, timed } from '../speed/timing.ts';

const USAGE = `Usage: npm run bench:grep -- [--data-dir DIR] [--zoekt URL] LINUX
       npm run bench:grep -- --release DIST/keystone.js FOLDER`;

/** Patterns for the Linux source. None matches 10,000 lines, so each side has to find them all. */
const MIXES = {
  'a rare literal': {
    target: 1 / 5,
    patterns: [
      'ext4_es_insert_extent',
      'tcp_rearm_rto',
      'zswap_frontswap_store',
      'Kernel panic - not syncing',
      'io_uring_cmd_done',
    ],
  },
  'a regex that holds a literal': {
    target: 1 / 2,
    patterns: [
      'btrfs_\\w+_ordered_extent\\(',
      'ieee80211_(wake|stop)_queues\\(',
      'SYSCALL_DEFINE\\d\\(\\w*stat',
      'kvm_\\w+_mmu_page',
      'xfs_trans_(commit|cancel)\\(tp',
    ],
  },
  'a pattern that no index can narrow': { target: 10, patterns: ['[A-Z]{9}[0-9]{9}[A-Z]'] },
};
const ROUNDS = 3;
const BYSTANDER_QUERIES = ['rank passages', 'interleaved', 'median of samples', 'ripgrep engine'];

async function ripgrep(folder: string, pattern: string): Promise<number> {
  const args = [
    '--count',
    '--hidden',
    '--no-require-git',
    '--max-filesize',
    '5M',
    '--no-unicode',
    '-e',
    pattern,
    folder,
  ];
  const { stdout } = await promisify(execFile)('rg', args, { maxBuffer: 2 ** 28 }).catch((error) => {
    // Ripgrep exits with 1 when no line matches.
    if (error.code !== 1) throw error;
    return { stdout: '' };
  });
  return [...stdout.matchAll(/:(\d+)$/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** Zoekt's web server, started with `-rpc` on an index of the same folder. */
async function zoekt(url: string, pattern: string): Promise<void> {
  const body = JSON.stringify({ Q: `case:yes content:${JSON.stringify(pattern)}` });
  const response = await fetch(`${url}/api/search`, { method: 'POST', body });
  const { Result } = (await response.json()) as { Result?: { MatchCount: number } };
  if (!Result?.MatchCount) throw new Error(`Zoekt found nothing for ${pattern}.`);
}

async function* search(server: Server, folder: string, zoektUrl: string | undefined): AsyncGenerator<Ratio> {
  const { api } = server;
  const space_id = await server.index(folder);
  await server.cacheFilled();
  const grep = async (pattern: string): Promise<number> => (await api.grep({ space_id, pattern, regex: true })).total;
  for (const [mix, { target, patterns }] of Object.entries(MIXES)) {
    for (const pattern of patterns) {
      const counts = [await grep(pattern), await ripgrep(folder, pattern)];
      if (counts[0] !== counts[1]) console.error(`${pattern} matches ${counts.join(' lines here, and ')} in ripgrep.`);
    }
    const asked = Array.from({ length: patterns.length > 1 ? ROUNDS : 1 }, () => patterns).flat();
    const sides = medians(await interleaved(asked, grep, (pattern) => ripgrep(folder, pattern)));
    yield { measure: `p50 of a governed grep against ripgrep: ${mix}`, sides, unit: 'ms', target };
  }
  const [literals, regexes, unnarrowed] = Object.values(MIXES).map(({ patterns }) => patterns);
  if (zoektUrl) {
    const mix = Array.from({ length: ROUNDS }, () => [literals ?? [], regexes ?? []]).flat(2);
    const sides = medians(await interleaved(mix, grep, (pattern) => zoekt(zoektUrl, pattern)));
    yield { measure: 'p50 against Zoekt, literals and regexes', sides, unit: 'ms', target: 1 };
  }

  await api.retrieve({ space_id, query: 'kmalloc' });
  await api.symbol({ space_id, name: 'tcp_rearm_rto' });
  // A merge is a second copy of its segments' word indexes.
  const { text = 0, merged: _, ...indexes } = await server.cachedBytes();
  const sides = [Object.values(indexes).reduce((sum, bytes) => sum + bytes, 0) / 2 ** 20, text / 2 ** 20] as const;
  yield {
    measure: `All index bytes (${Object.keys(indexes).join(', ')}), against the text`,
    sides,
    unit: 'MB',
    target: 2,
  };

  const other = await server.index(await realpath(join(import.meta.dirname, '..')));
  const ask = (query: string): Promise<unknown> => api.retrieve({ space_id: other, query });
  const p95 = (work: Promise<unknown>): Promise<number> => p95While(work, BYSTANDER_QUERIES, ask);
  await p95(sleep(3000));
  const [idle, busy] = [await p95(sleep(8000)), await p95(grep(unnarrowed?.[0] ?? ''))];
  yield { measure: "Another project's p95 during that scan, against idle", sides: [busy, idle], unit: 'ms', target: 2 };
}

async function indexingSeconds(dataDir: string, folder: string, entry?: string): Promise<number> {
  const server = await Server.start(dataDir, entry);
  return (await timed(() => server.index(folder)).finally(() => server.stop())) / 1000;
}

const { values, positionals } = parseArgs({
  options: { 'data-dir': { type: 'string' }, zoekt: { type: 'string' }, release: { type: 'string' } },
  allowPositionals: true,
});
if (!positionals[0]) {
  console.error(USAGE);
  process.exit(2);
}
const folder = await realpath(positionals[0]);
const scratch = await mkdtemp(join(tmpdir(), 'keystone-grep-'));
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}.\n\n${TABLE_HEAD}`,
);
try {
  if (values.release) {
    const released = await indexingSeconds(join(scratch, 'released'), folder, values.release);
    const sides = [await indexingSeconds(join(scratch, 'current'), folder), released] as const;
    console.log(tableRow({ measure: "A full index, against the release's", sides, unit: 's', target: 2 }));
  } else {
    const server = await Server.start(values['data-dir'] ?? scratch);
    try {
      for await (const ratio of search(server, folder, values.zoekt)) console.log(tableRow(ratio));
    } finally {
      await server.stop();
    }
  }
} finally {
  await rm(scratch, { recursive: true, force: true });
}
