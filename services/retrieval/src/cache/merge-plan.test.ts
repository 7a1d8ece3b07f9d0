import t from 'tap';
import { planMerges } from './merge-plan.ts';

const MB = 2 ** 20;
const some = (prefix, length, more) =>
  Array.from({ length }, (_, at) => ({ id: `${prefix}${at}`, bytes: MB, group: 'team', ...more }));
const ids = (segments) => segments.map(({ id }) => id);
const plan = (live, ...merges) =>
  planMerges(
    live,
    merges.map((members) => ({ members })),
    50 * MB,
  );

t.test('segments are merged in even runs, each of one group', async (t) => {
  const [team, secret] = [some('a', 90), some('b', 20, { group: 'confidential' })];
  const left = [
    ...some('c', 15, { group: 'few' }),
    ...some('d', 30, { bytes: 900 }),
    ...some('e', 1, { bytes: 40 * MB }),
  ];
  t.same(plan([...team, ...left, ...secret]).make, [ids(team.slice(0, 45)), ids(team.slice(45)), ids(secret)]);
});

t.test('only what changed is merged again', async (t) => {
  const [first, second, small, fresh] = [some('a', 40), some('b', 40), some('c', 16), some('d', 16)];
  const ofAnotherSource = some('z', 20);
  t.same(plan([...first, ...second, fresh[0]], first, second, ofAnotherSource), { make: [], drop: [] });
  t.same(plan([...first, ...second.slice(1), fresh[0]], first, second), {
    make: [ids([...second.slice(1), fresh[0]])],
    drop: [{ members: second }],
  });
  t.same(plan([...first, ...small, ...fresh], first, small), {
    make: [ids([...small, ...fresh])],
    drop: [{ members: small }],
  });
  const overlapping = first.slice(5);
  t.same(plan(first, overlapping, first), { make: [], drop: [{ members: overlapping }] }, "another process's merge");
});
