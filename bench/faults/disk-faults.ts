// A disk is filled, and stays full until a write has been refused.
import { hasCode } from '@keystone/contracts';
import { holdRequests } from '@keystone/testkit';
import { replicasOf } from './deployment.ts';
import { type Disk, fill } from './disk.ts';
import { type Fault, faultOf } from './fault.ts';
import { untilItWorks } from './patience.ts';
import { push } from './requests.ts';
import { caughtUp, commitEdition, type Rig } from './rig.ts';

/** Less than one of the embedded database's WAL files. */
const NEARLY_NONE = 14 * 1024 ** 2;
const PADDING_BYTES = 20_000;

async function pushUntilRefused(rig: Rig, isRefusal = (_: unknown): boolean => true): Promise<void> {
  await untilItWorks('a batch to be refused', () =>
    push(rig, PADDING_BYTES).then(
      () => Promise.reject(new Error('Each one was stored.')),
      (error: unknown) => isRefusal(error) || Promise.reject(error),
    ),
  );
}

/** Fills the disk once a sync has been accepted, and holds that sync's fetch back until then. */
async function fillBeforeSync(rig: Rig, disk: Disk, leftBytes?: number): Promise<() => void> {
  const { owner, source_id, repo } = rig;
  await caughtUp(rig);
  const held = holdRequests(repo.server);
  await commitEdition(rig);
  await untilItWorks('a sync to be accepted', () => owner.api.syncSource({ source_id }));
  const free = fill(disk, leftBytes);
  held.release();
  return free;
}

export function diskFaults(rig: Rig): Fault[] {
  const { deployment, owner, source_id } = rig;
  const { postgres } = deployment;
  const [indexer] = replicasOf(deployment, 'indexer');
  const facts = { short: true, privileged: true };
  if (!postgres) {
    async function refusing(free: () => void): Promise<() => void> {
      await pushUntilRefused(rig, (error) => hasCode(error, 'storage.full'));
      return free;
    }
    return [
      faultOf(
        rig,
        { name: 'leave 14 MB on the disk, before a sync', meanwhile: 'may fail', slow: true, ...facts },
        async () => refusing(await fillBeforeSync(rig, indexer.disk, NEARLY_NONE)),
      ),
      faultOf(rig, { name: 'fill the disk', meanwhile: 'may fail', ...facts }, () => refusing(fill(indexer.disk))),
    ];
  }

  // Postgres ends itself when it can write no WAL.
  const supervise = (): Promise<void> => postgres.primary.service.start();
  return [
    faultOf(rig, { name: "fill Postgres's disk", meanwhile: 'may fail', supervise, slow: true, ...facts }, async () => {
      const free = fill(postgres.primary.disk);
      await pushUntilRefused(rig);
      return free;
    }),
    faultOf(
      rig,
      { name: "fill the indexer's disk", meanwhile: 'serves', place: 'last', slow: true, ...facts },
      async () => {
        const free = await fillBeforeSync(rig, indexer.disk);
        await untilItWorks('the sync to fail', async () => {
          const { status } = await owner.api.getSource({ source_id });
          if (status !== 'failed') throw new Error(`The source is ${status}.`);
        });
        return free;
      },
    ),
  ];
}
