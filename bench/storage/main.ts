import { realpath } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { machine } from '../load/usage.ts';
import { measureDeletion } from './deletion.ts';
import { measureDocuments } from './documents.ts';
import { measureMemory } from './memory.ts';
import { measureReaders } from './readers.ts';
import { measureRefs } from './refs.ts';

const USAGE =
  'Usage: KEYSTONE_TEST_BIN=DIR npm run bench:storage -- [--only refs|documents|readers|deletion|memory] CHECKOUT';

const { values, positionals } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true });
const parts = Object.entries({
  refs: measureRefs,
  documents: measureDocuments,
  readers: measureReaders,
  deletion: measureDeletion,
  memory: measureMemory,
}).filter(([name]) => name === (values.only ?? name));
if (!positionals[0] || parts.length === 0) {
  console.error(USAGE);
  process.exit(2);
}
const checkout = await realpath(positionals[0]);
const met: boolean[] = [];
for (const [, measure] of parts) met.push(await measure(checkout));
console.log(machine());
process.exit(met.every(Boolean) ? 0 : 1);
