import { setImmediate as nextTurn } from 'node:timers/promises';
import { FairQueue } from '@keystone/runtime';

/** A caller is brief until their calls have added up to this much time, counted from when they last had none. */
const BRIEF_MS = 100;
/**
 * After a step, brief callers may have the time of one retrieval, and three times the step's own. So a busy caller
 * slows down on a busy server, but never stops. A slight step is followed by no wait.
 */
const GIVE_WAY = { ms: 10, factor: 3, slightMs: 1 };
/** The longest that one step keeps its owner's next one waiting, and the longest that they then give way. */
const LONGEST_WAIT_MS = 250;
/** While nobody brief is there, steps follow one another for this long, so that their reads and writes go out together. */
const RUN_ON_MS = 8;
/** A brief caller is likely to be back soon, so background work gives way for this long after they leave. */
const BACK_SOON_MS = 250;

/** No caller's id. */
export const BACKGROUND = 'background';

export type InTurn = <Result>(step: () => Result | Promise<Result>) => Promise<Result>;

interface Presence {
  calls: number;
  /** The time of all their calls, up to `at`. */
  spent: number;
  at: number;
}

const spentBy = ({ calls, spent, at }: Presence, now: number): number => spent + calls * (now - at);

/**
 * Shares the answering thread, and with it the embedded database, between callers. Heavy work is cut into steps. A brief
 * caller's steps run at once. Anyone else's run one at a time, and after each they give way to brief callers. So a
 * short request waits for about one step, however much work another person has asked for.
 */
export class Turns {
  readonly #now: () => number;
  readonly #lines = new FairQueue(Infinity, 1);
  readonly #present = new Map<string, Presence>();
  readonly #givingWay = new Set<() => void>();
  #briefLeftAt = -Infinity;
  #polledAt = -Infinity;

  constructor(now = (): number => performance.now()) {
    this.#now = now;
  }

  /** Counts the owner as present until the call ends. */
  async during<Result>(owner: string, call: () => Promise<Result>): Promise<Result> {
    this.#count(owner, 1);
    try {
      return await call();
    } finally {
      this.#count(owner, -1);
    }
  }

  async run<Result>(owner: string, step: () => Result | Promise<Result>): Promise<Result> {
    const presence = this.#present.get(owner);
    if (presence && spentBy(presence, this.#now()) < BRIEF_MS) return step();

    const release = await this.#lines.take(owner);
    const overdue = setTimeout(release, LONGEST_WAIT_MS);
    const started = this.#now();
    try {
      return await step();
    } finally {
      clearTimeout(overdue);
      const took = this.#now() - started;
      const wait = took < GIVE_WAY.slightMs ? 0 : Math.min(LONGEST_WAIT_MS, GIVE_WAY.ms + GIVE_WAY.factor * took);
      void this.#giveWay(owner, wait).then(release);
    }
  }

  #count(owner: string, change: number): void {
    const at = this.#now();
    const before = this.#present.get(owner);
    const calls = (before?.calls ?? 0) + change;
    if (calls > 0) this.#present.set(owner, { calls, spent: before ? spentBy(before, at) : 0, at });
    else {
      if (before && spentBy(before, at) < BRIEF_MS) this.#briefLeftAt = at;
      this.#present.delete(owner);
      for (const wake of this.#givingWay) wake();
    }
  }

  async #giveWay(owner: string, ms: number): Promise<void> {
    if (this.#now() - this.#polledAt < RUN_ON_MS && !this.#anyBriefBut(owner)) return;
    const until = this.#now() + ms;
    // A step may end just before the loop's immediates run. Only the second of these is sure to follow a poll of the
    // sockets, which is what brings in the requests that arrived during the step.
    await nextTurn();
    await nextTurn();
    this.#polledAt = this.#now();
    while (this.#now() < until && this.#anyBriefBut(owner)) {
      await this.#someoneLeaves(until - this.#now());
      // Someone who has just been authenticated is about to call again.
      await nextTurn();
    }
  }

  #anyBriefBut(owner: string): boolean {
    const now = this.#now();
    if (owner === BACKGROUND && now - this.#briefLeftAt < BACK_SOON_MS) return true;
    for (const [other, presence] of this.#present)
      if (other !== owner && spentBy(presence, now) < BRIEF_MS) return true;
    return false;
  }

  #someoneLeaves(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#givingWay.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, withinMs);
      this.#givingWay.add(wake);
    });
  }
}

/** Makes each part in a step of its own. */
export async function* inTurns<Part>(inTurn: InTurn, parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  const iterator = parts[Symbol.asyncIterator]();
  try {
    for (let next = await inTurn(() => iterator.next()); !next.done; next = await inTurn(() => iterator.next()))
      yield next.value;
  } finally {
    await iterator.return?.();
  }
}
