import { KeystoneError } from '@keystone/contracts';

/** How long a store gets to answer. */
export const TIMEOUT_MS = 20_000;

/** Where old records are kept, as files with names such as `a/b`. Any method may throw `evidence.archive.unavailable`. */
export interface Archive {
  /** The file is whole and durable once this resolves. */
  put(name: string, bytes: Buffer): Promise<void>;
  /** Gives `undefined` if the archive has no such file. */
  get(name: string): Promise<Buffer | undefined>;
  /** A file that is already gone is no error. */
  remove(name: string): Promise<void>;
}

/** People who only asked for a receipt read the reason, so it never says where the archive is. */
export const unavailable = (reason: string, cause?: unknown): KeystoneError =>
  new KeystoneError('evidence.archive.unavailable', reason, { cause });
