import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Deployment } from '@keystone/testkit';
import { percentile } from '../speed/timing.ts';
import { flatOut, type Summary, type Target } from './k6.ts';
import { figure, tableHead, tableRow, withCpu } from './usage.ts';

const CLIENTS = [1, 16, 128];
const ROUNDS = 3;
const TARGET = { clients: 16, leastShare: 1 / 10 };

interface Side {
  name: string;
  target: Target;
  pid: number | undefined;
}

interface Round extends Summary {
  serverMs: number;
  storesMs: number;
}

async function round({ postgres, redis }: Deployment, side: Side, clients: number, seconds: number): Promise<Round> {
  const pids = [side.pid, postgres?.pid(), redis?.pid()];
  const [summary, [server = 0, database = 0, queue = 0]] = await withCpu(pids, () =>
    flatOut(side.target, clients, seconds),
  );
  return { ...summary, serverMs: server / summary.requests, storesMs: (database + queue) / summary.requests };
}

function median(rounds: readonly Round[], name: keyof Round): number {
  return percentile(
    rounds.map((one) => one[name]),
    0.5,
  );
}

/** Prints Keystone beside the bare route at each number of clients, and gives the targets that were missed. */
export async function compare(deployment: Deployment, target: Target, seconds: number): Promise<string[]> {
  const server = fork(new URL('../speed/bare-server.ts', import.meta.url), [deployment.databaseUrl as string]);
  try {
    const [url] = await once(server, 'message', { signal: AbortSignal.timeout(120_000) });
    const sides: Side[] = [
      { name: 'Keystone', target, pid: deployment.processes[0]?.pid() },
      { name: 'Bare route', target: { ...target, url }, pid: server.pid },
    ];
    for (const side of sides) await flatOut(side.target, 16, seconds * 2);

    const missed: string[] = [];
    const times = ['p50 ms', 'p95 ms', 'p99 ms', 'Server CPU ms', 'Stores CPU ms'];
    console.log(tableHead('Clients', 'Server', 'A second', ...times, 'Errors'));
    for (const clients of CLIENTS) {
      const measured = sides.map((side) => ({ side, rounds: [] as Round[] }));
      for (let turn = 0; turn < ROUNDS; turn++) {
        for (const { side, rounds } of turn % 2 ? measured.toReversed() : measured) {
          rounds.push(await round(deployment, side, clients, seconds));
        }
      }
      for (const { side, rounds } of measured) {
        const columns = ['perSecond', 'p50', 'p95', 'p99', 'serverMs', 'storesMs'] as const;
        const errors = rounds.reduce((sum, one) => sum + one.errors, 0);
        console.log(tableRow(clients, side.name, ...columns.map((name) => median(rounds, name)), `${errors}`));
        if (errors > 0) missed.push(`${side.name} had ${errors} errors at ${clients} clients.`);
      }
      const [ours = 0, bare = 0] = measured.map(({ rounds }) => median(rounds, 'perSecond'));
      const share = `1/${figure(bare / ours)}`;
      console.log(tableRow(clients, 'Ratio', share, ...times.map(() => ''), ''));
      if (clients === TARGET.clients && ours / bare < TARGET.leastShare)
        missed.push(`At ${clients} clients, throughput is ${share} of the bare route's.`);
    }
    return missed;
  } finally {
    server.kill();
  }
}
