import { sha256 } from '@keystone/runtime';
import type { Fault } from './fault.ts';

/** The first round has the slow and long faults, and so does one in this many after it. */
const SLOW_EVERY = 12;

export interface Plan {
  seed: string;
  /** How many faults to inject. With none, the short form's are, once each. */
  count?: number;
}

/** From 0 up to 1, and the same for the same words. */
export function draw(...words: unknown[]): number {
  return Number.parseInt(sha256(words.join(' ')).slice(0, 8), 16) / 2 ** 32;
}

/** Rounds of faults, each round in an order of its own. */
export function schedule(faults: Fault[], { seed, count }: Plan): Fault[] {
  function shuffled(chosen: Fault[], round: number): Fault[] {
    const rank = (fault: Fault): number =>
      fault.place ? { first: -1, last: 1 }[fault.place] : draw(seed, round, faults.indexOf(fault));
    return chosen.toSorted((a, b) => rank(a) - rank(b));
  }
  if (count === undefined)
    return shuffled(
      faults.filter(({ short }) => short),
      0,
    );
  const planned: Fault[] = [];
  for (let round = 0; planned.length < count && faults.length > 0; round++)
    planned.push(
      ...shuffled(
        faults.filter(({ long, slow }) => !(long || slow) || round % SLOW_EVERY === 0),
        round,
      ),
    );
  return planned.slice(0, count);
}
