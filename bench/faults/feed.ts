import { setTimeout as sleep } from 'node:timers/promises';
import type { Person } from '@keystone/testkit';
import { createParser } from 'eventsource-parser';
import { untilItWorks } from './patience.ts';
import type { Rig } from './rig.ts';

const RECONNECT_MS = 500;

/** Resolves once the stream is open. `ended` gives the cursor to resume from, however the stream ends. */
export async function watchDocuments(
  person: Person,
  from: string,
  signal: AbortSignal,
  onCreated: (id: string) => void,
): Promise<{ ended: Promise<string> }> {
  const { body } = await person.api.streamEvents({ cursor: from, types: ['document.created'] }, { signal });
  let cursor = from;
  const parser = createParser({
    onEvent({ event, id, data }) {
      if (event === 'error' || id === undefined) return;
      cursor = id;
      onCreated(JSON.parse(data).subject_id);
    },
  });
  async function read(): Promise<void> {
    for await (const part of body) parser.feed(part);
  }
  const resume = (): string => cursor;
  return { ended: read().then(resume, resume) };
}

/** Follows the change feed as a client would. Gives the way to stop, which first lets it hear of the last document. */
export async function followFeed({ reader, history }: Rig): Promise<() => Promise<void>> {
  const { followed, documents } = history;
  const stopping = new AbortController();
  let { cursor } = await reader.api.listEvents({ cursor: 'latest' });
  async function follow(): Promise<void> {
    const note = (id: string): void => void followed.set(id, (followed.get(id) ?? 0) + 1);
    cursor = await (await watchDocuments(reader, cursor, stopping.signal, note)).ended;
  }
  const following = (async () => {
    for (; !stopping.signal.aborted; await sleep(RECONNECT_MS)) await follow().catch(() => history.failed++);
  })();
  return async () => {
    // What it never hears of is for the invariants to report.
    await untilItWorks('the change feed', async () => {
      if (documents.some(({ id }) => !followed.has(id))) throw new Error('It is behind.');
    }).catch(() => undefined);
    stopping.abort();
    await following;
  };
}
