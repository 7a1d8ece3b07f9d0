// npm run bench:sealing -- [CHECKOUT] [RECORDS]. Prints the table of docs/audit.md, and fails when the target is missed.
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@keystone/contracts';
import { verifyExport } from '@keystone/evidence/verify';
import { eventually, operatorOf, type ServerProcess, startDeployment } from '@keystone/testkit';
import pg from 'pg';
import { tableHead, tableRow } from '../load/usage.ts';
import { archiveAll, multiplyOutbox, sealingRate } from './backlog.ts';
import { timeQueries } from './queries.ts';
import { retrievalRate } from './retrievals.ts';

const TARGET = 5;
const WORKER = 'attribution-worker';

const checkout = await realpath(process.argv[2] ?? '.');
const records = Number(process.argv[3] ?? 100_000);
const archive = await mkdtemp(join(tmpdir(), 'keystone-archive-'));
const deployment = await startDeployment({
  topology: 'split',
  processes: [SERVICE_NAMES.filter((name) => name !== WORKER), [WORKER]],
  env: { KEYSTONE_SOURCE_ROOTS: checkout, KEYSTONE_RATE_LIMIT_PER_MINUTE: '100000000', KEYSTONE_LOG_LEVEL: 'warn' },
});
const database = new pg.Client(deployment.databaseUrl);
try {
  await database.connect();
  const operator = await operatorOf(deployment);
  const { id: space_id } = await operator.api.createSpace({ name: 'Benchmark' });
  const { id: source_id } = await operator.api.createSource({ space_id, kind: 'git', url: checkout });
  await eventually(async () => (await operator.api.getSource({ source_id })).status === 'ready', 'the index');

  // Each is measured with the other idle, so that neither slows the other.
  const worker = deployment.processes[1] as ServerProcess;
  await worker.kill('SIGTERM');
  const retrievals = await retrievalRate(operator, space_id, source_id);
  await multiplyOutbox(database, records);
  await worker.start();
  const sealed = await sealingRate(database);
  const ratio = sealed / retrievals.perSecond;

  async function timeReads(): Promise<string[][]> {
    await database.query('vacuum analyze');
    const queries = await timeQueries(operator, space_id, retrievals.sample);
    const started = performance.now();
    const { size } = await verifyExport((await operator.api.exportEvidence()).body);
    const seconds = (performance.now() - started) / 1000;
    return [...queries, [`Export and verify ${size.toLocaleString('en')} records`, `${seconds.toFixed(0)} s`]];
  }
  const inPostgres = await timeReads();
  await archiveAll(worker, database, archive);
  const archived = await timeReads();

  const rows = [
    [
      `Retrievals a second, one process (${retrievals.passages.toFixed(1)} passages each)`,
      retrievals.perSecond.toFixed(0),
    ],
    ['Records sealed a second, one worker', sealed.toFixed(0)],
    [`Ratio (target ${TARGET})`, `${ratio.toFixed(1)}: ${ratio >= TARGET ? 'met' : 'MISSED'}`],
  ];
  console.log([tableHead('Measure', 'Result'), ...rows.map((row) => tableRow(...row))].join('\n'));
  const reads = inPostgres.map((row, at) => tableRow(...row, `${archived[at]?.[1]}`));
  console.log(['', tableHead('Query', 'In Postgres', 'Archived in a folder'), ...reads].join('\n'));
  if (ratio < TARGET) process.exitCode = 1;
} finally {
  await database.end();
  await deployment.stop();
  await rm(archive, { recursive: true, force: true });
}
