interface Waiter {
  readonly weight: number;
  start(release: () => void): void;
}

/**
 * Shares something scarce between owners: threads, bytes, or turns on the answering thread. Each owner waits in a line
 * of their own, and room goes to whoever holds least, in rotation. So nobody waits behind another's backlog.
 */
export class FairQueue {
  readonly #capacity: number;
  readonly #mostPerOwner: number;
  readonly #held = new Map<string, number>();
  /** In order of rotation. None is empty. */
  readonly #lines = new Map<string, Set<Waiter>>();
  #used = 0;

  /** A weight above either limit is let in alone, so that nothing waits for ever. */
  constructor(capacity: number, mostPerOwner: number) {
    this.#capacity = capacity;
    this.#mostPerOwner = mostPerOwner;
  }

  get used(): number {
    return this.#used;
  }

  get waiting(): number {
    return [...this.#lines.values()].reduce((sum, { size }) => sum + size, 0);
  }

  /** Waits for room, and gives the function that frees it. An abort leaves the line, and rejects with its reason. */
  take(owner: string, weight = 1, signal?: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const giveUp = (): void => {
        this.#leave(owner, waiter);
        reject(signal?.reason);
        this.#serve();
      };
      const waiter: Waiter = {
        weight,
        start(release) {
          signal?.removeEventListener('abort', giveUp);
          resolve(release);
        },
      };
      signal?.addEventListener('abort', giveUp);
      this.#lines.set(owner, (this.#lines.get(owner) ?? new Set()).add(waiter));
      this.#serve();
    });
  }

  #serve(): void {
    for (let next = this.#next(); next; next = this.#next()) {
      const [owner, waiter] = next;
      // Lighter waiters do not overtake, or a heavy one might never find room.
      if (this.#used > 0 && this.#used + waiter.weight > this.#capacity) return;
      const line = this.#leave(owner, waiter);
      if (this.#lines.delete(owner)) this.#lines.set(owner, line);
      waiter.start(this.#hold(owner, waiter.weight));
    }
  }

  #next(): [string, Waiter] | undefined {
    let next: [string, Waiter] | undefined;
    let least = Infinity;
    for (const [owner, [first]] of this.#lines) {
      const held = this.#held.get(owner) ?? 0;
      if (!first || held >= least || (held > 0 && held + first.weight > this.#mostPerOwner)) continue;
      [next, least] = [[owner, first], held];
    }
    return next;
  }

  #leave(owner: string, waiter: Waiter): Set<Waiter> {
    const line = this.#lines.get(owner) as Set<Waiter>;
    line.delete(waiter);
    if (line.size === 0) this.#lines.delete(owner);
    return line;
  }

  /** The function that it gives may be called more than once. */
  #hold(owner: string, weight: number): () => void {
    const add = (change: number): void => {
      const held = (this.#held.get(owner) ?? 0) + change;
      if (held > 0) this.#held.set(owner, held);
      else this.#held.delete(owner);
      this.#used += change;
    };
    add(weight);
    let released = false;
    return () => {
      if (released) return;
      released = true;
      add(-weight);
      this.#serve();
    };
  }
}
