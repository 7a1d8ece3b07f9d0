import type { Deployment } from '@keystone/testkit';
import pg from 'pg';
import { percentile } from '../speed/timing.ts';
import { atRate, type Target } from './k6.ts';
import { figure, residentMegabytes, tableHead, tableRow, withCpu } from './usage.ts';

const SAMPLE_MS = 1000;
const PARTS = 5;
/** Resident memory wanders by a few per cent as the collector grows and trims the heap. */
const MOST_GROWTH = 1.1;

async function evidenceBytes({ databaseUrl }: Deployment): Promise<number> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const { rows } = await client
    .query(
      `select sum(pg_total_relation_size('evidence_' || name)) as bytes from unnest('{records,texts,terms}'::text[]) name`,
    )
    .finally(() => client.end());
  return Number(rows[0].bytes);
}

/** Prints the server's memory through a run at a fixed rate, and gives the targets that were missed. */
export async function soak(deployment: Deployment, target: Target, rate: number, minutes: number): Promise<string[]> {
  const pids = [deployment.processes[0]?.pid(), deployment.postgres?.pid(), deployment.redis?.pid()];
  const bytesBefore = await evidenceBytes(deployment);
  const samples: number[] = [];
  const sampler = setInterval(() => samples.push(residentMegabytes(pids[0])), SAMPLE_MS);
  const [{ requests, errors, p50, p95, p99 }, cpu] = await withCpu(pids, () =>
    atRate(target, rate, minutes * 60),
  ).finally(() => clearInterval(sampler));

  const size = samples.length / PARTS;
  const parts = Array.from({ length: PARTS }, (_, at) => percentile(samples.slice(at * size, (at + 1) * size), 0.5));
  // The first part fills the caches.
  const growth = (parts.at(-1) as number) / (parts[1] as number);
  const stored = (await evidenceBytes(deployment)) - bytesBefore;
  const rows = [
    tableRow('Retrievals, and errors', `${requests}, ${errors}`),
    tableRow('p50, p95 and p99, ms', [p50, p95, p99].map(figure).join(', ')),
    tableRow('Median resident memory in each fifth, MB', parts.map(figure).join(', ')),
    tableRow('CPU ms a retrieval: Keystone, Postgres, Redis', cpu.map((ms) => figure(ms / requests)).join(', ')),
    tableRow('Bytes of evidence a retrieval, with indexes', stored / requests),
  ];
  console.log([tableHead(`${minutes} minutes at ${rate} a second`, 'Measured'), ...rows].join('\n'));
  return [
    ...(errors > 0 ? [`${errors} retrievals failed.`] : []),
    ...(growth > MOST_GROWTH ? [`Memory grew to ${figure(growth)}× between the second fifth and the last.`] : []),
  ];
}
