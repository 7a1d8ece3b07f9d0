/** How long after their last retrieval someone still counts as being here. */
const STAYS_MS = 60_000;

/** Tells whether a caller has this process to themselves. */
export class Company {
  #latest = { id: '', at: -Infinity };
  /** When someone other than the latest caller last asked. */
  #otherAt = -Infinity;

  /** Notes a retrieval, and says whether anyone else has made one lately. */
  joins(id: string, at = performance.now()): boolean {
    if (id !== this.#latest.id) this.#otherAt = this.#latest.at;
    this.#latest = { id, at };
    return at - this.#otherAt < STAYS_MS;
  }
}
