import { type Caller, KeystoneError, type Settings } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import { sql } from 'kysely';
import type { Call, Db } from '../context.ts';
import { applyDlpPolicy, policiesOf, rescanned, type Scanned } from './records/dlp.ts';
import type { Body, Row } from './records/kinds.ts';
import { insertPart } from './records/write.ts';

type File = Body<'share_file'>;

export interface ListedFile {
  id: string;
  path: string;
  size_bytes: number;
  stamp: string;
}

function requireCount({ customSharesMaxFiles }: Settings, count: number): void {
  if (count > customSharesMaxFiles)
    throw new KeystoneError('limit.share_files', `A share may have ${customSharesMaxFiles} files.`);
}

function tooLarge(name: string, limit: number): KeystoneError {
  return new KeystoneError('limit.share_file', `${name} is too large: a shared file may have ${limit} bytes.`);
}

export async function decodeFile(
  { customSharesMaxFileSizeBytes: limit }: Settings,
  path: string,
  bytes: Uint8Array,
): Promise<File> {
  // The limit applies to the text as UTF-8. No encoding is over four times as large, so a larger file is refused
  // unread.
  if (bytes.length > 4 * (limit + 1)) throw tooLarge('The file', limit);
  const content = (await import('@keystone/runtime/decode-text')).decodeText(bytes);
  if (content === undefined)
    throw new KeystoneError('request.invalid', 'The file is not text, and a share holds only text.');
  return { path, content };
}

export async function applyDlpToFiles(call: Call, spaceId: string, files: File[]): Promise<Scanned<File>[]> {
  const limit = call.settings.customSharesMaxFileSizeBytes;
  requireCount(call.settings, files.length);
  const policy = (await policiesOf(call, [spaceId]))(spaceId);
  const paths = new Set<string>();
  const scanned: Scanned<File>[] = [];
  for (const { path: typed, content } of files) {
    const { path } = applyDlpPolicy(policy, { path: typed }).body;
    if (Buffer.byteLength(content) > limit) throw tooLarge(path, limit);
    if (paths.has(path)) throw new KeystoneError('request.invalid', `files: ${path} is given twice.`);
    paths.add(path);
    const file = { path, content: content.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n') };
    scanned.push(await call.inTurn(() => applyDlpPolicy(policy, file)));
  }
  return scanned;
}

/** Adds, replaces and removes files, in the transaction that holds the share's row. */
export async function storeFiles(
  trx: Db,
  { caller, settings }: Pick<Call, 'caller' | 'settings'>,
  { id, space_id }: Row<'share'>,
  files: Scanned<File>[],
  removed: string[] = [],
): Promise<void> {
  const gone = [...removed, ...files.map(({ body }) => body.path)];
  await trx
    .deleteFrom('work_records')
    .where('parent_id', '=', id)
    .where(sql<boolean>`body->>'path' = any(${gone}::text[])`)
    .execute();
  for (const text of files) {
    const facts = { size_bytes: Buffer.byteLength(text.body.content) };
    await insertPart(trx, caller, { kind: 'share_file', parent_id: id, space_id, text, facts });
  }
  if (files.length === 0) return;
  requireCount(
    settings,
    (await trx.selectFrom('work_records').select('id').where('parent_id', '=', id).execute()).length,
  );
}

/** Each share's files in the order of their paths, without their text. */
export async function filesOf(call: Call, shares: Row<'share'>[]): Promise<ListedFile[][]> {
  if (shares.length === 0) return [];
  const { rows } = await sql<Pick<Row<'share_file'>, 'id' | 'parent_id' | 'facts' | 'dlp_version'> & { body: string }>`
    select id, parent_id, facts, dlp_version, body->>'path' as body from work_records
    where parent_id = any(${shares.map(({ id }) => id)}::text[]) order by body->>'path' collate "C"`.execute(call.db);
  const policyOf = await policiesOf(
    call,
    shares.map(({ space_id }) => space_id),
  );
  return shares.map(({ id, space_id }) =>
    rows
      .filter(({ parent_id }) => parent_id === id)
      .map((row) => ({
        id: row.id,
        path: rescanned(policyOf(space_id), row).body,
        size_bytes: row.facts.size_bytes,
        stamp: `${row.id}/${row.dlp_version}`,
      })),
  );
}

/** A share is the source of its passages, and this record is what erases their paths from the evidence log. */
export async function eraseReleasedPaths(trx: Db, caller: Caller, { id, kind }: Row): Promise<void> {
  if (kind === 'share') await appendRecord(trx, caller, { type: 'source.deleted', subject_id: id, fields: { kind } });
}
