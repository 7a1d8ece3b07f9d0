import { KeystoneError } from '@keystone/contracts';
import { type DlpPolicy, redact } from '@keystone/dlp';
import { appendRecord } from '@keystone/evidence';
import { repositoryKey } from '@keystone/remotes';
import { decoded, parseRemote } from '@keystone/remotes/parse-remote';
import type { RetrievalCall } from '../call.ts';
import type { Target } from './select-spaces.ts';

/** An agent names its repository in every request, and the adoption report counts people. */
export const MISSED_EVERY_MS = 6 * 3_600_000;
/** No code host allows a longer path. */
const MAX_KEY_LENGTH = 500;

/**
 * Records that a person named a remote and can read no source of it, whether it is hidden or unknown. Its key is kept
 * as a query, so that it is hidden, expired and erased as one.
 */
export async function recordMissedRepository(
  { db, caller, missed }: RetrievalCall,
  { repo_url = '' }: Target,
  dlp: DlpPolicy,
): Promise<void> {
  const query = repositoryKey(repo_url);
  const entry = `${caller.id} ${query}`;
  if (caller.kind !== 'person' || !query || query.length > MAX_KEY_LENGTH || missed.has(entry)) return;
  // A key is in lower case, in which DLP would not know a secret. The remote is scanned as it was typed too.
  if (redact(query, dlp) !== query || !isFreeOfSecrets(repo_url, dlp)) return;
  await appendRecord(db, caller, { type: 'repository_not_found', erasable: { query } }).catch((cause: unknown) => {
    throw new KeystoneError('context.evidence.unavailable', undefined, { cause });
  });
  missed.set(entry, true);
}

function isFreeOfSecrets(url: string, dlp: DlpPolicy): boolean {
  const { host = '', path = '' } = parseRemote(url) ?? {};
  return [host, decoded(path)].every((part) => redact(part, dlp) === part);
}
