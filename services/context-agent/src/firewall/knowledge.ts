import type { Claim, Classification } from '@keystone/contracts';
import type { InTurn } from '@keystone/http';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { claimText } from '../claims.ts';
import type { Db } from '../context.ts';
import { type Fingerprint, fingerprintOf } from './near-copy.ts';

/** An item as the firewall holds it. The raw excerpt is here only as hashes, so no answer can quote it. */
export interface KnownItem {
  id: string;
  claim: Claim;
  classification: Classification;
  /** The fingerprint of the claim and its entities. */
  words: Fingerprint;
  /** The texts that count as copies of it. */
  parts: Fingerprint[];
}

const CACHE_BYTES = 128 * 1024 * 1024;
/** The cache's lifetime also bounds how long an erased person's claims stay in memory. */
const CACHE_MS = 60_000;
const ITEMS_PER_STEP = 50;
/** A shorter text is too common to count as a copy: a reason such as "too slow", or a subject such as "Redis cache". */
const LEAST_WORDS = 3;

export function know(item: {
  id: string;
  claim: Claim;
  classification: Classification;
  raw_excerpt: string | null;
  import_key?: string | null;
}): KnownItem {
  const { id, claim, classification, raw_excerpt, import_key } = item;
  const parts = [claim.decision, `${claim.decision} ${claim.reason}`, raw_excerpt ?? ''].map(fingerprintOf);
  const telling = (part: Fingerprint): boolean => part.length >= LEAST_WORDS;
  return {
    id,
    claim,
    classification,
    words: fingerprintOf(claimText(claim)),
    parts: [...(import_key ? parts.filter(telling) : parts), ...[fingerprintOf(claim.reason)].filter(telling)],
  };
}

function sizeOf({ claim, parts }: KnownItem): number {
  return (
    1000 + 2 * (claim.decision.length + claim.reason.length) + parts.reduce((sum, part) => sum + part.byteLength, 0)
  );
}

/** Each owner's items, read again whenever their `items_version` has changed. */
export class Knowledge {
  readonly #db: Db;
  readonly #cache = new LRUCache<string, { version: number; items: KnownItem[] }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ items }) => items.reduce((sum, item) => sum + sizeOf(item), 100),
    ttl: CACHE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  /** Questions that arrive together share one reading, which for a large mailbox takes seconds. */
  readonly #reading = new Map<string, Promise<KnownItem[]>>();

  constructor(db: Db) {
    this.#db = db;
  }

  async of(ownerId: string, version: number, inTurn: InTurn): Promise<KnownItem[]> {
    const cached = this.#cache.get(ownerId);
    if (cached?.version === version) return cached.items;
    const key = `${ownerId} ${version}`;
    const reading =
      this.#reading.get(key) ?? this.#read(ownerId, version, inTurn).finally(() => this.#reading.delete(key));
    this.#reading.set(key, reading);
    return reading;
  }

  /** Newest first. An item that changes meanwhile raises the version, so the next question reads them all again. */
  async #read(ownerId: string, version: number, inTurn: InTurn): Promise<KnownItem[]> {
    const newestFirst = this.#db
      .selectFrom('context_items')
      .select(['id', 'claim', 'classification', 'raw_excerpt', 'import_key'])
      .select(sql<string>`created_at::text`.as('created'))
      .where('owner_id', '=', ownerId)
      .orderBy('created_at', 'desc')
      .orderBy('id', 'desc')
      .limit(ITEMS_PER_STEP);
    const items: KnownItem[] = [];
    for (let page: typeof newestFirst | undefined = newestFirst; page; ) {
      const query: typeof newestFirst = page;
      const last = await inTurn(async () => {
        const rows = await query.execute();
        items.push(...rows.map(know));
        return rows[ITEMS_PER_STEP - 1];
      });
      page = last && newestFirst.where(sql<boolean>`(created_at, id) < (${last.created}::timestamptz, ${last.id})`);
    }
    this.#cache.set(ownerId, { version, items });
    return items;
  }
}
