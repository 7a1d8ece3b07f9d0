import { setTimeout as sleep } from 'node:timers/promises';
import { addPerson, type Person } from '@keystone/testkit';
import { followFeed, watchDocuments } from './feed.ts';
import { untilItWorks } from './patience.ts';
import { grep, grepBatches, grepStamps, link, push, retrieve, type Transport, write } from './requests.ts';
import { type Rig, STAMP } from './rig.ts';

const TRANSPORTS: Transport[] = ['rest', 'mcp'];
/** How long a stream stays open after its holder's grant is revoked. */
const EAVESDROP_MS = 1500;

async function askAndLink(rig: Rig, transport: Transport): Promise<void> {
  const { attribution_id } = await retrieve(rig, rig.reader, transport);
  // As a client does, which retries a link whose answer it lost.
  await untilItWorks('a link', () => link(rig, transport, attribution_id));
}

/** Grants, reads, revokes, and then asks in every way that could reach the space, and listens on an open stream. */
function comingAndGoing(rig: Rig): () => Promise<void> {
  const { owner, space_id, history } = rig;
  let revoked: Person | undefined;
  return async () => {
    const person = revoked ?? (await addPerson(owner, 'visitor'));
    // A grant that is not acknowledged may still land at any later time, so that person is not used again.
    revoked = undefined;
    await owner.api.setGrant({ space_id, principal_id: person.id, role: 'reader' });
    await Promise.allSettled(TRANSPORTS.map((transport) => retrieve(rig, person, transport)));
    const [heard, closing] = [[] as string[], new AbortController()];
    const stream = await watchDocuments(person, 'latest', closing.signal, (id) => heard.push(id)).catch(
      () => undefined,
    );
    try {
      await untilItWorks('a revocation', () => owner.api.removeGrant({ space_id, principal_id: person.id }));
      revoked = person;
      await askUngranted(rig, person, history.ungranted);
      const later = await write(rig);
      if (stream) history.revokedStreams.push({ heard, later });
      await sleep(EAVESDROP_MS);
    } finally {
      closing.abort();
    }
  };
}

async function askUngranted(rig: Rig, person: Person, received: string[]): Promise<void> {
  const ways = [{}, { scope: 'all' }, { space_id: rig.space_id }] as const;
  const asked = ways.map((way, index) =>
    retrieve(rig, person, TRANSPORTS[(received.length + index) % 2] as Transport, way),
  );
  const grepped = grep(rig, person, { pattern: STAMP }).then((answer) => ({ text: JSON.stringify(answer) }));
  for (const result of await Promise.allSettled([...asked, grepped])) {
    if (result.status === 'fulfilled') received.push(result.value.text);
  }
}

/** Clients that go on whatever fails. Gives the way to stop them. */
export async function startTraffic(rig: Rig): Promise<() => Promise<void>> {
  const outsider = await addPerson(rig.owner, 'outsider');
  const stopFollowing = await followFeed(rig);
  let running = true;
  async function repeat(pauseMs: number, act: () => Promise<unknown>): Promise<void> {
    while (running) {
      await act().catch(() => rig.history.failed++);
      await sleep(pauseMs);
    }
  }
  const clients = [
    ...TRANSPORTS.map((transport) => repeat(4000, () => askAndLink(rig, transport))),
    ...TRANSPORTS.map((transport) => repeat(900, () => retrieve(rig, rig.reader, transport))),
    repeat(2900, () => grepStamps(rig)),
    repeat(1900, () => grepBatches(rig)),
    repeat(3100, () => push(rig)),
    repeat(4300, () => write(rig)),
    repeat(3500, comingAndGoing(rig)),
    repeat(8000, () => askUngranted(rig, outsider, rig.history.ungranted)),
  ];
  return async () => {
    running = false;
    await Promise.all(clients);
    await stopFollowing();
  };
}
