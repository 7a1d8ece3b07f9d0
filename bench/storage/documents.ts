import { operatorOf, startDeployment } from '@keystone/testkit';
import { tableHead, tableRow } from '../load/usage.ts';
import { gitLines, growthDuring, MB, median, timed } from './measures.ts';

const WRITES = 2000;
const EDITS = 500;
const LENGTH = 2000;
const MEMORY_LENGTH = 300;
const COMPARED = 100;
const MOST_GROWTH = 100 * MB;
const MOST_SLOWDOWN = 2;

/** Writes small documents and memories one by one to the embedded database. Their text is cut from the checkout. */
export async function measureDocuments(checkout: string): Promise<boolean> {
  const text = gitLines(checkout, 'grep', '-I', '-h', '.', 'HEAD').join('\n');
  const textOf = (number: number, length: number): string => {
    const start = (number * length) % (text.length - length);
    return text.slice(start, start + length).toWellFormed();
  };
  const growths: number[] = [];
  async function row(name: string, dataDir: string, count: number, write: (number: number) => unknown): Promise<void> {
    const { end, peak } = await growthDuring(dataDir, async () => {
      for (let number = 0; number < count; number++) await write(number);
    });
    growths.push(peak);
    console.log(tableRow(name, end / MB, peak / MB, MOST_GROWTH / MB));
  }
  const start = (): ReturnType<typeof startDeployment> => startDeployment({ topology: 'embedded' });
  console.log(tableHead('Growth of the data folder, MB', 'At the end', 'At its peak', 'Target'));

  const forMemories = await start();
  try {
    const { api } = await operatorOf(forMemories);
    const { id: space_id } = await api.createSpace({ name: 'Memories' });
    await row(`${WRITES} memories of ${MEMORY_LENGTH} characters`, forMemories.dataDir, WRITES, (number) =>
      api.saveMemory({ space_id, text: `Note ${number}: ${textOf(number, MEMORY_LENGTH)}` }),
    );
  } finally {
    await forMemories.stop();
  }

  const deployment = await start();
  try {
    const { api } = await operatorOf(deployment);
    const [full, empty] = [await api.createSpace({ name: 'Full' }), await api.createSpace({ name: 'Empty' })];
    const write = (space_id: string, number: number): Promise<{ id: string }> =>
      api.createDocument({ space_id, title: `Note ${number}`, body: textOf(number, LENGTH) });
    const ids: string[] = [];
    await row(`${WRITES} documents of ${LENGTH} characters`, deployment.dataDir, WRITES, async (number) =>
      ids.push((await write(full.id, number)).id),
    );
    await row(`Then ${EDITS} edits, spread over them`, deployment.dataDir, EDITS, (number) =>
      api.updateDocument({
        document_id: ids[(number * 131) % WRITES] as string,
        body: textOf(WRITES + number, LENGTH),
      }),
    );

    const [inFull, inEmpty]: [number[], number[]] = [[], []];
    for (let number = WRITES; number < WRITES + COMPARED; number++) {
      inFull.push(await timed(() => write(full.id, number)));
      inEmpty.push(await timed(() => write(empty.id, number)));
    }
    const slowdown = median(inFull) / median(inEmpty);
    console.log(`\n${tableHead('Time', 'Measured', 'Target')}`);
    console.log(tableRow('One more write, against one to a new space', slowdown, MOST_SLOWDOWN), '\n');
    return Math.max(...growths) <= MOST_GROWTH && slowdown <= MOST_SLOWDOWN;
  } finally {
    await deployment.stop();
  }
}
