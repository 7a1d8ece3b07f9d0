import { setTimeout as sleep } from 'node:timers/promises';
import { untilItWorks } from './patience.ts';
import { retrieve } from './requests.ts';
import type { Rig } from './rig.ts';

export interface Fault {
  name: string;
  /** What retrieval must do while the fault lasts. */
  meanwhile: 'serves' | 'releases nothing' | 'may fail';
  /** Whether the short form has it. */
  short?: boolean;
  /** It outlasts Keystone's time-outs. */
  long?: boolean;
  /** It waits for a process to start, a sync or a pause in writes, so few rounds have it. So it is with a long one. */
  slow?: boolean;
  /** A fault that disturbs a sync opens or closes its round, so that the sync has time to resume before the next. */
  place?: 'first' | 'last';
  /** It needs namespaces or a mount. */
  privileged?: boolean;
  /** Does the damage, waits, and undoes only that: a killed process is started again, as a supervisor would. */
  inject(outageMs: number): Promise<void>;
  /** Starts a process that may have ended itself. It is called until service returns. */
  supervise?(): Promise<void>;
}

/** Longer than a service waits for a decision, and than either end of a Postgres connection waits for a lost peer. */
const LONG_MS = 16_000;

/** Waits while a fault is in place, and holds retrieval to what the fault allows. */
export async function outage(rig: Rig, { name, meanwhile, long }: Fault, outageMs: number): Promise<void> {
  const from = performance.now();
  await sleep(outageMs + (long ? LONG_MS : 0));
  if (meanwhile === 'releases nothing') rig.history.blackouts.push({ fault: name, from, to: performance.now() });
  if (meanwhile === 'serves')
    await untilItWorks(`a retrieval during "${name}"`, () => retrieve(rig, rig.reader, 'mcp'));
}

/** A fault whose `damage` gives the way to undo it. */
export function faultOf(rig: Rig, facts: Omit<Fault, 'inject'>, damage: () => Promise<() => unknown>): Fault {
  const fault: Fault = {
    ...facts,
    async inject(outageMs) {
      const undo = await damage();
      await outage(rig, fault, outageMs);
      await undo();
    },
  };
  return fault;
}
