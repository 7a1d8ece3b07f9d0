import { connect } from 'node:net';

/** Time for TCP to send its opening packet at least three times. */
const CONNECT_MS = 3500;
const NO_ROUTE = new Set(['EHOSTUNREACH', 'ENETUNREACH']);

const probes = new Map<string, Promise<boolean>>();

function probe(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<boolean>((resolve) => {
    // The wait starts once the name is resolved, and ends only after this process has read what arrived meanwhile.
    socket.once('connectionAttempt', () => {
      timer = setTimeout(() => setImmediate(resolve, false), CONNECT_MS).unref();
    });
    socket.on('connect', () => resolve(true));
    socket.on('error', ({ code = '' }: NodeJS.ErrnoException) => resolve(!NO_ROUTE.has(code)));
    socket.unref();
  }).finally(() => {
    clearTimeout(timer);
    socket.destroy();
  });
}

/**
 * Tells a slow peer from one that the network has lost, which look alike on an open connection. A host's kernel accepts
 * or refuses a new connection however busy the program behind it is. Callers share one attempt.
 */
export function isReachable(host: string, port: number): Promise<boolean> {
  const key = `${host} ${port}`;
  const running = probes.get(key) ?? probe(host, port).finally(() => probes.delete(key));
  probes.set(key, running);
  return running;
}

const CHECK_EVERY_MS = 1000;

/** Asks `isReachable` after each second of a wait, and calls `onLost` if it says no. Gives the way to end the wait. */
export function watchPeer(host: string, port: number, onLost: (error: Error) => void): () => void {
  let waiting = true;
  const timer = setTimeout(async () => {
    const reachable = await isReachable(host, port);
    if (!waiting) return;
    if (reachable) timer.refresh();
    else onLost(Object.assign(new Error(`Nothing comes back from ${host}:${port}`), { code: 'ETIMEDOUT' }));
  }, CHECK_EVERY_MS).unref();
  return () => {
    waiting = false;
    clearTimeout(timer);
  };
}
