import { request } from 'node:http';
import { connect } from 'node:net';
import { eventually } from '@keystone/testkit';
import Fastify from 'fastify';
import { register } from 'prom-client';
import t from 'tap';
import { closePipelined } from './pipelining.ts';
import { limitUploads } from './uploads.ts';

const LIMITS = { maxBodyBytes: 10, maxUploadBytes: 100, maxUploadBytesInFlight: 400 };

const gauge = async (name) => (await register.getSingleMetric(name).get()).values[0].value;
const reaches = (bytes, waiting) =>
  eventually(
    async () =>
      (await gauge('keystone_upload_bytes_in_flight')) === bytes &&
      (await gauge('keystone_uploads_waiting')) === waiting,
  );

/** The handler of a request to `/held` waits for `finish`. */
async function server(t, requestTimeoutMs = 600_000) {
  let finish = () => undefined;
  const finished = new Promise((resolve) => (finish = resolve));
  const handled = [];
  const app = Fastify({ forceCloseConnections: true });
  closePipelined(app);
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.setErrorHandler((error, _request, reply) => reply.code(error.status ?? error.statusCode).send(error.code));
  async function handler({ params, body }) {
    handled.push(body.length);
    if (params.how === 'held') await finished;
    return 'stored';
  }
  const takeUploads = limitUploads({ ...LIMITS, requestTimeoutMs });
  app.route(takeUploads({ method: 'POST', url: '/:who/:how', handler }, ({ params }) => params.who));
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  t.teardown(() => app.close());
  const headers = { 'content-type': 'application/octet-stream' };
  return {
    finish,
    handled,
    port: Number(new URL(url).port),
    async send(path, bytes) {
      const response = await fetch(url + path, { method: 'POST', headers, body: Buffer.alloc(bytes) });
      return `${response.status} ${await response.text()}`;
    },
    /** Without a declared length, the body is chunked. */
    begin(path, bytes, declared) {
      const length = declared && { 'content-length': declared };
      const sending = request(url + path, { method: 'POST', headers: { ...headers, ...length } });
      sending.on('error', () => undefined).write(Buffer.alloc(bytes));
      return sending;
    },
  };
}

t.test("an upload waits unread behind its sender's others, and behind nobody else's", async (t) => {
  const { send, finish, handled } = await server(t);
  const first = send('/ana/held', 80);
  await eventually(async () => handled.length === 1);
  const second = send('/ana/quick', 70);
  await reaches(80, 1);
  t.equal(await send('/bob/quick', 90), '200 stored');
  t.equal(await send('/ana/quick', 10), '200 stored', 'a small body does not wait');
  t.match(await send('/ana/quick', 101), /^413/, 'nor does the refusal of a large one');
  t.same(handled, [80, 90, 10]);
  finish();
  t.same([await first, await second], ['200 stored', '200 stored']);
  await reaches(0, 0);
});

t.test('a client that leaves frees its room, unless a handler still has the bytes', async (t) => {
  const { send, begin, finish, handled } = await server(t);
  const unfinished = begin('/ana/quick', 1);
  await reaches(100, 0);
  const waiting = begin('/ana/quick', 1, 50);
  await reaches(100, 1);
  waiting.destroy();
  unfinished.destroy();
  await reaches(0, 0);

  const whole = begin('/ana/held', 60, 60);
  await eventually(async () => handled.length === 1);
  whole.destroy();
  t.equal(await send('/bob/quick', 20), '200 stored');
  t.equal(await gauge('keystone_upload_bytes_in_flight'), 60);
  finish();
  await reaches(0, 0);
});

t.test('a client that leaves frees the room of an upload that it sent behind another request', async (t) => {
  const { port, finish } = await server(t);
  const head = (path, bytes) =>
    `POST ${path} HTTP/1.1\r\nhost: x\r\ncontent-type: application/octet-stream\r\ncontent-length: ${bytes}\r\n\r\n`;
  const socket = connect(port, '127.0.0.1');
  socket.write(`${head('/ana/held', 1)}.${head('/ana/quick', 50)}.`);
  await reaches(50, 0);
  socket.destroy();
  await t.resolves(reaches(0, 0));
  finish();
});

t.test('an upload that finds no room in time is refused by name', async (t) => {
  const { send, finish, handled } = await server(t, 40);
  const first = send('/ana/held', 80);
  await eventually(async () => handled.length === 1);
  t.equal(await send('/ana/quick', 80), '503 server.overloaded');
  finish();
  t.equal(await first, '200 stored');
});
