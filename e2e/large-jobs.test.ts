// Work that is cut into steps, or sent to a thread, must give what it would in one piece.
import { operatorOf, outcome, ownDeployment, settled, startOrg, tempFolder } from '@keystone/testkit';
import t from 'tap';

const deployment = await ownDeployment(t, { env: { KEYSTONE_MAX_ITEMS_PER_PERSON: '150' } });
const { ana, bob, cy } = await startOrg(deployment, { ana: 'member', bob: 'member', cy: 'member' });

const decision = (number) => `Move the warehouse${number} stock${number} to depot${number}`;
function notes(from, to) {
  const sections = Array.from({ length: to - from }, (_, at) => `# ${decision(from + at)}\n\nIt is cheaper.\n\n`);
  return { name: 'notes.md', content: Buffer.from(sections.join('')) };
}
const countOf = async ({ api }) => (await api.listItems({ limit: 200 })).items.length;

t.test('an import is stored whole, and one that does not fit stores nothing', async (t) => {
  t.match(await ana.api.importItems(notes(0, 130)), { imported: 130, already_imported: 0 });
  await t.rejects(ana.api.importItems(notes(100, 200)), /would make 200/);
  t.equal(await countOf(ana), 130);
  t.match(await ana.api.importItems(notes(50, 150)), { imported: 20, already_imported: 80 });
});

t.test('the firewall knows every item, on whichever page it was read', async (t) => {
  const check = async (claim) =>
    (await bob.api.checkDisclosure({ user_id: ana.id, claim, purpose: 'planning' })).disclosable;
  for (const number of [0, 49, 50, 99, 100, 149]) t.equal(await check(decision(number)), false, `item ${number}`);
  t.equal(await check('Lunch is at noon on Fridays'), true);
});

t.test('two imports at once cannot pass the limit together', async (t) => {
  const outcomes = await Promise.all([notes(0, 100), notes(100, 200)].map((file) => outcome(cy.api.importItems(file))));
  t.match(outcomes.join(), /limit\.items/);
  t.ok((await countOf(cy)) <= 150);
});

t.test('grep lists more files than it sorts on the answering thread, in order', async (t) => {
  const operator = await operatorOf(deployment);
  const paths = Array.from({ length: 1100 }, (_, number) => `${number % 7}/${number}.txt`);
  const url = await tempFolder(t, Object.fromEntries(paths.map((path) => [path, `needle ${path}\n`])));
  const { id: space_id } = await operator.api.createSpace({ name: 'many' });
  await settled(operator, (await operator.api.createSource({ space_id, kind: 'folder', url })).id);
  const { items } = await operator.api.grep({ pattern: 'needle', space_id, output: 'files', token_budget: 32_000 });
  t.same(
    items.map(({ path }) => path),
    paths.sort(),
  );
});
