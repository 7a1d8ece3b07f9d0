import { type ErrorCode, KeystoneError } from '@keystone/contracts';
import pg from 'pg';

const UNIQUE_VIOLATION = '23505';

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === UNIQUE_VIOLATION;
}

/** For `catch`: turns a unique violation into this refusal. */
export function ifTaken(code: ErrorCode): (error: unknown) => never {
  return (error) => {
    throw isUniqueViolation(error) ? new KeystoneError(code) : error;
  };
}

const DISK_FULL = '53100';

/** Whose disk was full, if that caused this failure: the database's, or one that this process writes to. */
export function fullDiskOf(error: unknown): 'database' | 'local' | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code } = error as NodeJS.ErrnoException;
  if (code === DISK_FULL) return 'database';
  return code === 'ENOSPC' || code === 'EDQUOT' ? 'local' : fullDiskOf(error.cause);
}

/** A failed connection, a lack of resources, a timeout or shutdown, an abandoned transaction, or a demoted primary. */
const OUTAGE_STATES = /^(08|53|57|25P03|25006)/;
const NETWORK_CODES = /^(ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)/;
/** The pg driver's own errors have no code, so they are recognised by their messages. */
const DRIVER_MESSAGES = /^(Connection terminated|timeout exceeded when trying|timeout expired)|is not queryable$/;

/** Whether the fault is in reaching the database and not in the request, so that trying again later may work. */
export function isOutage(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return OUTAGE_STATES.test(error.code ?? '');
  if (!(error instanceof Error)) return false;
  return NETWORK_CODES.test((error as NodeJS.ErrnoException).code ?? '') || DRIVER_MESSAGES.test(error.message);
}
