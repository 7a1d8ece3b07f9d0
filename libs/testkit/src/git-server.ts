import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';

export interface GitServer {
  origin: string;
  /** Runs before each request. It may wait, or answer the request itself. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => unknown;
  close(): void;
}

/** `git http-backend` on loopback, for the repositories under `root`. It keeps no test process alive. */
export async function serveGit(
  root: string,
  tls?: { key: string; cert: string },
  address = '127.0.0.1',
): Promise<GitServer> {
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, address).unref(), 'listening');
  const served: GitServer = {
    origin: `${tls ? 'https' : 'http'}://${address}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
  server.on('request', async (request, response) => {
    await served.intercept?.(request, response);
    if (!response.writableEnded && !response.destroyed) runBackend(root, request, response);
  });
  return served;
}

function runBackend(root: string, request: IncomingMessage, response: ServerResponse): void {
  const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
      PATH_INFO: decodeURIComponent(pathname),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  request.pipe(backend.stdin.on('error', () => undefined));
  response.on('close', () => backend.stdout.destroy());
  let head = Buffer.alloc(0);
  backend.stdout.on('data', function readHead(part: Buffer): void {
    head = Buffer.concat([head, part]);
    const end = head.indexOf('\r\n\r\n');
    if (end < 0) return;
    const lines = head.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).write(head.subarray(end + 4));
    backend.stdout.off('data', readHead).pipe(response);
  });
}

/** Makes requests wait, so that a test can act in the middle of a sync. */
export function holdRequests(server: GitServer): { reached: Promise<unknown>; release(): void } {
  const events = new EventEmitter();
  const released = once(events, 'released');
  server.intercept = () => {
    events.emit('reached');
    return released;
  };
  return { reached: once(events, 'reached'), release: () => void events.emit('released') };
}
