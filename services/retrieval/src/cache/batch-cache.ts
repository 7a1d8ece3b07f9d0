import { LRUCache } from 'lru-cache';

/** A cache of bounded size that loads all its misses at once, and loads a key once however many requests want it. */
export class BatchCache<Value extends object> {
  readonly #held: LRUCache<string, Value>;
  readonly #loading = new Map<string, Promise<Map<string, Value>>>();

  constructor(maxBytes: number, bytesOf: (value: Value) => number) {
    this.#held = new LRUCache({ maxSize: maxBytes, sizeCalculation: bytesOf });
  }

  /** In the order of `wanted`, with undefined for what `load` did not find. */
  async get<Wanted>(
    wanted: readonly Wanted[],
    keyOf: (one: Wanted) => string,
    load: (missing: Wanted[]) => Promise<Map<string, Value>>,
  ): Promise<(Value | undefined)[]> {
    const keys = wanted.map(keyOf);
    const held = keys.map((key) => this.#held.get(key));
    if (!held.includes(undefined)) return held;

    const missing = new Map<string, Wanted>();
    keys.forEach((key, index) => {
      if (!held[index] && !this.#loading.has(key)) missing.set(key, wanted[index] as Wanted);
    });
    if (missing.size > 0) this.#track([...missing.keys()], load([...missing.values()]));
    return Promise.all(keys.map(async (key, index) => held[index] ?? (await this.#loading.get(key))?.get(key)));
  }

  #track(keys: readonly string[], loading: Promise<Map<string, Value>>): void {
    const stored = loading
      .then((values) => {
        for (const [key, value] of values) this.#held.set(key, value);
        return values;
      })
      .finally(() => {
        for (const key of keys) this.#loading.delete(key);
      });
    for (const key of keys) this.#loading.set(key, stored);
  }

  /** What is held, without counting as a use. */
  peek(key: string): Value | undefined {
    return this.#held.peek(key);
  }

  entries(): [string, Value][] {
    return [...this.#held.entries()];
  }

  /** Returns how many there were. */
  evict(keys: readonly string[]): number {
    return keys.filter((key) => this.#held.delete(key)).length;
  }
}
