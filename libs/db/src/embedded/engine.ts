import { join, resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { distFile } from '@keystone/runtime';
import { lockDataFolder } from '../folder-lock.ts';
import { diskSpace } from '../space.ts';
import type { EngineSettings, FromEngine, ToEngine } from './messages.ts';
import { EngineSocket } from './socket.ts';
import { asBuffer } from './wire.ts';

/** This is far longer than any pause between the statements of a healthy transaction, even on an overloaded machine. */
const IDLE_TRANSACTION_MS = 15_000;
/** Closing writes out the buffers, which takes a second at most. A thread that is ended instead loses no commit. */
const CLOSE_MS = 10_000;
/** With less than this free, a failure to start is put down to the disk. */
const TOO_LITTLE_BYTES = 4 * 1024 * 1024;

interface EngineOptions {
  dataDir: string;
  idleTransactionMs?: number;
  onError(error: Error): void;
  onDeath?(error: Error): void;
}

export interface Engine {
  connect(): Duplex;
  stop(): Promise<void>;
}

/** Runs PGlite in a thread of its own, since a query blocks the thread that it runs on. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const dataDir = resolve(options.dataDir);
  const unlock = lockDataFolder(dataDir);
  const settings: EngineSettings = {
    dataDir,
    folder: join(dataDir, 'postgres'),
    idleTransactionMs: options.idleTransactionMs ?? IDLE_TRANSACTION_MS,
  };
  // The thread is plain JavaScript, and has no use for a parent's loaders.
  const worker = new Worker(distFile('pglite.worker.js'), { workerData: settings, execArgv: [] });
  let reason = 'its thread ended';
  worker.on('error', (error: Error) => (reason = error.message));
  worker.on('message', (message: FromEngine) => {
    if (message.kind === 'died') reason = message.reason;
  });
  const exited = new Promise((done) => worker.once('exit', done)).then(unlock);
  const failure = (what: string): Error => {
    const isFull = /No space left|ENOSPC|uota exceeded/.test(reason) || diskSpace(dataDir).free < TOO_LITTLE_BYTES;
    const cause = isFull ? `its disk is full. Free some space, and start again (${reason})` : reason;
    return new Error(`The embedded database in ${settings.folder} ${what}: ${cause}`);
  };
  const first = await Promise.race([new Promise<FromEngine>((heard) => worker.once('message', heard)), exited]);
  if (first?.kind !== 'ready') throw await exited.then(() => failure('did not open'));

  const sockets = new Map<number, EngineSocket>();
  const post = (message: ToEngine, transfer: ArrayBuffer[] = []): void => worker.postMessage(message, transfer);
  let stopped: Error | undefined;
  let stopping = false;
  let connections = 0;

  worker.on('message', (message: FromEngine) => {
    if (message.kind === 'data') sockets.get(message.connection)?.push(asBuffer(message.bytes));
    else if (message.kind === 'fault') options.onError(new Error(message.message));
  });
  worker.on('exit', () => {
    stopped = stopping ? new Error('The embedded database is closed.') : failure('has died');
    if (!stopping) (options.onDeath ?? options.onError)(stopped);
    for (const socket of sockets.values()) socket.destroy(stopped);
  });

  return {
    connect(): Duplex {
      const connection = ++connections;
      const socket = new EngineSocket({
        send(bytes): void {
          if (stopped) socket.destroy(stopped);
          else post({ kind: 'query', connection, bytes }, [bytes.buffer]);
        },
        hangUp(): void {
          sockets.delete(connection);
          post({ kind: 'disconnect', connection });
        },
      });
      sockets.set(connection, socket);
      return socket;
    },
    async stop(): Promise<void> {
      stopping = true;
      post({ kind: 'stop' });
      const overdue = setTimeout(() => void worker.terminate(), CLOSE_MS);
      await exited;
      clearTimeout(overdue);
    },
  };
}
