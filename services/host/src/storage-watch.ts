import { KeystoneError, type Settings } from '@keystone/contracts';
import {
  ballastBytes,
  type Database,
  databaseSpace,
  diskSpace,
  fillBallast,
  fullDiskOf,
  wholeBallast,
} from '@keystone/db';
import type { Storage, StorageUse } from '@keystone/http';
import type { Logger } from 'pino';

const MB = 1024 * 1024;
export const STORAGE_CHECK_MS = 1000;
/** Measuring the database lists all its files, so it is done at every fifth check. */
const MEASURE_MS = 5000;
/** Postgres does not say when its disk has room again, so after this long new content is tried. */
const POSTGRES_FULL_MS = 10_000;
/** A byte of text is stored, indexed in several ways, and passes through the write-ahead log with all of that. */
const BYTES_PER_TEXT_BYTE = 6;
/** Readings may spend a quarter of the ballast on their evidence. The rest is kept for deleting. */
const KEPT_FOR_DELETION = 0.75;

const DATA_DISK = "The disk of the server's data folder is full.";
const POSTGRES_DISK = "The database's disk is full.";
const DATABASE_LIMIT = 'The database has reached KEYSTONE_DATABASE_MAX_BYTES.';

/** The free space below which a disk of this size takes no new content. */
export function reserveOf({ diskReserveBytes }: Settings, diskBytes: number): number {
  return diskReserveBytes ?? Math.round(Math.min(Math.max(diskBytes / 20, 32 * MB), 512 * MB));
}

/** Decides whether there is room to write, keeps the embedded database's ballast, and logs each change. */
export class StorageWatch implements Storage {
  readonly #settings: Settings;
  readonly #log: Logger;
  readonly #embedded: boolean;
  #database = { size: 0, reusable: 0 };
  #measuredAt = Number.NEGATIVE_INFINITY;
  #postgresFullUntil = 0;
  #exhausted = false;
  #logged: string | undefined;

  constructor(settings: Settings, log: Logger) {
    this.#settings = settings;
    this.#log = log;
    this.#embedded = !settings.databaseUrl;
  }

  /** Why anything is being refused, if it is. */
  get shortage(): string | undefined {
    return this.#shortageFor('content', 0) ?? this.#shortageFor('files', 0);
  }

  refusal(use: StorageUse, bytes = 0): KeystoneError | undefined {
    const shortage = this.#shortageFor(use, bytes);
    if (!shortage) return undefined;
    const fitsLess = bytes > 0 && !this.#shortageFor(use, 0);
    return refusalOf(fitsLess ? 'The server has too little room left for content of this size.' : shortage);
  }

  requireRoom(use: StorageUse, bytes?: number): void {
    const refusal = this.refusal(use, bytes);
    if (refusal) throw refusal;
  }

  explain(error: unknown): KeystoneError | undefined {
    const disk = fullDiskOf(error);
    if (!disk) return undefined;
    if (disk === 'local' || this.#embedded) return refusalOf(DATA_DISK);
    this.#postgresFullUntil = performance.now() + POSTGRES_FULL_MS;
    return refusalOf(POSTGRES_DISK);
  }

  async check({ pool }: Database): Promise<void> {
    const { dataDir, databaseMaxBytes } = this.#settings;
    const { free, total } = diskSpace(dataDir);
    const spare = free - reserveOf(this.#settings, total);
    if (this.#embedded) {
      this.#exhausted = free + ballastBytes(dataDir) < KEPT_FOR_DELETION * wholeBallast(total);
      await fillBallast(dataDir);
    }
    const matters = databaseMaxBytes !== undefined || (this.#embedded && spare < 0);
    if (!matters) this.#database = { size: 0, reusable: 0 };
    else if (performance.now() - this.#measuredAt > MEASURE_MS) {
      this.#measuredAt = performance.now();
      this.#database = await databaseSpace(pool);
    }

    const { shortage } = this;
    if (shortage === this.#logged) return;
    this.#logged = shortage;
    const facts = { data_dir: dataDir, free_bytes: free, reserve_bytes: free - spare };
    if (shortage) this.#log.error({ ...facts, code: 'storage.full' }, `${shortage} New content is refused.`);
    else this.#log.info(facts, 'Storage has room again. New content is accepted.');
  }

  #shortageFor(use: StorageUse, bytes: number): string | undefined {
    if (use === 'evidence') return this.#exhausted ? DATA_DISK : undefined;
    const { dataDir, databaseMaxBytes = Number.POSITIVE_INFINITY } = this.#settings;
    const wanted = use === 'content' ? bytes * BYTES_PER_TEXT_BYTE : bytes;
    const { size, reusable } = this.#database;
    if (use === 'content') {
      if (performance.now() < this.#postgresFullUntil) return POSTGRES_DISK;
      if (size - reusable + wanted > databaseMaxBytes) return DATABASE_LIMIT;
      if (!this.#embedded) return undefined;
    }
    const { free, total } = diskSpace(dataDir);
    const reserve = reserveOf(this.#settings, total);
    // Space that deletion has freed inside the database counts, but only for half the reserve, since it is an estimate.
    const credit = this.#embedded ? Math.min(reusable, reserve / 2) : 0;
    return free + credit - wanted < reserve ? DATA_DISK : undefined;
  }
}

function refusalOf(shortage: string): KeystoneError {
  return new KeystoneError('storage.full', shortage);
}
