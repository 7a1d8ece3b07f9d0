import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { addPerson } from '@keystone/testkit';
import { commitCorpus, gatherFiles } from '../speed/corpus.ts';
import { Product } from '../speed/product.ts';
import { QUERIES } from '../speed/queries.ts';
import { compare } from './compare.ts';
import type { Target } from './k6.ts';
import { soak } from './soak.ts';
import { machine } from './usage.ts';

const USAGE = 'Usage: KEYSTONE_TEST_BIN=DIR npm run bench:load -- [--seconds 5] [--soak MINUTES [--rate 20]] FOLDER...';
const FILES = 1000;
/** Enough for that many files of ordinary size. */
const CHUNKS = 15_000;
/** One for each client, since one person's concurrent requests share their rows. */
const PEOPLE = 128;

async function prepare(product: Product, folders: string[], scratch: string): Promise<Target> {
  const files = (await gatherFiles(folders, CHUNKS)).slice(0, FILES);
  const corpus = await commitCorpus(files, join(scratch, 'repository'));
  const { operator, deployment } = product;
  const { space_id, repo_url } = await operator.api.getSource({ source_id: await product.index(corpus) });
  const target: Target = {
    url: `${deployment.url}/api/v1/context/retrieve`,
    repoUrl: `${repo_url}`,
    tokens: [],
    scratch,
  };
  for (let number = 0; number < PEOPLE; number++) {
    const { id, api, token } = await addPerson(operator, `person${number}`);
    await operator.api.setGrant({ space_id, principal_id: id, role: 'reader' });
    // An empty answer is cheap, so make sure that none of these people gets only those.
    const { passages } = await api.retrieve({ repo_url: target.repoUrl, query: 'return error value' });
    if (passages.length === 0) throw new Error('A reader found nothing in the repository.');
    target.tokens.push(token);
  }
  console.log(`${files.length} files, ${corpus.chunks} chunks, ${PEOPLE} people and ${QUERIES.length} queries.`);
  return target;
}

const { values, positionals: folders } = parseArgs({
  options: {
    seconds: { type: 'string', default: '5' },
    soak: { type: 'string' },
    rate: { type: 'string', default: '20' },
  },
  allowPositionals: true,
});
if (folders.length === 0 || !Object.values(values).every((one) => Number(one) > 0) || !process.env.KEYSTONE_TEST_BIN) {
  console.error(USAGE);
  process.exit(2);
}

const scratch = await mkdtemp(join(await realpath(tmpdir()), 'keystone-load-'));
const product = await Product.start();
try {
  const target = await prepare(product, folders, scratch);
  console.log(machine());
  const missed = values.soak
    ? await soak(product.deployment, target, Number(values.rate), Number(values.soak))
    : await compare(product.deployment, target, Number(values.seconds));
  console.log([machine(), ...missed.map((line) => `Missed: ${line}`)].join('\n'));
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  await product.stop();
  await rm(scratch, { recursive: true, force: true });
}
