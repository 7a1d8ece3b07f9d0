import { KeystoneError, type Settings } from '@keystone/contracts';
import { FairQueue } from '@keystone/runtime';
import type { FastifyRequest, RouteOptions } from 'fastify';
import { Gauge } from 'prom-client';

/** One caller may hold this share of the bytes, so several slow senders are needed to keep anyone else waiting. */
const SHARE_PER_CALLER = 1 / 4;
/** An upload waits for at most this share of the time that its client has to send it, which runs meanwhile. */
const SHARE_OF_TIMEOUT = 3 / 4;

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

/** Caps the bytes of large bodies in memory. One that has no room waits unread, which holds its sender back. */
export function limitUploads(settings: Settings): TakeUploads {
  const { maxBodyBytes, maxUploadBytes, maxUploadBytesInFlight, requestTimeoutMs } = settings;
  const room = new FairQueue(maxUploadBytesInFlight, maxUploadBytesInFlight * SHARE_PER_CALLER);
  const holds = new WeakMap<FastifyRequest, { release(): void; isHandled: boolean }>();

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
    async preParsing(request, reply) {
      const { 'content-length': declared = 0, 'transfer-encoding': chunked } = request.headers;
      const bytes = chunked ? maxUploadBytes : Number(declared);
      // Any route takes a small body, and one that is too large is about to be refused unread.
      if (bytes <= maxBodyBytes || bytes > maxUploadBytes) return;
      const hold = { release: await take(await ownerOf(request), bytes), isHandled: false };
      holds.set(request, hold);
      if (request.socket.destroyed) hold.release();
      // A handler keeps the bytes until it ends, even if its client has left.
      else reply.raw.once('close', () => hold.isHandled || hold.release());
    },
    async handler(request, reply) {
      const hold = holds.get(request);
      if (hold) hold.isHandled = true;
      try {
        return await route.handler.call(this, request, reply);
      } finally {
        hold?.release();
      }
    },
  });
}
