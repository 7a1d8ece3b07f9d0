import { join } from 'node:path';
import { allItems } from '@keystone/client';
import { runCli, type Teardown, tempFolder } from '@keystone/testkit';
import type { Aftermath } from './invariants.ts';
import { untilItWorks } from './patience.ts';
import { PUSHED } from './requests.ts';
import type { Rig } from './rig.ts';

/** Reads back through the API, and runs the shipped verifier against every checkpoint that was held along the way. */
export async function readAftermath(t: Teardown, { owner, space_id, history }: Rig): Promise<Aftermath> {
  const retrievable = new Set<string>();
  for (const { id, word } of history.documents) {
    const { context } = await untilItWorks('a document', () =>
      owner.api.retrieve({ space_id, query: word, token_budget: 256 }),
    );
    if (context.includes(`called ${word}`)) retrievable.add(id);
  }
  const pushed = new Map<string, number>();
  const lines = await allItems((cursor) =>
    untilItWorks('the batches', () => owner.api.grep({ space_id, pattern: PUSHED, cursor, token_budget: 16_000 })),
  );
  for (const line of lines) {
    const word = ('text' in line && line.text.split(PUSHED)[1]) || '';
    pushed.set(word, (pushed.get(word) ?? 0) + 1);
  }
  const records = await allItems((cursor) =>
    untilItWorks('the log', () => owner.api.listEvidenceRecords({ cursor, limit: 1000 })),
  );

  const held = Object.fromEntries([...new Set(history.checkpoints)].entries());
  const folder = await tempFolder(t, held);
  const flags = Object.keys(held).flatMap((name) => ['--checkpoint', join(folder, name)]);
  const { code, stderr } = await runCli(['audit', 'verify', ...flags], { as: owner });
  return { records, retrievable, pushed, refutation: code === 0 ? undefined : stderr };
}
