// Postgres or Redis stops, or Postgres fails over.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { type Fault, faultOf } from './fault.ts';
import { moveAddress, partition } from './network.ts';
import type { Rig } from './rig.ts';
import { POSTGRES_ADDRESS, type Postgres, type PostgresServer, promote, type Store, startStandby } from './stores.ts';

/** The "immediate" shutdown writes no checkpoint, so the next start is a crash recovery. */
const CRASH = 'SIGQUIT';

async function halt({ service }: Store, signal?: NodeJS.Signals): Promise<() => Promise<void>> {
  if (signal) process.kill(service.pid() as number, signal);
  await service.halt();
  return service.start;
}

/** The old primary is lost with all that it had not replicated, and its host comes back as the new standby. */
function failover(rig: Rig, postgres: Postgres): Fault {
  const name = 'fail over to the standby';
  async function inject(outageMs: number): Promise<void> {
    const [old, next] = [postgres.primary, postgres.standby as PostgresServer];
    // It first goes on alone, when an asynchronous standby would miss commits that were acknowledged.
    const rejoinStandby = await partition([old.host], [next.host]);
    const from = performance.now();
    await sleep(outageMs / 2);
    // Its host vanishes, so that no connection is closed.
    const rejoinKeystone = await partition(
      [old.host],
      rig.deployment.servers.map(({ host }) => host),
    );
    await halt(old, CRASH);
    await old.service.stop();
    // The address moves early, so that Keystone meets a server that is still read-only.
    await moveAddress(POSTGRES_ADDRESS, next.host, old.host);
    await rejoinKeystone();
    await sleep(outageMs / 2);
    await promote(next);
    await rejoinStandby();
    rig.history.blackouts.push({ fault: name, from, to: performance.now() });
    Object.assign(postgres, { primary: next, standby: await startStandby(old, next) });
  }
  return { name, meanwhile: 'releases nothing', short: true, privileged: true, inject };
}

export function storeFaults(rig: Rig): Fault[] {
  const { postgres, redis } = rig.deployment;
  if (!postgres || !redis) return [];
  const dark = { meanwhile: 'releases nothing' } as const;
  return [
    faultOf(rig, { name: 'restart Postgres', ...dark, short: true }, () => halt(postgres.primary)),
    faultOf(rig, { name: 'crash Postgres', ...dark }, () => halt(postgres.primary, CRASH)),
    faultOf(rig, { name: 'stop the standby', ...dark, privileged: true }, () => halt(postgres.standby as Store)),
    failover(rig, postgres),
    faultOf(rig, { name: 'stop Redis', meanwhile: 'serves', short: true }, () => halt(redis)),
    faultOf(rig, { name: 'flush Redis', meanwhile: 'serves', short: true }, async () => {
      const client = new Redis(redis.service.url);
      await client.flushall().finally(() => client.disconnect());
      return () => undefined;
    }),
  ];
}
