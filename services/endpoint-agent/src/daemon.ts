import { once } from 'node:events';
import { chmod, lstat, mkdir, rm } from 'node:fs/promises';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { hasCode, KeystoneError } from '@keystone/contracts';
import { forward } from './forward.ts';
import { isOwnUser } from './peer.ts';
import { connectToAgent } from './socket.ts';

export interface Daemon {
  stop(): Promise<void>;
}

/** The socket stays open this long so that a refused process can read the reason. */
const REFUSAL_MS = 1000;

/** Refuses a connection without parsing anything that it sends. */
function refuse(socket: Socket): void {
  const body = JSON.stringify(new KeystoneError('agent.peer.forbidden').toProblem());
  const headers = `Content-Type: application/problem+json\r\nContent-Length: ${body.length}\r\nConnection: close`;
  socket.on('error', () => undefined).resume();
  socket.end(`HTTP/1.1 403 Forbidden\r\n${headers}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), REFUSAL_MS).unref();
}

/** Removes the socket that a killed agent left behind. It never removes any other file. */
async function clearPath(path: string): Promise<void> {
  const running = await connectToAgent(path).catch((error: unknown) => {
    if (hasCode(error, 'agent.peer.forbidden'))
      throw new KeystoneError('agent.socket.unusable', `${path} is another user's.`);
    if (!hasCode(error, 'agent.not_running')) throw error;
  });
  running?.destroy();
  if (running) throw new KeystoneError('agent.already_running', `An agent is already running on ${path}.`);
  const left = await lstat(path).catch(() => undefined);
  if (left && !left.isSocket())
    throw new KeystoneError('agent.socket.unusable', `${path} exists, and is not a socket.`);
  await rm(path, { force: true });
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
}

/** Serves HTTP on a Unix socket to processes of its own user, and forwards it with the device's token. */
export async function startDaemon(path: string, enrolmentFile: string, send = fetch): Promise<Daemon> {
  await clearPath(path);
  const http = createHttpServer((request, response) => void forward(enrolmentFile, send, request, response));
  const open = new Set<Socket>();
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    open.add(socket.once('close', () => open.delete(socket)));
    if (isOwnUser(socket)) http.emit('connection', socket);
    else refuse(socket);
  });
  await once(listener.listen({ path }), 'listening');
  await chmod(path, 0o600);
  return {
    async stop() {
      const closed = once(listener.close(), 'close');
      for (const socket of open) socket.destroy();
      await closed;
    },
  };
}
