import { existsSync } from 'node:fs';
import { hasCode, KeystoneError } from '@keystone/contracts';
import { redact } from '@keystone/dlp';
import { parseRemote } from '@keystone/remotes';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Tree } from '../files/file.ts';
import { Clone } from '../git/clone.ts';
import type { Ref } from '../git/refs.ts';
import { GitError } from '../git/run-git.ts';
import type { IndexerContext, SourceRow } from '../indexer.ts';
import { realSourcePath } from '../sources/source-roots.ts';
import { cloneOf, forgetDeletedSources, removeClone } from './clones.ts';
import { RELEASED, RENEW_MS, SyncCancelled, takeLease, underLease } from './lease.ts';
import { fail, publishDefault, publishOthers, republish } from './outcome.ts';
import { readRepository } from './read-repository.ts';
import { wake } from './request-sync.ts';
import { type RefSnapshot, snapshotsOf, storedRefs } from './snapshots.ts';
import { GaveWay, type Sync, stage } from './stage.ts';
import { buildVersion, dlpPolicyOf } from './versions.ts';

const MAX_WARNINGS = 5;

/** One sync: read the source, stage the segments that changed, and make them live. The old ones serve until then. */
async function sync(context: IndexerContext, source: SourceRow, signal: AbortSignal): Promise<void> {
  const policy = await dlpPolicyOf(context, source.organisation_id, source.space_id);
  const job = { source, policy, signal };
  const builtWith = buildVersion(policy, context.settings);
  try {
    if (source.kind === 'folder') return await syncFolder(context, job, builtWith);
    await syncRepository(context, job, builtWith).catch(async (error) => {
      if (!hasCode(error, 'source.damaged') || !parseRemote(source.url ?? '')) throw error;
      await removeClone(context.settings, source.id);
      await syncRepository(context, job, builtWith);
    });
  } catch (error) {
    if (!(error instanceof GaveWay)) throw error;
    await underLease(context.db, source, { ...RELEASED, next_sync_at: sql`now()` });
    await wake(context, source.id);
  }
}

async function syncFolder(context: IndexerContext, job: Sync, builtWith: string): Promise<void> {
  const root = await realSourcePath(context, job.source.url ?? '');
  const { segments, folders } = await stage(context, job, { kind: 'folder', root });
  const segmentIds = segments.map(({ id }) => id);
  await publishDefault(context, job.source, { commit: null, ref: null, builtWith, segmentIds }, 'end');
  context.watch.follow(job.source.id, root, folders);
}

/** The default ref goes live first, so that it never waits for the others to be indexed. */
async function syncRepository(context: IndexerContext, job: Sync, builtWith: string): Promise<void> {
  const { source } = job;
  const { gitDir, commit, ref, others, warnings } = await readRepository(context, job).catch(async (error) => {
    if (builtWith !== source.built_with) await rebuildFromClone(context, job, builtWith);
    throw error;
  });
  const tree: Tree = { kind: 'git', gitDir, commit };
  const isCurrent = commit !== null && commit === source.commit && builtWith === source.built_with;
  const segmentIds = isCurrent ? undefined : await stageDefault(context, job, tree);

  // The others depend on the default too: they share its segments and obey its ignore files.
  const refsBuiltWith = source.refs.length === 0 ? null : sha256(JSON.stringify([builtWith, commit, others, warnings]));
  const refsAreCurrent = refsBuiltWith === source.refs_built_with && (refsBuiltWith !== null || !source.refs_warning);
  await publishDefault(context, source, { commit, ref, builtWith, segmentIds }, refsAreCurrent ? 'end' : 'other_refs');
  if (refsAreCurrent) return;

  const { snapshots, refusals } = await stageOthers(context, job, tree, others);
  const warning = summarise([...refusals, ...warnings]);
  await publishOthers(context, source, commit, { builtWith: refsBuiltWith, warning, snapshots });
}

async function stageDefault(context: IndexerContext, job: Sync, tree: Tree): Promise<string[]> {
  return (await stage(context, job, tree)).segments.map(({ id }) => id);
}

async function stageOthers(
  context: IndexerContext,
  job: Sync,
  tree: Tree,
  refs: Ref[],
): Promise<{ snapshots: RefSnapshot[]; refusals: string[] }> {
  if (refs.length === 0) return { snapshots: [], refusals: [] };
  const { segments, refused } = await stage(context, job, tree, refs);
  return {
    snapshots: (await snapshotsOf(context.db, refs, segments)).filter(({ name }) => !refused.has(name)),
    refusals: [...refused].map(([name, reason]) => redact(`${name} is not indexed: ${reason}`, job.policy)),
  };
}

function summarise(warnings: string[]): string | null {
  const more = warnings.length > MAX_WARNINGS ? ` There are ${warnings.length - MAX_WARNINGS} more like these.` : '';
  return warnings.slice(0, MAX_WARNINGS).join(' ') + more || null;
}

/** New patterns, a stricter DLP policy or a new index format need not wait for a host that is down. */
async function rebuildFromClone(context: IndexerContext, job: Sync, builtWith: string): Promise<void> {
  const { id, commit, url, indexed_url } = job.source;
  const gitDir = cloneOf(context.settings, id);
  if (commit === null || url !== indexed_url || !existsSync(gitDir)) return;
  const tree: Tree = { kind: 'git', gitDir, commit };
  try {
    const refs = (await storedRefs(context.db, id)).filter(({ name }) => redact(name, job.policy) === name);
    await new Clone(gitDir, false, job.signal).keepOnly(refs);
    const segmentIds = await stageDefault(context, job, tree);
    const { snapshots } = await stageOthers(context, job, tree, refs);
    await republish(context, job.source, { builtWith, segmentIds }, snapshots);
  } catch (error) {
    // The host's failure is the one to report.
    if (!(error instanceof KeystoneError || error instanceof GitError || error instanceof GaveWay)) throw error;
  }
}

/** The job: syncs a source if it is due, holding its lease, and records a failure on the source. */
export async function runSync(context: IndexerContext, sourceId: string): Promise<void> {
  const { db, log, running } = context;
  const source = running.has(sourceId) || context.stopping.signal.aborted ? undefined : await takeLease(db, sourceId);
  if (!source) return;
  const controller = new AbortController();
  running.set(sourceId, controller);
  const renew = (): Promise<unknown> =>
    underLease(db, source).catch((error) => error instanceof SyncCancelled && controller.abort(error));
  const renewal = setInterval(renew, RENEW_MS);
  try {
    await sync(context, source, controller.signal).catch((cause) => {
      const err = context.storage.explain(cause) ?? cause;
      if (err instanceof SyncCancelled || controller.signal.aborted || context.stopping.signal.aborted)
        throw new SyncCancelled();
      if (!(err instanceof KeystoneError)) log.error({ err, source_id: sourceId }, 'a sync failed');
      return fail(
        context,
        source,
        err instanceof KeystoneError ? err : new KeystoneError('source.sync.failed', 'The sync met an internal error.'),
      );
    });
  } catch (error) {
    if (!(error instanceof SyncCancelled)) throw error;
    await db
      .updateTable('sources')
      .set(RELEASED)
      .where('id', '=', sourceId)
      .where('lease', '=', source.lease)
      .execute();
    await forgetDeletedSources(context);
  } finally {
    clearInterval(renewal);
    running.delete(sourceId);
  }
}
