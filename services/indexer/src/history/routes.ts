import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, KeystoneError } from '@keystone/contracts';
import { parseRemote } from '@keystone/remotes';
import type { Call, Handler } from '../context.ts';
import { readLimits } from '../files/file.ts';
import { Clone } from '../git/clone.ts';
import { gitDirOf } from '../git/local.ts';
import type { Indexer } from '../indexer.ts';
import { realSourcePath } from '../sources/source-roots.ts';
import { cloneOf } from '../sync/clones.ts';
import { SYNC_WANTED } from '../sync/request-sync.ts';
import { runSync } from '../sync/run-sync.ts';
import { storedRefs } from '../sync/snapshots.ts';
import type { HistorySource } from './read-history.ts';

/** How long a request waits for this replica to fetch a clone that it lacks. The fetch goes on afterwards. */
const FETCH_WAIT_MS = 10_000;

export const listCommits: Handler<'listCommits', Indexer> = (call, request) =>
  withClone(call, request, (source) =>
    call.historyThreads.run('listCommits', { source, request }, { owner: call.turnOwner }),
  );

export const showCommit: Handler<'showCommit', Indexer> = (call, request) =>
  withClone(call, request, (source) =>
    call.historyThreads.run('showCommit', { source, request }, { owner: call.turnOwner }),
  );

/** Each replica has its own disk, and a backup holds no clones, so this one may have to fetch the history first. */
async function withClone<Page>(
  call: Call<Indexer>,
  { source_id: sourceId, tip }: { source_id: string; tip: string },
  read: (source: HistorySource) => Promise<Page>,
): Promise<Page> {
  async function readTip(): Promise<Page> {
    const source = await historySource(call, sourceId);
    // A sync has ended since the caller chose the tip, perhaps the first sync or the one below. The caller asks again.
    if (!source.tips.includes(tip)) throw new KeystoneError('context.index.changed');
    return read(source);
  }
  try {
    return await readTip();
  } catch (error) {
    if (!hasCode(error, 'context.history.unavailable')) throw error;
  }
  // A source whose syncs are failing keeps to its own schedule of retries.
  await call.db.updateTable('sources').set(SYNC_WANTED).where('id', '=', sourceId).where('failures', '=', 0).execute();
  const fetching = runSync(call, sourceId).catch((err) => call.log.error({ err }, 'a clone could not be fetched'));
  await Promise.race([fetching, sleep(FETCH_WAIT_MS, undefined, { ref: false })]);
  return readTip();
}

async function historySource(call: Call<Indexer>, sourceId: string): Promise<HistorySource> {
  const { db, settings, caller } = call;
  const source = await db
    .selectFrom('sources')
    .selectAll()
    .where('id', '=', sourceId)
    .where('organisation_id', '=', caller.organisation_id)
    .executeTakeFirstOrThrow(() => new KeystoneError('context.repo.not_found'));
  if (!source.history) throw new KeystoneError('context.history.off');
  if (source.commit === null && source.synced_at)
    throw new KeystoneError('context.commit.not_found', 'The repository is empty.');
  const url = source.url ?? '';
  const clone = parseRemote(url) && new Clone(cloneOf(settings, sourceId), true);
  if (source.commit === null || url !== source.indexed_url || clone?.usable === false) {
    throw new KeystoneError('context.history.unavailable');
  }
  return {
    gitDir: clone?.gitDir ?? gitDirOf(await realSourcePath(call, url)),
    tips: [source.commit, ...(await storedRefs(db, sourceId)).map(({ commit }) => commit)],
    include: source.include,
    exclude: source.exclude,
    classification: source.classification,
    rules: source.classification_rules,
    limits: readLimits(settings),
    encoding: source.encoding,
    timeoutMs: settings.exploreTimeoutSeconds * 1000,
  };
}
