import { mkdir } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import type { Teardown, Topology } from '@keystone/testkit';
import { machine } from '../load/usage.ts';
import { runFaults, TABLE_HEAD } from './run.ts';
import { furnishSandbox, inSandbox, runInSandbox, sandboxRefusal } from './sandbox.ts';

const USAGE = `Usage: KEYSTONE_TEST_BIN=DIR npm run bench:faults -- [--short | --faults N] [--seed 1]
  [--topology split|embedded] [--only PATTERN] [--logs FOLDER]`;
const USUAL_COUNT: Record<Topology, number> = { split: 100, embedded: 25 };
const SHOWN = 20;

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    faults: { type: 'string' },
    seed: { type: 'string', default: '1' },
    topology: { type: 'string' },
    only: { type: 'string' },
    logs: { type: 'string' },
  },
});
const { short, faults, seed, logs } = values;
const topologies = (['split', 'embedded'] as const).filter((name) => name === (values.topology ?? name));
const lacksTools = topologies.includes('split') && !process.env.KEYSTONE_TEST_BIN;
if (topologies.length === 0 || lacksTools || (faults !== undefined && (short || !/^[1-9]\d*$/.test(faults)))) {
  console.error(USAGE);
  process.exit(2);
}
const only = values.only === undefined ? undefined : new RegExp(values.only);

// The servers are stopped on exit, which a signal would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
const refusal = inSandbox ? undefined : await sandboxRefusal();
if (inSandbox) await furnishSandbox();
else if (refusal === undefined) process.exit(await runInSandbox());
if (logs) await mkdir(logs, { recursive: true });

const steps: (() => unknown)[] = [];
const t: Teardown = { teardown: (step) => void steps.unshift(step) };

console.log(`Seed ${seed}. ${machine()}`);
const runs = await Promise.allSettled(
  topologies.map((name) =>
    runFaults(t, name, { seed, only, logs, count: short ? undefined : Number(faults ?? USUAL_COUNT[name]) }),
  ),
);
const broken = runs.flatMap((run, index) => {
  if (run.status === 'rejected') return `${topologies[index]}: ${run.reason?.stack}`;
  return run.value.violations.map((violation) => `${topologies[index]}: ${violation}`);
});
const outcomes = runs.flatMap((run) => (run.status === 'fulfilled' ? run.value : []));
console.log([TABLE_HEAD, ...outcomes.flatMap(({ rows }) => rows), ...outcomes.map(({ totals }) => totals)].join('\n'));
console.log(machine());
const notInjected = outcomes.flatMap((outcome) => outcome.notInjected);
if (notInjected.length > 0)
  console.log(`Not injected, for want of root, iproute2 or util-linux (${refusal}):\n- ${notInjected.join('\n- ')}`);
console.log(
  broken.length > 0 ? `${broken.length} broken:\n${broken.slice(0, SHOWN).join('\n')}` : 'Every invariant held.',
);
// A sandbox takes its processes and files with it.
if (!inSandbox) for (const step of steps) await step();
// A run that gave up has left its clients running.
process.exit(broken.length > 0 ? 1 : 0);
