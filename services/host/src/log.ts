import { hostname } from 'node:os';
import type { Settings } from '@keystone/contracts';
import { type Logger, pino } from 'pino';

/** An error's other properties are left out: a database error's `detail`, for one, quotes the row. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code } = error as NodeJS.ErrnoException;
  return {
    type: error.name,
    code,
    stack: error.stack,
    cause: error.cause === undefined ? undefined : describeError(error.cause),
  };
}

/** While the log's disk is full, this much of it waits in memory. The rest is dropped, and the server goes on. */
const UNWRITTEN_BYTES = 1024 * 1024;

/** JSON lines on standard error. */
export function createLog({ logLevel, service }: Settings): Logger {
  const base = { pid: process.pid, hostname: hostname(), services: service.join(',') || undefined };
  return pino(
    {
      level: logLevel,
      base,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
    },
    pino.destination({ dest: 2, sync: true, maxLength: UNWRITTEN_BYTES }).on('error', () => undefined),
  );
}
