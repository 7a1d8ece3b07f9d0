import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { DiskWrites } from './disk-writes.ts';
import type { EngineSettings, FromEngine, ToEngine } from './messages.ts';
import { SharedSession } from './shared-session.ts';
import { asBuffer, simpleQuery, transferable } from './wire.ts';

/** The write-ahead log holds little more than this, or than the largest transaction. */
const CHECKPOINT_BYTES = 12 * 1024 * 1024;

const SETTINGS = [
  // A checkpoint then deletes the old files of the log, which frees their space and the deleted text in them.
  'wal_recycle=off',
  'wal_init_zero=off',
  // The system caches the files too, and the thread never gives memory back.
  'shared_buffers=32MB',
  // Every query waits for an analysis, which at the default of 100 sorts 30,000 rows by each column.
  'default_statistics_target=20',
];

const { dataDir, folder, idleTransactionMs }: EngineSettings = workerData;
const post = (message: FromEngine, transfer: ArrayBuffer[] = []): void => parentPort?.postMessage(message, transfer);
const writes = new DiskWrites(dataDir);

/** In a worker, `process.exit` ends the thread and not the process. No handler in PGlite can catch it. */
function die(reason: string): never {
  post({ kind: 'died', reason });
  process.exit(1);
}

/** PGlite takes no notice when Postgres gives up, and calls it again for ever. So its last words are watched for. */
function onStderr(line: string): boolean {
  // An error may quote a user's text. Postgres begins each further line of a message with a tab.
  const [, reason] = /^[^\t[]*\[\d+\] (?:PANIC|FATAL): +(.*)/.exec(line) ?? [];
  return reason ? die(reason) : false;
}

async function open(): Promise<PGlite> {
  const opened = await PGlite.create(folder, {
    extensions: { vector, writes: writes.extension },
    startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])],
    onStderr,
  });
  // BullMQ's SQL names no schema, and its connections share this session with everyone else's.
  await opened.exec('set search_path = public, bullmq');
  return opened;
}

/** PGlite also discards a trap, such as a bad memory access, and goes on with whatever state that left. */
function dieOnTrap({ Module }: PGlite): void {
  const step = Module._PostgresMainLoopOnce;
  Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as Error).name === 'RuntimeError') die((error as Error).message);
      throw error;
    }
  };
}

const pglite = await open();
dieOnTrap(pglite);

/** The streaming call does all its work before it returns and, unlike `execProtocolRaw`, parses and keeps nothing. */
function execute(bytes: Buffer): Buffer<ArrayBuffer> {
  const chunks: Uint8Array[] = [];
  pglite
    .execProtocolRawStream(bytes, { syncToFs: false, onRawData: (chunk) => chunks.push(chunk.slice()) })
    .catch((error: Error) => die(error.message));
  return transferable(chunks);
}

const session = new SharedSession(
  {
    execute,
    reply: (connection, bytes) => post({ kind: 'data', connection, bytes }, [bytes.buffer]),
    fault: (message) => post({ kind: 'fault', message }),
    idle() {
      if (writes.logBytes < CHECKPOINT_BYTES) return;
      execute(simpleQuery('checkpoint'));
      writes.logBytes = 0;
      post({ kind: 'checkpoint' });
    },
  },
  idleTransactionMs,
);

parentPort?.on('message', (message: ToEngine) => {
  if (message.kind === 'query') session.query(message.connection, asBuffer(message.bytes));
  else if (message.kind === 'disconnect') session.disconnect(message.connection);
  else {
    parentPort?.removeAllListeners('message');
    void pglite.close().then(() => process.exit());
  }
});
post({ kind: 'ready' });
