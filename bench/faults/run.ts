import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Teardown, type Topology, tempFolder, textOf } from '@keystone/testkit';
import { tableHead, tableRow } from '../load/usage.ts';
import { percentile, timed } from '../speed/timing.ts';
import { readAftermath } from './aftermath.ts';
import { diskFaults } from './disk-faults.ts';
import type { Fault } from './fault.ts';
import { violations } from './invariants.ts';
import { networkFaults } from './network-faults.ts';
import { untilItWorks } from './patience.ts';
import { processFaults } from './process-faults.ts';
import { link, retrieve, write } from './requests.ts';
import { caughtUp, type Rig, startRig } from './rig.ts';
import { inSandbox } from './sandbox.ts';
import { draw, type Plan, schedule } from './schedule.ts';
import { storeFaults } from './store-faults.ts';
import { startTraffic } from './traffic.ts';

export interface Options extends Plan {
  /** Only the faults whose names match. */
  only?: RegExp;
  /** The folder in which to keep the servers' log. */
  logs?: string;
}

interface Recovery {
  name: string;
  /** From the end of the fault to full service. */
  seconds: number;
}

export interface Outcome {
  /** One for each kind of fault, under `TABLE_HEAD`. */
  rows: string[];
  totals: string;
  /** The kinds of fault that were left out for want of privileges. */
  notInjected: string[];
  /** The promises that were broken. */
  violations: string[];
}

export const TABLE_HEAD = tableHead(
  'Topology',
  'Fault',
  'Times',
  'Retrieval meanwhile',
  'Recovery, median s',
  'Longest s',
);

/** Throws unless every process is ready, and each kind of request succeeds. */
async function inService(rig: Rig): Promise<void> {
  const probes = rig.deployment.servers.map(async ({ url, services }) => {
    const response = await fetch(`${url}/readyz`);
    const body = await response.text();
    if (!response.ok || JSON.parse(body).status !== 'ready') throw new Error(`${services} is not ready: ${body}`);
  });
  await Promise.all(probes);
  await Promise.all([
    retrieve(rig, rig.reader, 'mcp'),
    retrieve(rig, rig.reader, 'rest').then(({ attribution_id }) => link(rig, 'rest', attribution_id)),
    write(rig),
  ]);
  rig.history.checkpoints.push(await textOf(rig.owner.api.getCheckpoint()));
}

async function injectAll(rig: Rig, faults: Fault[], plan: Plan): Promise<Recovery[]> {
  const recoveries: Recovery[] = [];
  await untilItWorks('service', () => inService(rig));
  for (const [number, fault] of schedule(faults, plan).entries()) {
    await sleep(300 * draw(plan.seed, number, 'pause'));
    const began = new Date().toISOString().slice(11, 19);
    await fault.inject(700 + 600 * draw(plan.seed, number, 'outage'));
    const recover = async (): Promise<void> => {
      await fault.supervise?.();
      await inService(rig);
    };
    const seconds = (await timed(() => untilItWorks(`service after "${fault.name}"`, recover))) / 1000;
    recoveries.push({ name: fault.name, seconds });
    const verdict = `in service ${seconds.toFixed(1)} s after it ended`;
    console.log(`${began} ${rig.topology} ${number + 1}: ${fault.name}; ${verdict}`);
  }
  await caughtUp(rig);
  return recoveries;
}

function rowsOf({ topology }: Rig, faults: Fault[], recoveries: Recovery[]): string[] {
  return [...new Map(faults.map(({ name, meanwhile }) => [name, meanwhile]))].flatMap(([name, meanwhile]) => {
    const seconds = recoveries.flatMap((one) => (one.name === name ? one.seconds : []));
    if (seconds.length === 0) return [];
    const times = [0.5, 1].map((share) => percentile(seconds, share).toFixed(1));
    return tableRow(topology, name, seconds.length, meanwhile, ...times);
  });
}

export async function runFaults(t: Teardown, topology: Topology, options: Options): Promise<Outcome> {
  const logFile = join(options.logs ?? (await tempFolder(t)), `${topology}-${options.seed}.log`);
  const rig = await startRig(t, topology, logFile);
  const wanted = [processFaults, storeFaults, networkFaults, diskFaults]
    .flatMap((faultsOf) => faultsOf(rig))
    .filter(({ name }) => options.only?.test(name) ?? true);
  const faults = wanted.filter(({ privileged }) => inSandbox || !privileged);
  const stopTraffic = await startTraffic(rig);
  const recoveries = await injectAll(rig, faults, options).catch(async (error: unknown) => {
    console.error((await readFile(logFile, 'utf8')).slice(-8000));
    throw error;
  });
  await stopTraffic();
  const aftermath = await readAftermath(t, rig);
  const { answers, links, documents, batches, ungranted, revokedStreams, failed } = rig.history;
  const greps = answers.filter(({ kind }) => kind === 'grep');
  const totals = [
    `${recoveries.length} faults`,
    `${answers.length} answers (${greps.length} to greps, ${ungranted.length} to people with no grant)`,
    `${links.length} links`,
    `${documents.length} documents`,
    `${batches.filter(({ to }) => to !== undefined).length} batches`,
    `${revokedStreams.length} revocations on open streams`,
    `${aftermath.records.length} records`,
    `${failed} failed attempts`,
  ];
  return {
    rows: rowsOf(rig, faults, recoveries),
    totals: `${topology}: ${totals.join(', ')}.`,
    notInjected: wanted.flatMap((fault) => (faults.includes(fault) ? [] : fault.name)),
    violations: violations(rig.history, aftermath),
  };
}
