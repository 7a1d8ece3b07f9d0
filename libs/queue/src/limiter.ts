import { createHash } from 'node:crypto';
import { type RateLimiterAbstract, RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { UNUSED_RULE } from './backend.ts';

/** At most `points` in the `seconds` that start with a key's first request. */
export interface RateRule {
  points: number;
  seconds: number;
}

export interface RateAnswer {
  allowed: boolean;
  limit: number;
  remaining: number;
  resetSeconds: number;
}

export interface Limiter {
  /** A negative `cost` gives points back. */
  consume(key: string, rule: RateRule, cost?: number): Promise<RateAnswer>;
  /** Whether `consume` would allow this, and what remains now. */
  peek(key: string, rule: RateRule, cost?: number): Promise<RateAnswer>;
  reset(key: string): Promise<void>;
}

/** Keys are hashed because they hold emails and addresses, of any length. */
const digest = (key: string): string => createHash('sha256').update(key).digest('base64url');

function answer(rule: RateRule, window: RateLimiterRes | null, planned: number): RateAnswer {
  const open = window !== null && window.msBeforeNext > 0;
  const used = open ? window.consumedPoints : 0;
  return {
    allowed: used + planned <= rule.points,
    limit: rule.points,
    remaining: Math.max(rule.points - used, 0),
    resetSeconds: open ? Math.ceil(window.msBeforeNext / 1000) : rule.seconds,
  };
}

/**
 * While the shared counters are unreachable, each process counts for itself. A limit then gets looser, but still
 * applies.
 */
export function createLimiter(
  sharedNow: () => RateLimiterAbstract | undefined,
  onError: (error: Error) => void,
): Limiter {
  const local = new RateLimiterMemory(UNUSED_RULE);
  function count<T>(call: (counters: RateLimiterAbstract) => Promise<T>): Promise<T> {
    const shared = sharedNow();
    if (shared === undefined) return call(local);
    return call(shared).catch((error) => {
      onError(error);
      return call(local);
    });
  }

  return {
    async consume(key, rule, cost = 1): Promise<RateAnswer> {
      // `penalty` adds to a counter without applying a limit, which lets one store serve every rule.
      const window = await count((counters) => counters.penalty(digest(key), cost, { customDuration: rule.seconds }));
      return answer(rule, window, 0);
    },
    async peek(key, rule, cost = 1): Promise<RateAnswer> {
      return answer(rule, await count((counters) => counters.get(digest(key))), cost);
    },
    async reset(key): Promise<void> {
      await Promise.all([local.delete(digest(key)), sharedNow()?.delete(digest(key)).catch(onError)]);
    },
  };
}
