import { type DlpPolicy, redact } from '@keystone/dlp';
import { parseRemote } from '@keystone/remotes';
import { confirmRepository } from '../connections/source-access.ts';
import { fetchRefs } from '../git/fetch.ts';
import { localRepository } from '../git/local.ts';
import type { Repository } from '../git/refs.ts';
import type { IndexerContext } from '../indexer.ts';
import { credentialOf } from '../sources/credential.ts';
import { realSourcePath } from '../sources/source-roots.ts';
import { cloneOf } from './clones.ts';
import { underLease } from './lease.ts';
import { whileThereIsRoom } from './room.ts';
import { storedRefs } from './snapshots.ts';
import type { Sync } from './stage.ts';

/** A git source's refs as they are now: fetched into its clone, or read in place from a path on the server. */
export async function readRepository(context: IndexerContext, { source, policy, signal }: Sync): Promise<Repository> {
  const { settings, db } = context;
  const { url, ref } = source;
  const selection = { patterns: source.refs, limit: settings.maxSourceRefs };
  const remote = parseRemote(url ?? '');
  if (!remote)
    return withSafeNames(await localRepository(await realSourcePath(context, url ?? ''), ref, selection), policy);

  const gitDir = cloneOf(settings, source.id);
  const request = {
    remote,
    credential: await credentialOf(context, source),
    hostKeys: source.host_keys,
    settings,
    gitDir,
    ref,
    lastRef: source.indexed_ref,
    selection,
    history: source.history,
    onHostKeys: (host_keys: string) => underLease(db, source, { host_keys }),
  };
  const fetched = await whileThereIsRoom(context, gitDir, (full) =>
    fetchRefs({ ...request, signal: AbortSignal.any([signal, full]) }),
  );
  const repository = withSafeNames(fetched, policy);
  const known = new Set([source.commit, ...(await storedRefs(db, source.id)).map(({ commit }) => commit)]);
  if ([repository, ...repository.others].some(({ commit }) => !known.has(commit)))
    await confirmRepository(context, source);
  return repository;
}

/** A ref's name is stored and shown, so one that DLP would alter is left out. */
function withSafeNames(repository: Repository, policy: DlpPolicy): Repository {
  const isSafe = (name: string): boolean => redact(name, policy) === name;
  const unsafe = repository.others.filter(({ name }) => !isSafe(name));
  const warnings = unsafe.map(({ name }) => `${name} is not indexed, because the DLP policy redacts its name.`);
  return {
    ...repository,
    ref: repository.ref !== null && isSafe(repository.ref) ? repository.ref : null,
    others: repository.others.filter(({ name }) => isSafe(name)),
    warnings: [...repository.warnings, ...warnings].map((warning) => redact(warning, policy)),
  };
}
