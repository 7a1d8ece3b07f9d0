import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { Router } from './router.ts';

const BYTES = 300_000;

/** A server that closes the connection after its answer without saying so, read slowly. */
async function bytesRead(t, sent) {
  const server = createServer((socket) =>
    socket.once('data', () => socket.end(`HTTP/1.1 200 OK\r\ncontent-length: ${BYTES}\r\n\r\n${'x'.repeat(sent)}`)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  const { body } = await new Router({}, {}).fetch(`http://127.0.0.1:${server.address().port}`);
  let bytes = 0;
  await sleep(20);
  for await (const piece of body) bytes += await sleep(20, piece.length);
  return bytes;
}

t.test('a slow reader gets a whole answer whose connection has closed, and no half answer', async (t) => {
  t.equal(await bytesRead(t, BYTES), BYTES);
  await t.rejects(bytesRead(t, BYTES - 1), /terminated/);
});
