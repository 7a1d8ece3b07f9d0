import { readFile } from 'node:fs/promises';
import { type Caller, Classification, type Decision, Feature, type Features, SpaceRole } from '@keystone/contracts';
import { distFile, sha256 } from '@keystone/runtime';
import { loadPolicy } from '@open-policy-agent/opa-wasm';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { CustomPolicy } from './bundle/custom-policy.ts';
import type { BundleWatcher } from './bundle/watcher.ts';
import { evaluate, type Policy } from './evaluate.ts';
import type { SpaceFacts } from './space-facts.ts';

const Answer = z.object({
  allow: z.boolean(),
  visible: z.boolean(),
  ceiling: Classification.nullable(),
  reader_ids: z.array(z.string()),
  role: SpaceRole.nullable(),
  trusted: z.boolean(),
  reasons: z.array(z.string()),
});
const FeatureAnswer = z.record(Feature, z.boolean());

/** A pass over more spaces than this finds nothing cached, and a bulk change asks twice about each of its 10,000. */
const CACHED_ANSWERS = 25_000;

export interface Question {
  action: string;
  space?: SpaceFacts;
  target?: Record<string, unknown>;
}

/** The Rego bundle. */
export class Engine {
  /** The operator's bundle, which can only narrow what the built-in one allows. */
  custom: CustomPolicy | undefined;
  readonly #revision: string;
  readonly #policy: Policy;
  /**
   * Answers are cached by a digest of the whole input. Its facts are read afresh for each request, so none goes stale.
   */
  readonly #answers = new LRUCache<string, z.output<typeof Answer>>({ max: CACHED_ANSWERS });

  private constructor(policy: Policy, revision: string) {
    this.#policy = policy;
    this.#revision = revision;
  }

  get revision(): string {
    return this.custom ? `${this.#revision}+${this.custom.revision}` : this.#revision;
  }

  static async load(): Promise<Engine> {
    const wasm = await readFile(distFile('policy.wasm'));
    return new Engine(await loadPolicy(wasm), `builtin-${sha256(wasm).slice(0, 12)}`);
  }

  decide(subject: Caller, question: Question, at?: Date): Decision {
    const input = { subject, ...question };
    const decision = { revision: this.revision, ...this.#builtIn(subject, question) };
    return this.custom && decision.allow && subject.kind !== 'system'
      ? this.custom.narrow(input, decision, at)
      : decision;
  }

  /** The built-in rules read only their input. Request ids are left out of it, so that their answers can be cached. */
  #builtIn({ request_id: _, traceparent: __, ...subject }: Caller, question: Question): z.output<typeof Answer> {
    const input = { subject, ...question };
    const key = sha256(JSON.stringify(input));
    const known = this.#answers.get(key);
    if (known) return known;
    const answer = evaluate(this.#policy, 'keystone/decision', input, Answer);
    this.#answers.set(key, answer);
    return answer;
  }

  features(policies: Partial<Features>[]): Features {
    return evaluate(this.#policy, 'keystone/features', { policies }, FeatureAnswer);
  }
}

/** What governance's handlers share. */
export interface Governance {
  engine: Engine;
  bundles: BundleWatcher;
}
