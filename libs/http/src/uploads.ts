import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { KeystoneError, type Settings } from '@keystone/contracts';
import { FairQueue } from '@keystone/runtime';
import type { FastifyRequest, RouteOptions } from 'fastify';
import { Gauge } from 'prom-client';

/** One caller may hold this share of the bytes, so several slow senders are needed to keep anyone else waiting. */
const SHARE_PER_CALLER = 1 / 4;
/** An upload waits for at most this share of the time that its client has to send it, which runs meanwhile. */
const SHARE_OF_TIMEOUT = 3 / 4;
/** Copying this much takes a fraction of a millisecond. */
const BYTES_PER_TURN = 256 * 1024;

const held = new Gauge({
  name: 'keystone_upload_bytes_in_flight',
  help: 'Bytes that count towards KEYSTONE_MAX_UPLOAD_BYTES_IN_FLIGHT',
});
const waiting = new Gauge({
  name: 'keystone_uploads_waiting',
  help: 'Uploads that wait for room before they are read',
});

/** Makes a route take large bodies. `ownerOf` names the sender, and is asked before the body is read. */
export type TakeUploads = (
  route: RouteOptions,
  ownerOf: (request: FastifyRequest) => string | Promise<string>,
) => RouteOptions;

interface Hold {
  release(): void;
  /** Undefined where Fastify reads it. */
  body?: Buffer;
  isHandled?: true;
}

/** Fastify would take megabytes in each turn of the event loop, hold them twice, and join them in one long copy. */
async function readBody(payload: Readable, length: number): Promise<Buffer> {
  const body = Buffer.allocUnsafeSlow(length);
  let [filled, pauseAt] = [0, BYTES_PER_TURN];
  try {
    for await (const chunk of payload as AsyncIterable<Buffer>) {
      filled += chunk.copy(body, filled);
      if (filled < pauseAt) continue;
      pauseAt = filled + BYTES_PER_TURN;
      await nextTurn();
    }
  } catch {
    // The client has gone, which the length shows.
  }
  if (filled < length) throw new KeystoneError('request.malformed', 'The body ended early.');
  return body;
}

/** Caps the bytes of large bodies in memory. One that has no room waits unread, which holds its sender back. */
export function limitUploads(settings: Settings): TakeUploads {
  const { maxBodyBytes, maxUploadBytes, maxUploadBytesInFlight, requestTimeoutMs } = settings;
  const room = new FairQueue(maxUploadBytesInFlight, maxUploadBytesInFlight * SHARE_PER_CALLER);
  const holds = new WeakMap<FastifyRequest, Hold>();

  function report(): void {
    held.set(room.used);
    waiting.set(room.waiting);
  }

  async function take(owner: string, bytes: number): Promise<() => void> {
    const taking = room.take(owner, bytes, AbortSignal.timeout(Math.ceil(requestTimeoutMs * SHARE_OF_TIMEOUT)));
    report();
    const release = await taking.finally(report).catch(() => {
      const why = 'This upload found no room within KEYSTONE_MAX_UPLOAD_BYTES_IN_FLIGHT, and was not read.';
      throw new KeystoneError('server.overloaded', why, { headers: { 'retry-after': '5' } });
    });
    return () => {
      release();
      report();
    };
  }

  return (route, ownerOf) => ({
    ...route,
    bodyLimit: maxUploadBytes,
    async preParsing(request, reply, payload) {
      const { 'content-length': declared = 0, 'transfer-encoding': chunked } = request.headers;
      const bytes = chunked ? maxUploadBytes : Number(declared);
      // Any route takes a small body, and one that is too large is about to be refused unread.
      if (bytes <= maxBodyBytes || bytes > maxUploadBytes) return payload;
      const hold: Hold = { release: await take(await ownerOf(request), bytes) };
      holds.set(request, hold);
      if (request.socket.destroyed) hold.release();
      // A handler keeps the bytes until it ends, even if its client has left.
      else reply.raw.once('close', () => hold.isHandled || hold.release());
      if (chunked) return payload;
      hold.body = await readBody(payload, bytes);
      return Object.assign(Readable.from([]), { receivedEncodedLength: bytes });
    },
    async handler(request, reply) {
      const hold = holds.get(request);
      if (hold) hold.isHandled = true;
      request.body = hold?.body ?? request.body;
      try {
        return await route.handler.call(this, request, reply);
      } finally {
        // An idle connection keeps its last request alive.
        request.body = undefined;
        if (hold) hold.body = undefined;
        hold?.release();
      }
    },
  });
}
