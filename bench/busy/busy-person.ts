// The busy person's client. It has its own process, so that sending does not delay the client that is timed.
import { setPriority } from 'node:os';
import { createClient } from '@keystone/client';
import { type Places, WORKLOADS, type WorkloadName } from './workloads.ts';

/** A real client has a machine of its own. */
const NICENESS = 10;

export type Order = { prepare: WorkloadName; url: string; token: string; places: Places } | 'send';

setPriority(NICENESS);
let send: (() => Promise<unknown>) | undefined;
process.on('message', async (order: Order) => {
  if (order === 'send') await send?.();
  else send = await WORKLOADS[order.prepare](createClient(order), order.places);
  process.send?.('done');
});
process.once('disconnect', () => process.exit());
