// npm run bench:evidence -- [CHECKOUT] [RECORDS]. Prints what a record costs to seal and to keep, for docs/audit.md.
import { mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@keystone/contracts';
import { addPerson, operatorOf, type Person, type ServerProcess, settled, startDeployment } from '@keystone/testkit';
import pg from 'pg';
import { tableHead, tableRow, withCpu } from '../load/usage.ts';
import { QUERIES } from '../speed/queries.ts';
import { archiveAll, multiplyOutbox, sealingRate } from './backlog.ts';

const MOST_BYTES = 2500;
const WORKER = 'attribution-worker';
const PEOPLE = 16;
/** More than a bundle holds, so that no bundle has a request twice. */
const REQUESTS = 320;
const WORDS = [...new Set(QUERIES.flatMap((query) => query.match(/\b[a-z]{5,}\b/g) ?? []))];

const checkout = await realpath(process.argv[2] ?? '.');
const records = Number(process.argv[3] ?? 30_000);
const archive = await mkdtemp(join(tmpdir(), 'keystone-archive-'));
const deployment = await startDeployment({
  topology: 'split',
  processes: [SERVICE_NAMES.filter((name) => name !== WORKER), [WORKER]],
  env: { KEYSTONE_SOURCE_ROOTS: checkout, KEYSTONE_LOG_LEVEL: 'warn' },
});
const worker = deployment.processes[1] as ServerProcess;
const database = new pg.Client(deployment.databaseUrl);
const numberFrom = async (query: string): Promise<number> =>
  Number(Object.values((await database.query(query)).rows[0])[0]);

/** Every table of the log with its indexes, but for the outbox, which empties, and any that is `left` out. */
const storedBytes = (left = 'evidence_outbox'): Promise<number> =>
  numberFrom(`select sum(pg_total_relation_size(oid)) from pg_class
    where relkind = 'r' and relname like 'evidence%' and relname not in ('evidence_outbox', '${left}')`);

async function folderBytes(folder: string): Promise<number> {
  const names = await readdir(folder, { recursive: true });
  const files = await Promise.all(names.map((name) => stat(join(folder, name))));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

/** `ask` gives the number of passages that its answer's record has. */
async function measure(people: Person[], ask: (person: Person, number: number) => Promise<number>): Promise<number[]> {
  await people[0]?.api.getCheckpoint();
  await worker.kill('SIGTERM');
  let passages = 0;
  for (let number = 0; number < REQUESTS; number++) passages += await ask(people[number % PEOPLE] as Person, number);
  await multiplyOutbox(database, records);
  const [before, besideRecords, archivedBefore] = [
    await storedBytes(),
    await storedBytes('evidence_records'),
    await folderBytes(archive),
  ];

  await worker.start();
  const waiting = await numberFrom('select count(*) from evidence_outbox');
  const [rate, cpu] = await withCpu([worker.pid(), deployment.postgres?.pid()], () => sealingRate(database));
  const stored = (await storedBytes()) - before;

  const moved = await archiveAll(worker, database, archive);
  const remaining = (await storedBytes('evidence_records')) - besideRecords;
  // The next measurement must not fit into the space that these rows left.
  await database.query('vacuum full evidence_records');
  const bytes = [stored, (await folderBytes(archive)) - archivedBefore, remaining].map((sum) => sum / records);
  return [passages / REQUESTS, ...bytes, rate, ...cpu.map((ms) => ms / waiting), moved];
}

try {
  await database.connect();
  const operator = await operatorOf(deployment);
  const { id: space_id } = await operator.api.createSpace({ name: 'Benchmark' });
  await settled(operator, (await operator.api.createSource({ space_id, kind: 'git', url: checkout })).id);
  const people = await Promise.all(Array.from({ length: PEOPLE }, (_, at) => addPerson(operator, `person${at}`)));
  for (const { id } of people) await operator.api.setGrant({ space_id, principal_id: id, role: 'reader' });

  const retrieval = await measure(people, async ({ api }, number) => {
    const { passages } = await api.retrieve({ space_id, query: QUERIES[number % QUERIES.length] as string });
    return passages.length;
  });
  const grep = await measure(people, async ({ api }, number) => {
    const { items } = await api.grep({ space_id, pattern: WORDS[number % WORDS.length] as string });
    return new Set(items.map(({ path }) => path)).size;
  });

  const names = [
    'Passages in a record',
    'Bytes in Postgres, with indexes',
    'Bytes in the archive',
    'Bytes left in Postgres once archived',
    'Records sealed a second',
    'CPU ms to seal one: the worker',
    'CPU ms to seal one: Postgres',
    'Records archived a second',
  ];
  const rows = names.map((name, at) => tableRow(name, retrieval[at] as number, grep[at] as number));
  console.log([tableHead('At the default budget', 'Retrieval', 'Grep'), ...rows].join('\n'));
  if ((retrieval[1] as number) > MOST_BYTES) {
    console.log(`Missed: a retrieval takes over ${MOST_BYTES} bytes.`);
    process.exitCode = 1;
  }
} finally {
  await database.end();
  await deployment.stop();
  await rm(archive, { recursive: true, force: true });
}
