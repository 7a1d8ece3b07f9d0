import { cp, mkdtemp, rm, truncate } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  addPerson,
  addSource,
  consoleTab,
  eventually,
  launchBrowser,
  operatorOf,
  outcome,
  ownDeployment,
  runCli,
  withoutBrowser,
} from '@keystone/testkit';
import t from 'tap';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const FILES = {
  'src/invoice.ts': 'export function totalOf(lines) {\n  return lines.reduce((sum, line) => sum + line.price, 0);\n}\n',
  'src/garage.ts':
    '// Refuels every truck in the fleet.\nexport function refuel(trucks) {\n  trucks.forEach(pump);\n}\n',
  'src/kitchen.ts':
    '// Kneads the dough, and bakes it in the oven.\nexport function bake(dough) {\n  oven(dough);\n}\n',
  'test/kitchen.test.ts': 'test("bakes", () => bake(dough));\n',
};
const QUESTION = 'where do lorries get petrol?';

/** How a process reaches Hugging Face on this machine. */
const network = Object.fromEntries(
  ['HF_ENDPOINT', 'NODE_EXTRA_CA_CERTS', 'HTTPS_PROXY', 'https_proxy', 'NO_PROXY', 'no_proxy'].flatMap((name) =>
    process.env[name] ? [[name, process.env[name]]] : [],
  ),
);
const skip = !process.env.KEYSTONE_TEST_MODEL && 'KEYSTONE_TEST_MODEL is not set, and this downloads a model';

t.test('a real model, in the server’s own process', { skip }, async (t) => {
  // Unoptimised WebAssembly suits a database that a test uses briefly, but makes a model ten times slower.
  delete process.env.KEYSTONE_TEST_SHORT_LIVED;
  const env = { ...network, KEYSTONE_EMBEDDING_TIMEOUT_MS: '60000', KEYSTONE_EMBEDDING_THREADS: '1' };
  const others = ['mcp-gateway', 'identity', 'governance', 'attribution-worker', 'collaboration', 'console'];
  const deployment = await ownDeployment(t, {
    env,
    processes: [
      [...others, 'indexer'],
      ['retrieval', 'context-agent'],
    ],
  });
  const operator = await operatorOf(deployment);
  const ana = await addPerson(operator, 'ana', 'admin');
  const { id: space_id } = await operator.api.createSpace({ name: 'Shop' });
  const { id: source_id } = await addSource(operator, space_id, FILES);
  const ask = async (query) => {
    const { passages, notices } = await operator.api.retrieve({ query, space_id });
    return { best: passages[0]?.path, said: notices.map(({ code, message }) => `${code} ${message}`).join('\n') };
  };
  const byMeaning = () => eventually(async () => (await ask(QUESTION)).best);
  const model = (...args) => runCli(['model', ...args], { as: operator });

  await t.test('it is off until the operator turns it on, with one command', async (t) => {
    t.match(await ask(QUESTION), { best: undefined, said: /keystone model on/ });
    t.equal(await outcome(ana.api.turnModelOn({})), '403 policy.denied');
    t.match(await model('on'), { code: 0, stdout: `Search by meaning is on, with ${MODEL}, for 3 passages.` });
    t.equal(await byMeaning(), 'src/garage.ts');
    t.equal((await ask('how is bread made?')).best, 'src/kitchen.ts');
    t.has(await operator.api.getSourceEmbeddings({ source_id }), { status: 'ready', total: 3, embedded: 3 });
    t.equal((await operator.api.getCapabilities()).embeddings, true);
  });

  await t.test('a context agent and its firewall use it too', async (t) => {
    const item = (decision, reason) =>
      ana.api.createItem({ claim: { decision, reason, confidence: 1 }, classification: 'team' });
    await item('We dropped the Redis cache', 'It served stale invoices');
    await item('Releases go out on Tuesdays', 'Nobody wants to be paged at the weekend');
    const answer = async (message) => (await operator.api.askAgent({ user_id: ana.id, message })).answer;
    await eventually(async () => (await answer('Which day do we ship new versions?')).includes('Tuesdays'));
    t.match(await answer('Why did we drop MongoDB?'), 'nothing that I can share');
    await ana.api.createConclusion({ label: 'The firm is running out of money' });
    const disclosable = async (claim) =>
      (await operator.api.checkDisclosure({ user_id: ana.id, claim, purpose: 'Planning' })).disclosable;
    t.equal(await disclosable('The company is almost out of cash.'), false);
    t.equal(await disclosable('The company picnic is in June.'), true);
  });

  await t.test('a folder works with no hub, and a damaged one leaves keyword search running', async (t) => {
    const folder = await mkdtemp(join(tmpdir(), 'keystone-model-'));
    t.teardown(() => rm(folder, { recursive: true }));
    const copy = () => cp(join(deployment.dataDir, 'models', MODEL), folder, { recursive: true });
    await copy();
    await truncate(join(folder, 'onnx/model_quantized.onnx'), 1000);
    const failed = await model('on', folder);
    t.match(failed.stderr, /model_quantized.onnx is damaged or missing/);
    t.not(failed.code, 0);
    const meanwhile = await eventually(async () => {
      const answer = await ask('which function bakes?');
      return answer.said !== '' && answer;
    });
    t.match(meanwhile, { best: 'src/kitchen.ts', said: /context.embeddings.unavailable/ });
    await copy();
    t.match(await model('on', folder), { code: 0, stdout: /for 3 passages/ });
    t.equal(await byMeaning(), 'src/garage.ts');
    t.match(await model('off'), { stdout: /is off/ });
    await eventually(async () => !(await operator.api.getCapabilities()).embeddings);
    t.equal((await ask(QUESTION)).best, undefined);
  });

  await t.test('a button in Start does the same', { skip: withoutBrowser }, async (t) => {
    const { page, open, faults } = await consoleTab(await launchBrowser(t), operator);
    await open('start');
    await page.getByRole('button', { name: 'Turn on search by meaning' }).click();
    await page.getByText(`On, with ${MODEL}.`).waitFor();
    t.equal(await byMeaning(), 'src/garage.ts');
    t.same(faults, []);
  });

  await t.test('the setting outranks the command, and runs a model that has only safetensors', async (t) => {
    const KEYSTONE_EMBEDDING_LOCAL = 'sentence-transformers/all-MiniLM-L6-v2';
    await Promise.all(deployment.processes.map((one) => one.kill()));
    await Promise.all(deployment.processes.map((one) => one.start({ KEYSTONE_EMBEDDING_LOCAL })));
    const status = () => operator.api.getEmbeddingModel().catch(() => ({}));
    await eventually(async () => ['ready', 'failed'].includes((await status()).status));
    t.has(await status(), { status: 'ready', model: KEYSTONE_EMBEDDING_LOCAL, chosen_by: 'settings', embedded: 3 });
    t.equal(await byMeaning(), 'src/garage.ts');
    t.equal(await outcome(operator.api.turnModelOff()), '409 embedding_model.fixed');
  });
});
