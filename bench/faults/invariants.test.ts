import t from 'tap';
import { BATCH_SIZE, CANARY, STAMPS } from './history.ts';
import { violations } from './invariants.ts';

function soundRun() {
  const passage = { source_id: 's', path: 'a.js', start_line: 1, end_line: 3, commit: 'c' };
  const answer = {
    attribution_id: 'a',
    kind: 'retrieve',
    person_id: 'ana',
    passages: [{ ...passage, text: CANARY }],
    from: 10,
    to: 20,
  };
  return {
    answers: [answer],
    links: [{ attribution_id: 'a', request_id: 'r', link_id: 'l' }],
    documents: [{ id: 'd', word: 'w' }],
    // The answer began before this did, so it may have been decided in time.
    blackouts: [{ fault: 'freeze', from: 15, to: 30 }],
    ungranted: ['No match.'],
    checkpoints: ['held'],
    editions: new Map([['c', 2]]),
    greps: [{ commit: 'c', stamps: Array(STAMPS).fill(2) }],
    // The answer to the third was lost, and it was not applied.
    batches: [
      { word: 'one', from: 1, to: 2 },
      { word: 'two', deletes: 'one', from: 5, to: 8 },
      { word: 'three', deletes: 'two', from: 10 },
    ],
    sightings: [
      { word: 'one', found: BATCH_SIZE, from: 3, to: 4 },
      { word: 'one', found: 0, from: 6, to: 7 },
    ],
    pushed: new Map([['two', BATCH_SIZE]]),
    followed: new Map([['d', 1]]),
    revokedStreams: [{ heard: ['earlier'], later: 'd' }],
    records: [
      {
        type: 'context_attribution',
        attribution_id: 'a',
        kind: 'retrieve',
        actor_id: 'ana',
        policy_revision: 'p',
        passages: [passage],
      },
      { type: 'context_attribution_link', id: 'l', attribution_id: 'a', request_id: 'r' },
      { type: 'document.created', subject_id: 'd' },
    ],
    retrievable: new Set(['d']),
  };
}

t.test('a sound run passes, and each kind of damage is named', async (t) => {
  t.same(violations(soundRun(), soundRun()), []);
  const damages = [
    [/Answer a is sealed 0/, (run) => run.records.shift()],
    [/Answer a is sealed 2/, (run) => run.records.push(run.records[0])],
    [/share the attribution/, (run) => run.answers.push(run.answers[0])],
    [/names no policy/, (run) => delete run.records[0].policy_revision],
    [/names someone else/, (run) => Object.assign(run.records[0], { actor_id: 'ben' })],
    [/other passages/, (run) => run.records[0].passages.pop()],
    [/when nothing could decide/, (run) => Object.assign(run.blackouts[0], { from: 5 })],
    [/Link l is sealed 0/, (run) => run.records.splice(1, 1)],
    [/Link l is sealed 2/, (run) => run.records.push(run.records[1])],
    [/another id/, (run) => Object.assign(run.records[1], { id: 'm' })],
    [/cannot be retrieved/, (run) => run.retrievable.clear()],
    [/document d is sealed 0/, (run) => run.records.pop()],
    [/is not of a retrieve/, (run) => Object.assign(run.records[0], { kind: 'grep' })],
    [/found \d+ of its/, (run) => run.greps[0].stamps.pop()],
    [/another commit's/, (run) => run.greps[0].stamps.fill(1, -1)],
    [/one was seen with 1 of/, (run) => Object.assign(run.sightings[0], { found: 1 })],
    [/two was seen with 1 of/, (run) => run.pushed.set('two', 1)],
    [/one was acknowledged, and then not found/, (run) => Object.assign(run.sightings[0], { found: 0 })],
    [/four was acknowledged, and then not found/, (run) => run.batches.push({ word: 'four', from: 20, to: 21 })],
    [/one was seen after its deletion/, (run) => run.pushed.set('one', BATCH_SIZE)],
    [/three, only the additions/, (run) => run.pushed.set('three', BATCH_SIZE)],
    [/three, only the additions/, (run) => run.pushed.clear()],
    [/told of document d 0 times/, (run) => run.followed.clear()],
    [/told of document d 2 times/, (run) => run.followed.set('d', 2)],
    [/after a revocation/, (run) => run.revokedStreams[0].heard.push('d')],
    [/no grant/, (run) => run.ungranted.push(`A ${CANARY}.`)],
    [/does not verify/, (run) => Object.assign(run, { refutation: 'Record 3 is missing.' })],
    [/had no links/, (run) => run.links.pop()],
  ];
  for (const [finding, damage] of damages) {
    const run = soundRun();
    damage(run);
    const found = violations(run, run);
    t.equal(found.length, 1);
    t.match(found[0], finding);
  }
});
