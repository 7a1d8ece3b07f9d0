// Promise 10, read from the stopped deployment's database, and then promise 5, once that database is damaged.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  addSource,
  callTool,
  eventually,
  newKey,
  outcome,
  runCli,
  startOrg,
  tempFolder,
  textOf,
} from '@keystone/testkit';
import t from 'tap';
import { furnishPerson, furnishSpace, homeOf } from './furnish.ts';
import { everySample, READABLE_EVERY_WAY } from './readings.ts';
import { dump, finderIn, whileStopped } from './traces.ts';
import { deploymentWithModels, embedded } from './with-models.ts';

const { deployment } = await deploymentWithModels(t);

async function wordsFound({ api }) {
  const { context } = await api.retrieve({ query: 'refund', scope: 'all', token_budget: 32_000 });
  return [...new Set(context.match(/[a-z]+word/g))].sort();
}

// Each thing has a word of its own. Only the ones that say `kept` are not deleted.
const { owner, leaver, stayer } = await startOrg(deployment, { leaver: 'member', stayer: 'member' });
const { id: space_id } = await owner.api.createSpace({ name: 'Kept' });
const [kept, single, space, personal] = await Promise.all([
  furnishSpace(owner, space_id, 'refund keptword'),
  furnishSpace(owner, space_id, 'refund singleword'),
  furnishSpace(owner, (await owner.api.createSpace({ name: 'spaceword' })).id, 'refund spaceword'),
  furnishSpace(leaver, await homeOf(leaver, 'personal'), 'refund personword'),
]);
const own = await furnishPerson(owner, stayer, 'refund itemword');
await owner.api.retrieve({ query: 'refund', share_id: own.share_id });
await furnishPerson(leaver, owner, 'refund personword');
await owner.api.updateUser({ user_id: leaver.id, name: 'personword' });
await Promise.all([embedded(owner), embedded(leaver)]);
await leaver.api.retrieve({ query: 'queryword' });
await owner.api.updateDocument({ document_id: single.document_id, title: 'editedword', body: 'refund editedword' });
for (const body of ['refund earlierword', 'refund pushedword']) {
  const ticket = { key: 'pushedword', title: 'pushedword', url: 'https://desk.example.com/pushedword', body };
  await owner.api.batchDocuments({ space_id, upsert: [{ ...ticket, readers: [owner.id] }] });
}
const key = await newKey(owner);
const byKey = { space_id: await homeOf(owner, 'organisation') };
byKey.source_id = (await addSource(owner, byKey.space_id, { 'toolword.md': 'refund toolword' })).id;
byKey.id = (await key.call('create_content', { title: 'contentword', body: 'refund contentword' })).id;
await key.call('publish_content', { id: byKey.id });
await embedded(owner);
// This also fills the caches.
const before = await wordsFound(owner);
const checkpoint = join(await tempFolder(t), 'checkpoint');
await writeFile(checkpoint, await textOf(owner.api.getCheckpoint()));

await key.call('remove_source', { source_id: byKey.source_id });
await key.call('delete_content', { id: byKey.id });
for (const route of [
  'deleteSource',
  'deleteDocument',
  'forgetMemory',
  'releaseClaim',
  'deleteLens',
  'deleteAgentFile',
]) {
  await owner.api[route](single);
}
for (const route of [
  'deleteItem',
  'deleteConclusion',
  'deleteHandoff',
  'deletePairSession',
  'revokeShare',
  'withdrawAccessRequest',
  'withdrawGrantRequest',
]) {
  await owner.api[route](own);
}
await owner.api.batchDocuments({ space_id, delete: ['pushedword'] });
await owner.api.deleteSpace(space);
await owner.api.deleteUser({ user_id: leaver.id });
const RETRIEVABLE = ['contentword', 'editedword', 'pushedword', 'singleword', 'spaceword', 'toolword'];
const DELETED = [...RETRIEVABLE, 'earlierword', 'itemword', 'personword', 'queryword', leaver.email];

const afterwards = await wordsFound(owner);
const verified = await runCli(['audit', 'verify', '--checkpoint', checkpoint], { as: owner });
const hasClone = ({ source_id }) => existsSync(join(deployment.dataDir, 'clones', source_id));
// A deleted space's clones go with the next sweep.
await eventually(() => ![space, personal].some(hasClone), 'the clones to go');

// A stricter DLP policy keeps originals. Only those of `strict.owner` outlive the deletions.
const strict = await startOrg(deployment, { leaver: 'member' });
const newSpace = async () => (await strict.owner.api.createSpace({ name: 'Strict' })).id;
async function rewritten({ api }, space_id) {
  const text = 'hiddenword';
  return {
    space_id,
    document_id: (await api.createDocument({ space_id, title: 'Note', body: text })).id,
    claim_id: (await api.createClaim({ space_id, task: text })).id,
    item_id: (await api.createItem({ claim: { decision: text, reason: '', confidence: 1 } })).id,
  };
}
const [outliving, deletedSingly, inDeletedSpace, leavers] = [
  await rewritten(strict.owner, await newSpace()),
  await rewritten(strict.owner, await newSpace()),
  await rewritten(strict.owner, await newSpace()),
  await rewritten(strict.leaver, await homeOf(strict.leaver, 'personal')),
];
await strict.owner.api.updateDlpRules({ patterns: [{ kind: 'hidden', pattern: 'hidden[w]ord' }] });
const readAll = ({ api }, things) => Promise.all(['getDocument', 'getClaim', 'getItem'].map((get) => api[get](things)));
for (const things of [outliving, deletedSingly, inDeletedSpace]) await readAll(strict.owner, things);
await readAll(strict.leaver, leavers);
for (const route of ['deleteDocument', 'releaseClaim', 'deleteItem']) await strict.owner.api[route](deletedSingly);
for (const route of ['deleteSpace', 'deleteItem']) await strict.owner.api[route](inDeletedSpace);
await strict.owner.api.deleteUser({ user_id: strict.leaver.id });

const broken = { evidence: (await startOrg(deployment)).owner, dlp: (await startOrg(deployment)).owner };
for (const person of Object.values(broken)) {
  const space_id = await homeOf(person, 'organisation');
  await addSource(
    person,
    space_id,
    { 'src/refund.py': 'def refund():\n    return "refund rule"\n' },
    READABLE_EVERY_WAY,
  );
}

const { tables, vectors, originals } = await whileStopped(deployment, async (query) => {
  const tables = await dump(query);
  const vectors = await query(
    'select source_id, text from embeddings left join (select source_id, id as content_id, text from contents) as texts using (source_id, content_id)',
  );
  await query(
    `alter table evidence_outbox add check (organisation_id <> '${broken.evidence.organisation_id}') not valid`,
  );
  await query(`update dlp_policies set sealed_salt = 'damaged' where subject_id = '${broken.dlp.organisation_id}'`);
  const originals = await query('update dlp_originals set expires_at = now() returning subject_id');
  return { tables, vectors, originals };
});

t.test('what was deleted is in no table, vector, clone or answer, and the log verifies', async (t) => {
  const find = finderIn(tables);
  t.same(
    DELETED.flatMap((word) => find(word).map((table) => `${word} in ${table}`)),
    [],
  );
  t.ok(
    ['segments', 'contents', 'documents'].every((table) => find('keptword').includes(`public.${table}`)),
    'what was kept is found',
  );
  t.same(
    vectors.filter(({ text }) => text === null),
    [],
    'no vector outlives its text',
  );
  t.ok(vectors.some(({ source_id }) => source_id === kept.source_id));
  t.same([kept, single, space, personal, byKey].map(hasClone), [true, false, false, false, false]);
  t.same([before, afterwards], [[...RETRIEVABLE, 'keptword'].sort(), ['keptword']]);
  t.match(verified, { code: 0 });
});

t.test('when the evidence write or the DLP policy fails, no endpoint releases anything', async (t) => {
  await Promise.all(deployment.processes.map((one) => one.start()));
  t.equal(await outcome(owner.api.retrieve({ query: 'refund' })), 'ok', 'an undamaged organisation is served');
  for (const [part, person] of Object.entries(broken)) {
    const space_id = await homeOf(person, 'organisation');
    for (const [reading, sample] of everySample({ word: 'refund', path: 'src/refund.py' })) {
      const request = { ...sample, space_id, ref: 'main' };
      t.match(await outcome(reading.ask(person, request)), /^50[03] /, `${part}: ${reading.name}`);
      const answer = await callTool(person, reading.tool, request);
      t.same([answer.isError, answer.text.includes('refund')], [true, false], `${part}: ${reading.tool}`);
    }
  }
});

t.test('the original that a stricter DLP policy keeps is encrypted, goes with its text, and expires', async (t) => {
  t.same(
    originals.map(({ subject_id }) => subject_id).sort(),
    [outliving.document_id, outliving.claim_id, outliving.item_id].sort(),
  );
  // A replaced segment stays for about a minute.
  t.same(
    finderIn(tables)('hiddenword').filter((table) => !/segment|contents/.test(table)),
    [],
  );
  await strict.owner.api.resetDlpRules();
  t.notMatch(JSON.stringify(await readAll(strict.owner, outliving)), 'hiddenword');
});
