import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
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
  /** How many it has taken because of the amount written. */
  checkpoints(): number;
  stop(): Promise<void>;
}

/** The threads are plain JavaScript, and have no use for a parent's loaders. They make little garbage. */
const THREAD = { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 6 } };

async function createIfMissing(folder: string): Promise<void> {
  // While this marker exists, the folder holds no user data. It may be what a killed first start left behind.
  const marker = `${folder}.creating`;
  if (existsSync(folder) && !existsSync(marker)) return;
  writeFileSync(marker, '');
  rmSync(folder, { recursive: true, force: true });
  const [code] = await once(new Worker(distFile('initdb.worker.js'), { ...THREAD, workerData: folder }), 'exit');
  if (code !== 0) throw new Error(`making it ended with the code ${code}`);
  rmSync(marker);
}

function failure({ dataDir, folder }: EngineSettings, what: string, reason: string): Error {
  const isFull = /No space left|ENOSPC|uota exceeded/.test(reason) || diskSpace(dataDir).free < TOO_LITTLE_BYTES;
  const cause = isFull ? `its disk is full. Free some space, and start again (${reason})` : reason;
  return new Error(`The embedded database in ${folder} ${what}: ${cause}`);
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
  await createIfMissing(settings.folder).catch((error: Error) => {
    unlock();
    throw failure(settings, 'could not be made', error.message ?? error.name);
  });
  const worker = new Worker(distFile('pglite.worker.js'), { ...THREAD, workerData: settings });
  let reason = 'its thread ended';
  worker.on('error', (error: Error) => (reason = error.message));
  worker.on('message', (message: FromEngine) => {
    if (message.kind === 'died') reason = message.reason;
  });
  const exited = new Promise((done) => worker.once('exit', done)).then(unlock);
  const first = await Promise.race([new Promise<FromEngine>((heard) => worker.once('message', heard)), exited]);
  if (first?.kind !== 'ready') throw await exited.then(() => failure(settings, 'did not open', reason));

  const sockets = new Map<number, EngineSocket>();
  const post = (message: ToEngine, transfer: ArrayBuffer[] = []): void => worker.postMessage(message, transfer);
  let stopped: Error | undefined;
  let stopping = false;
  let connections = 0;
  let checkpoints = 0;

  worker.on('message', (message: FromEngine) => {
    if (message.kind === 'data') sockets.get(message.connection)?.push(asBuffer(message.bytes));
    else if (message.kind === 'checkpoint') checkpoints++;
    else if (message.kind === 'fault') options.onError(new Error(message.message));
  });
  worker.on('exit', () => {
    stopped = stopping ? new Error('The embedded database is closed.') : failure(settings, 'has died', reason);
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
    checkpoints: () => checkpoints,
    async stop(): Promise<void> {
      stopping = true;
      post({ kind: 'stop' });
      const overdue = setTimeout(() => void worker.terminate(), CLOSE_MS);
      await exited;
      clearTimeout(overdue);
    },
  };
}
