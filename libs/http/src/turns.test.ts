import { setImmediate as turn } from 'node:timers/promises';
import t from 'tap';
import { BACKGROUND, inTurns, Turns } from './turns.ts';

/** The clock moves only when the test, or a step, moves it. */
function server() {
  const clock = { now: 0 };
  const turns = new Turns(() => clock.now);
  const ran = [];
  return {
    clock,
    turns,
    /** Gives the function that ends the call. */
    call(owner) {
      let end = () => undefined;
      turns.during(owner, () => new Promise((resolve) => (end = resolve)));
      return end;
    },
    step: (owner, name) =>
      turns.run(owner, () => {
        clock.now += 10;
        ran.push(name);
      }),
    async ran() {
      for (let count = 0; count < 20; count++) await turn();
      return ran.join(' ');
    },
  };
}

t.test('someone with many calls gives way to someone with one', async (t) => {
  const { clock, call, step, ran } = server();
  for (let count = 0; count < 50; count++) call('ana');
  clock.now += 2;
  const bobLeaves = call('bob');
  const steps = ['a1', 'a2', 'a3'].map((name) => step('ana', name));
  t.equal(await ran(), 'a1');
  await step('bob', 'b1');
  t.equal(await ran(), 'a1 b1');
  bobLeaves();
  await Promise.all(steps);
  t.equal(await ran(), 'a1 b1 a2 a3');
});

t.test('background work gives way too, but not for ever', async (t) => {
  const { clock, call, step, ran } = server();
  const bobLeaves = call('bob');
  const steps = ['s1', 's2'].map((name) => step(BACKGROUND, name));
  t.equal(await ran(), 's1');
  clock.now += 40;
  await Promise.all(steps);
  t.equal(await ran(), 's1 s2');
  clock.now += 40;
  bobLeaves();
});

t.test('background work gives way between the calls of someone who keeps asking', async (t) => {
  const { clock, call, step, ran } = server();
  call('bob')();
  const steps = ['s1', 's2', 's3'].map((name) => step(BACKGROUND, name));
  t.equal(await ran(), 's1');
  clock.now += 250;
  await Promise.all(steps);
  t.equal(await ran(), 's1 s2 s3');
});

t.test('alone, a busy caller runs slight steps together, and still lets requests in', async (t) => {
  const { clock, turns } = server();
  const ran = [];
  const step = () => {
    clock.now += 2;
    if (ran.at(-1) !== 'step') setImmediate(() => ran.push('poll'));
    ran.push('step');
  };
  await Promise.all(Array.from({ length: 7 }, () => turns.run('ana', step)));
  t.equal(ran.join(' '), 'step poll step step step step poll step step');
});

t.test('two busy people alternate', async (t) => {
  const { clock, call, step, ran } = server();
  for (const owner of ['ana', 'bob']) call(owner);
  clock.now += 100;
  await Promise.all(['a1', 'a2', 'a3', 'b1', 'b2'].map((name) => step(name[0] === 'a' ? 'ana' : 'bob', name)));
  t.equal(await ran(), 'a1 b1 a2 b2 a3');
});

t.test('a step that fails, hangs or takes a turn of its own does not stop the next', async (t) => {
  const { turns } = server();
  const run = (step) => turns.run('ana', step);
  await t.rejects(
    run(() => Promise.reject(new Error('broken'))),
    /broken/,
  );
  run(() => new Promise(() => undefined));
  t.equal(await run(() => run(() => 'done')), 'done');
});

t.test('a download that is abandoned is closed', async (t) => {
  const { turns } = server();
  const events = [];
  async function* parts() {
    try {
      yield* ['one', 'two', 'three'];
    } finally {
      events.push('closed');
    }
  }
  for await (const part of inTurns((step) => turns.run('ana', step), parts())) if (events.push(part) === 2) break;
  t.same(events, ['one', 'two', 'closed']);
});
