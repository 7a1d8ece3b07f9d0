import { type Decision, type ErrorCode, KeystoneError } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import { Counter } from 'prom-client';
import type { Call, Handler } from './context.ts';
import { denialWords } from './denial-words.ts';
import { dlpPoliciesFor } from './dlp-policies.ts';
import type { Governance, Question } from './engine.ts';
import { loadSpaceFacts, loadSpaces, type SpaceFacts } from './space-facts.ts';

const DECISIONS_PER_TURN = 100;

const denials = new Counter({ name: 'keystone_denials_total', help: 'Denials written to the evidence log' });

function nothingThere(revision: string): Decision {
  return {
    allow: false,
    visible: false,
    ceiling: null,
    reader_ids: [],
    role: null,
    trusted: false,
    reasons: ['no such space'],
    revision,
  };
}

/** Records a denial and throws it: 403 if the caller may see the thing, and otherwise the error for a missing one. */
export async function enforce(
  { db, caller, engine }: Call<Governance>,
  question: Question,
  missing: ErrorCode,
): Promise<Decision> {
  const decision = engine.decide(caller, question);
  if (decision.allow) return decision;
  denials.inc();
  const { action, space, target } = question;
  const { reasons, revision } = decision;
  const fields = { action, target_type: target?.type, target_id: target?.id, reasons, policy_revision: revision };
  await appendRecord(db, caller, { type: 'denial', space_id: space?.id, fields });
  if (!decision.visible) throw new KeystoneError(missing);
  throw new KeystoneError('policy.denied', denialWords(action, reasons));
}

/** The space, if the caller may take the action in it. */
export async function authoriseSpace(
  call: Call<Governance>,
  spaceId: string,
  question: Question,
  missing: ErrorCode = 'context.space.not_found',
): Promise<{ space: SpaceFacts; decision: Decision }> {
  const [space] = await loadSpaceFacts(call.db, call.caller, [spaceId]);
  if (!space) throw new KeystoneError(missing);
  return { space, decision: await enforce(call, { ...question, space }, missing) };
}

export const authorise: Handler<'authorise', Governance> = async (call, { space_id, missing, ...question }) =>
  space_id === undefined
    ? enforce(call, question, missing as ErrorCode)
    : (await authoriseSpace(call, space_id, question, missing as ErrorCode)).decision;

export const decideEach: Handler<'decideEach', Governance> = async ({ db, caller, engine }, { questions }) => {
  const ids = questions.flatMap(({ space_id }) => space_id ?? []);
  const spaces = new Map(
    (ids.length > 0 ? await loadSpaceFacts(db, caller, ids) : []).map((space) => [space.id, space]),
  );
  return questions.map(({ space_id, ...question }) => {
    if (space_id === undefined) return engine.decide(caller, question);
    const space = spaces.get(space_id);
    return space ? engine.decide(caller, { ...question, space }) : nothingThere(engine.revision);
  });
};

/** Pairs each space with its decision. Thousands take seconds, so other callers are answered in between. */
export async function decideInTurns<One extends { space: SpaceFacts }>(
  { caller, engine, inTurn }: Call<Governance>,
  question: Question,
  all: One[],
): Promise<(One & { decision: Decision })[]> {
  const decided: (One & { decision: Decision })[] = [];
  for (let at = 0; at < all.length; at += DECISIONS_PER_TURN) {
    await inTurn(() => {
      for (const one of all.slice(at, at + DECISIONS_PER_TURN))
        decided.push({ ...one, decision: engine.decide(caller, { ...question, space: one.space }) });
    });
  }
  return decided;
}

export const decide: Handler<'decide', Governance> = async (call, question) =>
  (await decideEach(call, { questions: [question] }))[0] as Decision;

export const decideSpaces: Handler<'decideSpaces', Governance> = async (
  call,
  { space_ids, repo_key, include, ...question },
) => {
  const { db, caller, engine } = call;
  const { facts, policies } = await loadSpaces(db, caller, space_ids, include, repo_key);
  const spaces = facts
    .map((space) => ({
      id: space.id,
      name: space.name,
      level: space.level,
      ...engine.decide(caller, { space, ...question }),
    }))
    .filter(({ visible }) => visible);
  const dlp = await dlpPoliciesFor(
    call,
    spaces.map(({ id }) => id),
    policies,
  );
  return { spaces, revision: engine.revision, dlp };
};
