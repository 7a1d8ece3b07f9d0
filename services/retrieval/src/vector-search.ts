import type { Notice } from '@keystone/contracts';
import type { Redacted } from '@keystone/dlp';
import { type Embedder, type EmbeddingModel, ModelError } from '@keystone/models';
import { asksByMeaning, type Meaning, openVectors, type Vectors } from '@keystone/search';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Context } from './context.ts';
import type { Scope, ScopeIndex } from './scope/scope.ts';

/** About 500 tokens, the least context that common embedding models have. */
const QUERY_LENGTH = 1500;
/** After a failure, retrievals go straight to keywords for this long, and do not each wait to fail too. */
const REST_MS = 5000;
const REMEMBERED_SEGMENTS = 100_000;

const UNAVAILABLE: Notice = {
  code: 'context.embeddings.unavailable',
  message: 'Search by meaning is slow, down or not ready, so these results match keywords only.',
};
const INCOMPLETE: Notice = {
  code: 'context.embeddings.incomplete',
  message: 'Some content is still being embedded, and is matched by keywords only.',
};

/** Gets what the ranking needs to search by meaning: the query's vector, and the vectors of the segments. */
export class VectorSearch {
  readonly model: EmbeddingModel;
  readonly #context: Pick<Context, 'db' | 'log' | 'settings'>;
  /** The name of each segment's part, by model and segment, once it holds every passage and so will not be replaced. */
  readonly #lastingNames = new LRUCache<string, string>({ max: REMEMBERED_SEGMENTS });
  #restingUntil = 0;

  constructor(context: Context, model: EmbeddingModel) {
    this.#context = context;
    this.model = model;
  }

  /** Never throws, and never takes longer than the setting allows. The vectors are in the order of `indexes`. */
  async meaningOf(
    query: Redacted,
    scope: Scope,
    indexes: readonly ScopeIndex[],
  ): Promise<{ meaning?: Meaning; notices: Notice[] }> {
    const { isOn, embedder } = this.model;
    if (!isOn || scope.segments.every(({ shared }) => shared) || !asksByMeaning(query)) return { notices: [] };
    if (!embedder || Date.now() < this.#restingUntil) return { notices: [UNAVAILABLE] };
    const signal = AbortSignal.timeout(this.#context.settings.embeddingTimeoutMs);
    const late = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    const text = query.slice(0, QUERY_LENGTH).toWellFormed() as Redacted;
    try {
      const [vector, vectors] = await Promise.race([
        Promise.all([embedder.embedQuery(text, signal), this.#vectorsOf(scope, embedder)]),
        late,
      ]);
      const isComplete = scope.segments.every(({ id, shared }) => shared || vectors.has(id));
      const placed = indexes.map(
        ({ origin, members }) =>
          members?.flatMap(({ origin, firstFile }) => {
            const own = vectors.get(origin.id);
            return own ? { firstFile, vectors: own } : [];
          }) ?? vectors.get(origin.id),
      );
      return { meaning: { query: vector, vectors: placed }, notices: isComplete ? [] : [INCOMPLETE] };
    } catch (error) {
      // A refusal of this one query says nothing of the next.
      if (!(error instanceof ModelError && error.refusesInput)) this.#restingUntil = Date.now() + REST_MS;
      this.#context.log.warn({ reason: (error as Error).message }, 'vector search failed');
      return { notices: [UNAVAILABLE] };
    }
  }

  /** A stale segment's vectors may stand for text that today's DLP policy redacts, so they are left out. */
  async #vectorsOf(scope: Scope, { key }: Embedder): Promise<Map<string, Vectors>> {
    const usable = scope.segments.filter(({ stale, shared }) => !stale && !shared);
    const names = await this.#partNames(
      usable.map(({ id }) => id),
      key,
    );
    const vectors = new Map<string, Vectors>();
    for (const name of new Set(names.values())) {
      const holders = usable.filter(({ id }) => names.get(id) === name);
      for (const [index, bytes] of (await scope.part(holders, name)).entries())
        if (bytes) vectors.set(holders[index]?.id ?? '', openVectors(bytes));
    }
    return vectors;
  }

  /** The name of the part that holds each segment's vectors, for those that have one. */
  async #partNames(ids: readonly string[], model: string): Promise<Map<string, string>> {
    const names = new Map<string, string>();
    for (const id of ids) {
      const name = this.#lastingNames.get(`${model} ${id}`);
      if (name) names.set(id, name);
    }
    const unknown = ids.filter((id) => !names.has(id));
    if (unknown.length === 0) return names;
    const { rows } = await sql<{ id: string; part: string; lasting: boolean }>`
      select segment_id as id, part, embedded = total and finished_at is not null as lasting from embedding_progress
      where model = ${model} and part is not null and segment_id = any(${unknown}::text[])`.execute(this.#context.db);
    for (const { id, part, lasting } of rows) {
      names.set(id, part);
      if (lasting) this.#lastingNames.set(`${model} ${id}`, part);
    }
    return names;
  }
}
