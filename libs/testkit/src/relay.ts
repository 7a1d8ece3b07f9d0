import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import type { Teardown } from './deployment.ts';
import { eventually } from './eventually.ts';

const PROGRAM = `
  const net = require('node:net');
  const server = net.createServer((near) => {
    const far = net.connect(Number(process.argv[1]), '127.0.0.1');
    require('node:stream').pipeline(near, far, near, () => {});
  });
  server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => console.log(String(server.address().port)));`;
/** Linux queues one connection more than the backlog. */
const QUEUED = 2;

/** The `skip` option of a tap test that needs a relay. */
export const withoutRelay = process.platform === 'linux' ? false : 'a relay needs Linux';

export interface Relay {
  port: number;
  /** Goes silent, as a host does behind a network partition: nothing is passed on, accepted, refused or closed. */
  cut(): Promise<void>;
  heal(): void;
}

/** A way to a port on loopback that can be cut without privileges. It is a process, stopped with its backlog full. */
export async function startRelay(t: Teardown, to: number): Promise<Relay> {
  const child = spawn(process.execPath, ['-e', PROGRAM, `${to}`], { stdio: ['ignore', 'pipe', 'inherit'], env: {} });
  const port = Number(await once(child.stdout, 'data'));
  let queued: Socket[] = [];
  function heal(): void {
    child.kill('SIGCONT');
    for (const socket of queued) socket.destroy();
  }
  t.teardown(() => {
    heal();
    child.kill('SIGKILL');
  });
  async function cut(): Promise<void> {
    child.kill('SIGSTOP');
    await eventually(async () => /\) T /.test(await readFile(`/proc/${child.pid}/stat`, 'utf8')), 'the relay to stop');
    queued = Array.from({ length: QUEUED }, () => connect(port, '127.0.0.1').on('error', () => undefined));
  }
  return { port, cut, heal };
}
