import { setTimeout as sleep } from 'node:timers/promises';
import { operatorOf, startDeployment } from '@keystone/testkit';
import { tableHead, tableRow } from '../load/usage.ts';
import { folderBytes, growthDuring, MB, timed } from './measures.ts';

/** The write-ahead log needs this much whatever is deleted. */
const MOST_GROWTH = 64 * MB;
const POLL_MS = 500;

/** Indexes the checkout in the embedded database, deletes its space, and watches the folder until it is purged. */
export async function measureDeletion(checkout: string): Promise<boolean> {
  const deployment = await startDeployment({ topology: 'embedded', env: { KEYSTONE_SOURCE_ROOTS: checkout } });
  try {
    const { api } = await operatorOf(deployment);
    const { id: space_id } = await api.createSpace({ name: 'Large' });
    const { id } = await api.createSource({ space_id, kind: 'folder', url: checkout });
    await until(async () => {
      const { status, error } = await api.getSource({ source_id: id });
      if (status === 'failed') throw new Error(`The source failed: ${error}`);
      return status === 'ready';
    });
    const before = folderBytes(deployment.dataDir);

    const isPurged = async (): Promise<boolean> =>
      /^keystone_sources_purging 0$/m.test(await (await fetch(`${deployment.url}/metrics`)).text());
    let [hidden, purged] = [0, 0];
    const { end, peak } = await growthDuring(deployment.dataDir, async () => {
      hidden = await timed(() => api.deleteSpace({ space_id }));
      purged = await timed(() => until(isPurged));
    });
    console.log(tableHead('Deleting the space of the checkout', 'Measured', 'Target'));
    console.log(tableRow('The data folder before, MB', before / MB, ''));
    console.log(tableRow('Its growth at the peak, MB', peak / MB, MOST_GROWTH / MB));
    console.log(tableRow('The data folder when the purge ends, MB', (before + end) / MB, ''));
    console.log(tableRow('The call, which hides the space, ms', hidden, ''));
    console.log(tableRow('The purge, s', purged / 1000, ''), '\n');
    return peak <= MOST_GROWTH;
  } finally {
    await deployment.stop();
  }
}

/** It has no time limit, since the checkout may be of any size. */
async function until(isSo: () => Promise<boolean>): Promise<void> {
  while (!(await isSo())) await sleep(POLL_MS);
}
