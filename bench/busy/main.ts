import { execFile, fork } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs, promisify } from 'node:util';
import { addPerson, operatorOf, startDeployment } from '@keystone/testkit';
import { figure, machine, residentMegabytesWithChildren, tableHead, tableRow } from '../load/usage.ts';
import { cacheFilled } from '../speed/cache-filled.ts';
import { QUERIES } from '../speed/queries.ts';
import { p95While, percentile, timed } from '../speed/timing.ts';
import type { Order } from './busy-person.ts';
import type { WorkloadName } from './workloads.ts';

const USAGE = 'Usage: npm run bench:busy -- [--topology embedded|split] [--only NAME,...] SMALL_FOLDER LARGE_FOLDER';
const MOST_SLOWDOWN = 5;
const IDLE_MS = 4000;
const POLL_MS = 250;

const LABELS: Record<WorkloadName | 'deletion', string> = {
  queries: '50 queries of 32 KB at once, for 32,000 tokens',
  greps: '50 greps at once that no index narrows',
  import: 'An mbox of 5,000 messages, 10 MB',
  uploads: '20 Word files of 48 MB at once',
  batch: 'A batch of 1,000 documents, 4 MB',
  export: 'Exports of the evidence log',
  deletion: 'Deleting the large space',
};

const { values, positionals } = parseArgs({
  options: { topology: { type: 'string', default: 'embedded' }, only: { type: 'string' } },
  allowPositionals: true,
});
const { topology } = values;
const names = (values.only?.split(',') ?? Object.keys(LABELS)) as (keyof typeof LABELS)[];
if (
  positionals.length !== 2 ||
  (topology !== 'embedded' && topology !== 'split') ||
  !names.every((name) => LABELS[name])
) {
  console.error(USAGE);
  process.exit(2);
}

// On Postgres too, one process runs every service, since that is where they can hold each other up.
const env = { KEYSTONE_SOURCE_ROOTS: '/', KEYSTONE_RATE_LIMIT_PER_MINUTE: '100000000' };
const deployment = await startDeployment({ topology, processes: [[]], env });
const busyPerson = fork(new URL('./busy-person.ts', import.meta.url));
const operator = await operatorOf(deployment);
const { api, url, token } = operator;

async function index(folder: string): Promise<string> {
  const { id: space_id } = await api.createSpace({ name: folder });
  let source = await api.createSource({ space_id, kind: 'folder', url: await realpath(folder) });
  for (; source.status !== 'ready'; source = await api.getSource({ source_id: source.id })) {
    if (source.status === 'failed') throw new Error(`The sync failed: ${source.error}`);
    await sleep(POLL_MS);
  }
  return space_id;
}

function tell(order: Order): Promise<void> {
  return new Promise((resolve, reject) => {
    const failed = (): void => reject(new Error("The busy person's request failed."));
    busyPerson.once('exit', failed).once('message', () => {
      busyPerson.off('exit', failed);
      resolve();
    });
    busyPerson.send(order);
  });
}

async function deleteAndPurge(space_id: string): Promise<void> {
  await api.deleteSpace({ space_id });
  while (/^keystone_sources_purging [1-9]/m.test(await (await fetch(`${url}/metrics`)).text())) await sleep(POLL_MS);
}

/** A file may go while it is being counted, which `du` reports as a failure. */
async function folderMegabytes(): Promise<number> {
  const { stdout } = await promisify(execFile)('du', ['-sk', deployment.dataDir]).catch((failed) => failed);
  return Number.parseInt(stdout, 10) / 1024;
}

/** The measure before the work, at its greatest, and after. */
async function watching(measure: () => number | Promise<number>, work: () => Promise<void>): Promise<string> {
  const samples = [await measure()];
  const sampler = setInterval(async () => samples.push(await measure()), POLL_MS / 2);
  await work().finally(() => clearInterval(sampler));
  const after = await measure();
  return `${figure(samples[0] as number)} MB before, at most ${figure(Math.max(...samples, after))}, and ${figure(after)} after`;
}

try {
  const [small, large] = (await Promise.all(positionals.map(index))) as [string, string];
  await cacheFilled(url);
  const places = { large, documents: (await api.createSpace({ name: 'Documents' })).id };
  const other = await addPerson(operator, 'other');
  await api.setGrant({ space_id: small, principal_id: other.id, role: 'reader' });
  const ask = (query: string): Promise<unknown> => other.api.retrieve({ query, space_id: small });

  const askLarge = async (): Promise<unknown> =>
    (await api.retrieve({ query: 'return error', space_id: large })).passages;
  const alone = await askLarge();
  for (const query of [...QUERIES, ...QUERIES]) await ask(query);
  if (!isDeepStrictEqual(await askLarge(), alone)) throw new Error('An answer changed when someone else was there.');
  await api.grep({ pattern: '\\w\\w\\w\\d{30}', regex: true, space_id: large });

  const notes: string[] = [];
  const missed: string[] = [];
  console.log(machine());
  console.log(
    tableHead('Meanwhile', 'Seconds', 'Asked', 'Idle p95 ms', 'p50 ms', 'p95 ms', 'Longest ms', 'p95 against idle'),
  );
  for (const name of names) {
    if (name !== 'deletion') await tell({ prepare: name, url, token, places });
    const idle = await p95While(sleep(IDLE_MS), QUERIES, ask);
    const waits: number[] = [];
    async function measure(): Promise<void> {
      const started = performance.now();
      const work = name === 'deletion' ? deleteAndPurge(large) : tell('send');
      const p95 = await p95While(work, QUERIES, async (query) => waits.push(await timed(() => ask(query))));
      const seconds = (performance.now() - started) / 1000;
      const ratio = `${figure(p95 / idle)}×`;
      console.log(
        tableRow(LABELS[name], seconds, waits.length, idle, percentile(waits, 0.5), p95, Math.max(...waits), ratio),
      );
      if (p95 / idle > MOST_SLOWDOWN) missed.push(`Missed: during \`${name}\`, the p95 was ${ratio} the idle one.`);
    }
    const memory = (): number => residentMegabytesWithChildren(deployment.processes[0]?.pid());
    if (name === 'uploads') notes.push(`Memory during the uploads: ${await watching(memory, measure)}.`);
    else if (name === 'deletion' && topology === 'embedded')
      notes.push(`The data folder during the deletion: ${await watching(folderMegabytes, measure)}.`);
    else await measure();
  }
  console.log([...notes, machine(), ...missed].join('\n'));
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  busyPerson.kill();
  await deployment.stop();
}
