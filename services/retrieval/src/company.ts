/** How long after their last retrieval someone still counts as being here. */
const STAYS_MS = 60_000;
/** With this many people waiting at once, the answering thread is what limits them. */
const CROWD = 4;

/** Tells whether a caller has this process to themselves. */
export class Company {
  #latest = { id: '', at: -Infinity };
  /** When someone other than the latest caller last asked. */
  #otherAt = -Infinity;
  readonly #waiting = new Map<string, number>();

  get isCrowd(): boolean {
    return this.#waiting.size >= CROWD;
  }

  /** Counts the caller as waiting until the retrieval ends. */
  async during<Answer>(id: string, retrieval: () => Promise<Answer>): Promise<Answer> {
    this.#waiting.set(id, (this.#waiting.get(id) ?? 0) + 1);
    try {
      return await retrieval();
    } finally {
      const left = (this.#waiting.get(id) ?? 0) - 1;
      if (left > 0) this.#waiting.set(id, left);
      else this.#waiting.delete(id);
    }
  }

  /** Notes a retrieval, and says whether anyone else has made one lately. */
  joins(id: string, at = performance.now()): boolean {
    if (id !== this.#latest.id) this.#otherAt = this.#latest.at;
    this.#latest = { id, at };
    return at - this.#otherAt < STAYS_MS;
  }
}
