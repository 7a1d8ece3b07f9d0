// Keystone's processes are killed or frozen.
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES } from '@keystone/contracts';
import { replicasOf, type Server } from './deployment.ts';
import { type Fault, faultOf } from './fault.ts';
import { untilItWorks } from './patience.ts';
import { caughtUp, commitEdition, FILES, type Rig } from './rig.ts';

/** The services with one replica that every retrieval needs. The embedded server names none. */
function isVital({ services: [name] }: Server): boolean {
  return name === undefined || name === 'identity' || name === 'governance';
}

function kill(rig: Rig, server: Server, label: string, short: boolean): Fault {
  const meanwhile = isVital(server) ? 'releases nothing' : 'serves';
  return faultOf(rig, { name: `kill -9 ${label}`, meanwhile, short, slow: true }, async () => {
    await server.kill('SIGKILL');
    return () => server.start();
  });
}

function freeze(rig: Rig, server: Server, label: string, more: Pick<Fault, 'short' | 'long'> = {}): Fault {
  return faultOf(rig, { name: `freeze ${label}`, meanwhile: 'releases nothing', ...more }, async () => {
    const pid = server.pid() as number;
    process.kill(pid, 'SIGSTOP');
    return () => process.kill(pid, 'SIGCONT');
  });
}

function midSync(rig: Rig, server: Server, label: string): Fault {
  const { owner, source_id } = rig;
  /** False when the sync ended before it was seen to be indexing. */
  async function startSync(): Promise<boolean> {
    await caughtUp(rig);
    await commitEdition(rig);
    await untilItWorks('a sync to be accepted', () => owner.api.syncSource({ source_id }));
    for (; ; await sleep(20)) {
      const { status, progress } = await untilItWorks('the source', () => owner.api.getSource({ source_id }));
      if (status === 'ready' || status === 'failed') return false;
      if (progress?.phase === 'indexing' && progress.files_done < FILES) return true;
    }
  }
  const killing = kill(rig, server, `${label} mid-sync`, true);
  async function inject(outageMs: number): Promise<void> {
    await untilItWorks('a sync to interrupt', async () => {
      if (!(await startSync())) throw new Error('Each one ended too soon.');
    });
    await killing.inject(outageMs);
  }
  return { ...killing, place: 'first', inject };
}

export function processFaults(rig: Rig): Fault[] {
  const { deployment } = rig;
  const [indexer] = replicasOf(deployment, 'indexer');
  if (rig.topology === 'embedded') {
    const label = 'the server';
    return [midSync(rig, indexer, label), kill(rig, indexer, label, true), freeze(rig, indexer, label)];
  }
  const [governance] = replicasOf(deployment, 'governance');
  return [
    midSync(rig, indexer, 'indexer'),
    ...SERVICE_NAMES.map((name) => {
      const [first, second] = replicasOf(deployment, name);
      return second ? kill(rig, second, `one ${name} of two`, true) : kill(rig, first, name, false);
    }),
    freeze(rig, governance, 'governance', { short: true }),
    freeze(rig, governance, 'governance past the time-out', { long: true }),
  ];
}
