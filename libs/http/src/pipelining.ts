import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';

/**
 * Closes the responses that wait behind another on a connection, when that connection closes. Node closes only the one
 * that is being sent, so whatever the others free on `close` would be held for good.
 */
export function closePipelined(app: FastifyInstance): void {
  const queues = new WeakMap<Socket, Set<ServerResponse>>();

  function queueOf(socket: Socket): Set<ServerResponse> {
    const known = queues.get(socket);
    if (known) return known;
    const queue = new Set<ServerResponse>();
    queues.set(socket, queue);
    socket.once('close', () => {
      for (const response of queue) response.destroy().emit('close');
    });
    return queue;
  }

  app.addHook('onRequest', ({ socket }, { raw: response }, done) => {
    if (!response.socket) {
      const queue = queueOf(socket).add(response);
      response.once('socket', () => queue.delete(response));
    }
    done();
  });
}
