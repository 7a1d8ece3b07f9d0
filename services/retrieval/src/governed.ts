import { hasCode, KeystoneError, type Notice } from '@keystone/contracts';
import type { Redacted } from '@keystone/dlp';
import { type ReleasedPassage, type Retrieval, recordRetrieval } from '@keystone/evidence';
import { argumentNotices } from './answer/notices.ts';
import type { RetrievalCall } from './call.ts';
import { type AnswerRequest, checkLimits, type Limits } from './limits.ts';
import { redactQuery } from './redaction.ts';
import { readScope, type ScopeRequest } from './scope/read-scope.ts';
import type { Scope } from './scope/scope.ts';

/** One request, once it has been limited and authorised. */
export interface Authorised {
  readonly call: RetrievalCall;
  readonly limits: Limits;
  readonly scope: Scope;
  readonly query: Redacted | undefined;
  /** About the request itself. They open the answer. */
  readonly notices: readonly Notice[];
}

/** An answer, and what the evidence says that it released. */
export interface Release<Answer> {
  answer: Answer;
  passages: readonly ReleasedPassage[];
  items?: number;
}

/** One way of reading. */
export interface Reading<Request, Findings, Answer> {
  /** The caller's own words, which are limited in size, redacted and recorded. */
  query?(request: Request): string | undefined;
  /** What the caller asks to read. Governance decides how much of it is in the scope. */
  select(request: Request): ScopeRequest;
  find(scope: Scope, request: Request, authorised: Authorised): Promise<Findings>;
  /** Fits redacted findings to the budget. */
  pack(findings: Findings, authorised: Authorised): Release<Answer> | Promise<Release<Answer>>;
}

/** A segment can be deleted between being listed and being read. The next scope lists its successor. */
const ATTEMPTS = 3;

/** Makes the handler of a way of reading: limit, authorise, find, redact and pack, record. */
export function governed<Request extends AnswerRequest, Findings, Answer extends { tokens_used: number }>(
  kind: Retrieval['kind'],
  reading: Reading<Request, Findings, Answer>,
): (call: RetrievalCall, request: Request) => Promise<Answer> {
  return async (call, request) => {
    call.storage.requireRoom('evidence');
    const typed = reading.query?.(request);
    const limits = await checkLimits(call, request, typed);
    for (let attempt = 1; ; attempt++) {
      try {
        const scope = await readScope(call, reading.select(request), kind);
        const query = typed === undefined ? undefined : await call.inTurn(() => redactQuery(typed, scope));
        const authorised = { call, limits, scope, query, notices: argumentNotices(request, scope) };
        const findings = await reading.find(scope, request, authorised);
        const release = await call.inTurn(() => reading.pack(findings, authorised));
        await record(kind, authorised, release);
        return release.answer;
      } catch (error) {
        if (attempt === ATTEMPTS || !hasCode(error, 'context.index.changed')) throw error;
      }
    }
  };
}

/** Resolves only once the record is durable. */
async function record(
  kind: Retrieval['kind'],
  { call, limits, scope, query }: Authorised,
  { answer, passages, items }: Release<{ tokens_used: number }>,
): Promise<void> {
  const atRef = scope.sources.find(({ ref }) => ref !== undefined);
  await recordRetrieval(call.db, call.caller, {
    id: limits.id,
    kind,
    space_id: scope.selection.selected?.id,
    space_ids: scope.selection.spaces.map(({ id }) => id),
    query,
    ref: atRef?.ref === undefined ? undefined : { name: atRef.ref, source_id: atRef.id },
    token_budget: limits.budget,
    tokens_used: answer.tokens_used,
    latency_ms: Math.round(performance.now() - limits.startedAt),
    policy_revision: scope.revision,
    passages,
    items,
  }).catch((cause: unknown) => {
    throw new KeystoneError('context.evidence.unavailable', undefined, { cause });
  });
}
