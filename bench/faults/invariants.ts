import type { EvidenceRecord, RecordedPassage } from '@keystone/contracts';
import { BATCH_SIZE, type Batch, CANARY, type History, STAMPS } from './history.ts';

/** What the server holds once the faults are over. */
export interface Aftermath {
  records: EvidenceRecord[];
  /** The documents that can still be found by their word. */
  retrievable: Set<string>;
  /** How many documents of each batch grep finds, by the batch's word. */
  pushed: Map<string, number>;
  /** What `keystone audit verify` said, if it refused the log. */
  refutation?: string;
}

function byKey(
  records: EvidenceRecord[],
  type: string,
  key: 'attribution_id' | 'subject_id',
): (id: string) => EvidenceRecord[] {
  const found = new Map<unknown, EvidenceRecord[]>();
  for (const record of records) {
    if (record.type === type) found.set(record[key], [...(found.get(record[key]) ?? []), record]);
  }
  return (id) => found.get(id) ?? [];
}

function places(passages: readonly RecordedPassage[] = []): string {
  return passages.map((one) => [one.source_id, one.path, one.start_line, one.end_line, one.commit]).join(' ');
}

function* answers({ answers, blackouts }: History, { records }: Aftermath): Generator<string> {
  const sealed = byKey(records, 'context_attribution', 'attribution_id');
  const seen = new Set<string>();
  for (const { attribution_id: id, kind, person_id, passages, from, to } of answers) {
    if (seen.has(id)) yield `Two answers share the attribution ${id}.`;
    seen.add(id);
    const dark = blackouts.find((blackout) => blackout.from <= from && to <= blackout.to);
    if (dark) yield `Answer ${id} was released during "${dark.fault}", when nothing could decide.`;
    const [record] = sealed(id);
    if (!record || sealed(id).length > 1) yield `Answer ${id} is sealed ${sealed(id).length} times.`;
    else if (!record.policy_revision) yield `The record of answer ${id} names no policy.`;
    else if (record.actor_id !== person_id) yield `The record of answer ${id} names someone else.`;
    else if (record.kind !== kind) yield `The record of answer ${id} is not of a ${kind}.`;
    else if (passages && places(passages) !== places(record.passages))
      yield `The record of answer ${id} lists other passages.`;
  }
}

function* writes({ links, documents }: History, { records, retrievable }: Aftermath): Generator<string> {
  const linked = byKey(records, 'context_attribution_link', 'attribution_id');
  for (const { attribution_id, request_id, link_id } of links) {
    const found = linked(attribution_id).filter((record) => record.request_id === request_id);
    if (found.length !== 1) yield `Link ${link_id} is sealed ${found.length} times.`;
    else if (found[0]?.id !== link_id) yield `Link ${link_id} is sealed under another id.`;
  }
  const created = byKey(records, 'document.created', 'subject_id');
  for (const { id } of documents) {
    if (!retrievable.has(id)) yield `Document ${id} cannot be retrieved.`;
    if (created(id).length !== 1) yield `The creation of document ${id} is sealed ${created(id).length} times.`;
  }
}

function* greps({ greps, editions }: History): Generator<string> {
  for (const { commit, stamps } of greps) {
    if (stamps.length !== STAMPS) yield `A grep of ${commit} found ${stamps.length} of its ${STAMPS} lines.`;
    else if (stamps.some((stamp) => stamp !== editions.get(commit)))
      yield `A grep of ${commit} has another commit's lines.`;
  }
}

/** A batch whose answer was lost may have been applied, then or at any later time, but only whole. */
function* batches({ batches, sightings }: History, { pushed }: Aftermath): Generator<string> {
  const adding = new Map(batches.map((batch) => [batch.word, batch]));
  const deleting = new Map(batches.map((batch) => [batch.deletes, batch]));
  const doneBy = (batch: Batch | undefined, time: number): boolean => batch?.to !== undefined && batch.to <= time;
  const atTheEnd = batches.map(({ word }) => ({ word, found: pushed.get(word) ?? 0, from: Infinity, to: Infinity }));
  for (const { word, found, from, to } of [...sightings, ...atTheEnd]) {
    const deletion = deleting.get(word);
    if (found !== 0 && found !== BATCH_SIZE) yield `Batch ${word} was seen with ${found} of ${BATCH_SIZE} documents.`;
    else if (found > 0 && doneBy(deletion, from)) yield `Batch ${word} was seen after its deletion.`;
    else if (found === 0 && doneBy(adding.get(word), from) && !(deletion && deletion.from < to))
      yield `Batch ${word} was acknowledged, and then not found.`;
  }
  for (const { word, deletes, to } of batches) {
    if (to === undefined && deletes && pushed.has(word) === pushed.has(deletes))
      yield `Of batch ${word}, only the additions or only the deletions were applied.`;
  }
}

function* streams({ documents, followed, revokedStreams }: History): Generator<string> {
  for (const { id } of documents) {
    const times = followed.get(id) ?? 0;
    if (times !== 1) yield `The change feed told of document ${id} ${times} times.`;
  }
  for (const { heard, later } of revokedStreams) {
    if (heard.includes(later)) yield `An open stream told of document ${later}, written after a revocation.`;
  }
}

/** Each broken promise, as a sentence. A run in which there was nothing to check fails too. */
export function violations(history: History, aftermath: Aftermath): string[] {
  const { answers: received, links, documents, blackouts, ungranted, checkpoints } = history;
  const guarded = received.filter(({ passages }) => passages?.some(({ text }) => text.includes(CANARY)));
  const tried = {
    'guarded answers': guarded,
    links,
    documents,
    blackouts,
    'ungranted answers': ungranted,
    checkpoints,
    greps: history.greps,
    'acknowledged batches': history.batches.filter(({ to }) => to !== undefined),
    sightings: history.sightings,
    'revoked streams': history.revokedStreams,
  };
  return [
    ...Object.entries(tried).flatMap(([name, list]) => (list.length === 0 ? `The run had no ${name}.` : [])),
    ...answers(history, aftermath),
    ...writes(history, aftermath),
    ...greps(history),
    ...batches(history, aftermath),
    ...streams(history),
    ...ungranted.flatMap((text) => (text.includes(CANARY) ? `Someone with no grant got: ${text.slice(0, 200)}` : [])),
    ...(aftermath.refutation === undefined ? [] : [`The log does not verify: ${aftermath.refutation}`]),
  ];
}
