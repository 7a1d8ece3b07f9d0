// A bundle is a file of 256 neighbouring leaves, gzipped, one to a line. They make one complete subtree of the log, so
// its root, which Postgres keeps, proves every byte of them.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { KeystoneError } from '@keystone/contracts';
import type { EvidenceBundlesTable } from '@keystone/db';
import { openArchive } from '@keystone/evidence/archive';
import { Frontier, HASH_BYTES } from '@keystone/evidence/verify';
import type { Context } from '../context.ts';
import { nativeSha256 } from '../storage/leaf-text.ts';
import type { StoredRecord } from '../storage/rows.ts';

export const BUNDLE_LEVEL = 8;
export const BUNDLE_SIZE = 2 ** BUNDLE_LEVEL;

export const BUNDLE_COLUMNS = ['organisation_id', 'first', 'bytes', 'hashes'] as const;
export type Bundle = Pick<EvidenceBundlesTable, (typeof BUNDLE_COLUMNS)[number]>;

export interface ArchivedRecord extends StoredRecord {
  hashes: Buffer;
}

export const rootOfBundle = ({ hashes }: Pick<Bundle, 'hashes'>): Buffer =>
  hashes.subarray(BUNDLE_LEVEL * HASH_BYTES, (BUNDLE_LEVEL + 1) * HASH_BYTES);

/** With the root in the name, a log that was restored and went another way never replaces a file of the first. */
export function nameOf(bundle: Bundle): string {
  const root = rootOfBundle(bundle).toString('hex', 0, 8);
  return `${bundle.organisation_id}/${String(bundle.first).padStart(12, '0')}-${root}.jsonl.gz`;
}

export const linesOf = (records: StoredRecord[]): Buffer =>
  Buffer.concat(records.map(({ leaf }) => Buffer.from(`${leaf}\n`)));

export async function writeBundle(
  { settings }: Pick<Context, 'settings'>,
  bundle: Bundle,
  lines: Buffer,
): Promise<void> {
  await openArchive(settings).put(nameOf(bundle), await promisify(gzip)(lines));
}

/** The records in these lines, unless they are not exactly the bundle's. */
export function recordsIn(lines: Buffer, bundle: Bundle): ArchivedRecord[] | undefined {
  const tree = new Frontier(0, undefined, nativeSha256);
  const records: ArchivedRecord[] = [];
  let start = 0;
  for (let end = lines.indexOf('\n'); end >= 0 && tree.size < BUNDLE_SIZE; end = lines.indexOf('\n', start)) {
    const [index, leaf] = [bundle.first + tree.size, lines.toString('utf8', start, end)];
    const hashes = Buffer.from(tree.append(leaf));
    records.push({ index, leaf, hashes: tree.size === BUNDLE_SIZE ? bundle.hashes : hashes });
    start = end + 1;
  }
  const whole = tree.size === BUNDLE_SIZE && start === lines.length;
  return whole && rootOfBundle(bundle).equals(tree.root()) ? records : undefined;
}

/** Every read verifies the whole file. */
export async function readBundle({ settings }: Pick<Context, 'settings'>, bundle: Bundle): Promise<ArchivedRecord[]> {
  const name = nameOf(bundle);
  const file = await openArchive(settings).get(name);
  if (!file) throw new KeystoneError('evidence.archive.damaged', `The archive has no file ${name}.`);
  const lines = await promisify(gunzip)(file, { maxOutputLength: bundle.bytes, chunkSize: 1 << 18 }).catch(
    () => undefined,
  );
  const records = lines && recordsIn(lines, bundle);
  if (!records) throw new KeystoneError('evidence.archive.damaged', `The archive's file ${name} has been altered.`);
  return records;
}
