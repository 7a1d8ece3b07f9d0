// Each of these throws unless the server acknowledged it, and notes in the history what was acknowledged.
import { randomBytes } from 'node:crypto';
import type { Output, Request } from '@keystone/contracts';
import { callTool, type Person } from '@keystone/testkit';
import { BATCH_SIZE, type Batch, CANARY } from './history.ts';
import { type Rig, STAMP } from './rig.ts';

export type Transport = 'rest' | 'mcp';
export interface Received {
  attribution_id: string;
  text: string;
}

async function tool(person: Person, name: string, input: object): Promise<string> {
  const { text, isError } = await callTool(person, name, input);
  if (isError) throw new Error(text);
  return text;
}

export async function retrieve(
  { history, repo }: Rig,
  person: Person,
  transport: Transport,
  more: Partial<Request<'retrieve'>> = {},
): Promise<Received> {
  const request = { query: 'refund order', repo_url: repo.url, token_budget: 512, ...more };
  const from = performance.now();
  const answer = transport === 'rest' ? await person.api.retrieve(request) : undefined;
  const text = answer ? JSON.stringify(answer) : await tool(person, 'keystone_context_retrieve', request);
  const attribution_id = answer?.attribution_id ?? /^attribution_id: (\S+)/.exec(text)?.[1] ?? 'none';
  const to = performance.now();
  history.answers.push({
    attribution_id,
    kind: 'retrieve',
    person_id: person.id,
    passages: answer?.passages,
    from,
    to,
  });
  return { attribution_id, text };
}

export async function link({ history, reader }: Rig, transport: Transport, attribution_id: string): Promise<void> {
  const pair = { attribution_id, request_id: `response-${attribution_id}` };
  const { link_id }: { link_id: string } =
    transport === 'rest'
      ? await reader.api.linkAttribution(pair)
      : JSON.parse(await tool(reader, 'keystone_context_attribute', pair));
  history.links.push({ ...pair, link_id });
}

/** Consonants only, so that the word is one term and has no stem in common with another. */
function newWord(): string {
  return [...randomBytes(12)].map((byte) => 'bcdfghkmnpqrtvwz'[byte % 16]).join('');
}

/** Gives the document's id. */
export async function write({ history, owner, space_id }: Rig): Promise<string> {
  const word = newWord();
  const { id } = await owner.api.createDocument({ space_id, title: word, body: `A ${CANARY} called ${word}.` });
  history.documents.push({ id, word });
  return id;
}

export async function grep({ history }: Rig, person: Person, request: Request<'grep'>): Promise<Output<'grep'>> {
  const from = performance.now();
  const answer = await person.api.grep({ token_budget: 2048, ...request });
  const { attribution_id } = answer;
  history.answers.push({ attribution_id, kind: 'grep', person_id: person.id, from, to: performance.now() });
  return answer;
}

/** The stamps are spread over the repository, so a grep of half an index, or of two, shows. */
export async function grepStamps(rig: Rig): Promise<void> {
  const { items, sources } = await grep(rig, rig.reader, { source_id: rig.source_id, pattern: STAMP });
  const stamps = items.map((item) => Number('text' in item ? item.text.split(STAMP)[1] : undefined));
  rig.history.greps.push({ commit: sources[0]?.commit ?? 'no commit', stamps });
}

/** A batch's word follows this, once in each of its documents. */
export const PUSHED = ' pushed as ';
/** Every other batch deletes one, so that both deleted and kept batches are there to check at the end. */
const DELETING_EVERY = 2;

export async function push({ history: { batches }, owner, space_id }: Rig, paddingBytes = 0): Promise<void> {
  const keysOf = (word: string): string[] => Array.from({ length: BATCH_SIZE }, (_, at) => `${word}-${at}`);
  const previous = batches.at(-1);
  // Only an acknowledged batch is deleted, and only once, so that no late arrival can change the outcome.
  const deletes = batches.length % DELETING_EVERY === 1 && previous?.to !== undefined ? previous.word : undefined;
  const batch: Batch = { word: newWord(), deletes, from: performance.now() };
  batches.push(batch);
  const padding = Array.from({ length: paddingBytes / (batch.word.length + 1) }, newWord).join('\n');
  const body = `A ${CANARY}${PUSHED}${batch.word}\n${padding}`;
  const upsert = keysOf(batch.word).map((key) => ({ key, title: 'Ticket', body }));
  await owner.api.batchDocuments({ space_id, upsert, delete: deletes ? keysOf(deletes) : [] });
  batch.to = performance.now();
}

/** Greps for the latest batch, which may be in flight, and for the one before it, which it may be deleting. */
export async function grepBatches(rig: Rig): Promise<void> {
  const words = rig.history.batches.slice(-2).map(({ word }) => word);
  if (words.length === 0) return;
  const from = performance.now();
  const pattern = `${PUSHED}(${words.join('|')})`;
  const { items } = await grep(rig, rig.reader, { space_id: rig.space_id, pattern, regex: true });
  for (const word of words) {
    const found = items.filter((item) => 'text' in item && item.text.endsWith(word)).length;
    rig.history.sightings.push({ word, found, from, to: performance.now() });
  }
}
