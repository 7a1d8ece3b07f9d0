import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { addSource, operatorOf, startDeployment } from '@keystone/testkit';
import { residentMegabytes, tableHead, tableRow } from '../load/usage.ts';

const MOST_MEGABYTES = 450;
const IDLE_MS = 45_000;

/** The resident memory of an idle embedded server that has made its database and been used a little. */
export async function measureMemory(): Promise<boolean> {
  const deployment = await startDeployment({ topology: 'embedded' });
  try {
    const [server] = deployment.processes;
    if (!server) throw new Error('The deployment has no process.');
    // A test deployment starts from a copy of a database, and making one is part of what is measured.
    await server.kill();
    await rm(deployment.dataDir, { recursive: true });
    await server.start();
    const started = residentMegabytes(server.pid());
    await sleep(IDLE_MS);
    const unused = residentMegabytes(server.pid());

    const operator = await operatorOf(deployment);
    const { api } = operator;
    const { id: space_id } = await api.createSpace({ name: 'Small' });
    await addSource(operator, space_id, { 'refund.ts': 'export function refund() {}' });
    await api.createDocument({ space_id, title: 'Refunds', body: 'A refund takes five days.' });
    await api.retrieve({ space_id, query: 'refund' });
    await api.grep({ space_id, pattern: 'refund' });
    const used = residentMegabytes(server.pid());
    await sleep(IDLE_MS);
    const idle = residentMegabytes(server.pid());

    console.log(tableHead('Resident memory of the embedded server, MB', 'Measured', 'Target'));
    console.log(tableRow('When its first start ends', started, ''));
    console.log(tableRow(`Idle for ${IDLE_MS / 1000} seconds after that`, unused, MOST_MEGABYTES));
    console.log(tableRow('After a sync, a document, a retrieval and a grep', used, ''));
    console.log(tableRow(`Idle for ${IDLE_MS / 1000} seconds after those`, idle, MOST_MEGABYTES), '\n');
    return Math.max(unused, idle) <= MOST_MEGABYTES;
  } finally {
    await deployment.stop();
  }
}
