import { setImmediate as turn } from 'node:timers/promises';
import t from 'tap';
import { FairQueue } from './fair-queue.ts';

/** A waiter is named for its owner and a number, as `a1`. */
function watched(capacity, mostPerOwner) {
  const queue = new FairQueue(capacity, mostPerOwner);
  const releases = new Map();
  return {
    queue,
    take: (name, weight, signal) => queue.take(name[0], weight, signal).then((release) => releases.set(name, release)),
    async started(...released) {
      for (const name of released) releases.get(name)();
      await turn();
      return [...releases.keys()].join(' ');
    },
  };
}

t.test('owners take turns, however long the line of one is', async (t) => {
  const { take, started } = watched(1, 1);
  for (const name of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1']) take(name);
  await started();
  for (const name of ['a1', 'a2', 'b1', 'c1', 'a3']) await started(name);
  t.equal(await started('b2'), 'a1 a2 b1 c1 a3 b2 a4');
});

t.test('one owner leaves room for others, and room goes to whoever holds least', async (t) => {
  const { queue, take, started } = watched(3, 2);
  for (const name of ['a1', 'a2', 'a3', 'b1', 'b2', 'c1']) take(name);
  t.equal(await started(), 'a1 a2 b1');
  t.same([queue.used, queue.waiting], [3, 3]);
  t.equal(await started('a1', 'a1'), 'a1 a2 b1 c1', 'and freeing twice frees once');
});

t.test('a weight above the limits runs alone, and is not overtaken', async (t) => {
  const { take, started } = watched(10, 5);
  take('a1', 2);
  take('b1', 50);
  take('c1', 1);
  t.equal(await started(), 'a1');
  t.equal(await started('a1'), 'a1 b1');
  t.equal(await started('b1'), 'a1 b1 c1');
});

t.test('whoever gives up holds nothing, and holds nobody up', async (t) => {
  const { queue, take, started } = watched(10, 10);
  const patience = new AbortController();
  take('a1', 5, patience.signal);
  const refused = take('b1', 10, patience.signal);
  take('c1', 5);
  patience.abort(new Error('too long'));
  await t.rejects(refused, /too long/);
  await t.rejects(take('d1', 1, patience.signal), /too long/);
  t.equal(await started(), 'a1 c1');
  await started('a1', 'c1');
  t.same([queue.used, queue.waiting], [0, 0]);
});
