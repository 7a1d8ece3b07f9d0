import type { KeystoneError } from '@keystone/contracts';

/**
 * What a write is for. As a disk fills, `content` in the database and `files` in the data folder are refused first, and
 * the `evidence` of a reading last. Deletion, sign-in and revocation never ask.
 */
export type StorageUse = 'content' | 'files' | 'evidence';

/** The room that this process has to write in. */
export interface Storage {
  /** The `storage.full` to refuse this use with, or undefined if there is room for `bytes` of it. */
  refusal(use: StorageUse, bytes?: number): KeystoneError | undefined;
  /** Throws that refusal. */
  requireRoom(use: StorageUse, bytes?: number): void;
  /** If a full disk caused this failure, takes note of it and gives the `storage.full` to report. */
  explain(error: unknown): KeystoneError | undefined;
}
