import {
  type DlpPolicies,
  isMemoryPath,
  type OpenShare,
  readableClassifications,
  type SpaceDecision,
} from '@keystone/contracts';
import { type DlpPolicy, policyVersion, redact } from '@keystone/dlp';
import { FileMask, INDEX_FORMAT, type SegmentEntry } from '@keystone/search';
import type { RetrievalCall } from '../call.ts';
import { present, type ScopeContents, type ScopeSegment, type ScopeSource, type SharedWork } from './scope.ts';
import type { Selection, Target } from './select-spaces.ts';
import type { SourceRow } from './sources.ts';

interface Allowed {
  /** The snapshots to read. */
  rows: readonly SourceRow[];
  /** Every source that the caller knows of in the readable spaces. */
  known: readonly SourceRow[];
  selection: Selection;
  work: SharedWork;
  dlp: DlpPolicies;
  target: Target;
}

/** The sources of a scope, and of each the segments and files that the caller sees. */
export async function visibleContents(
  call: RetrievalCall,
  { rows, known, selection, work, dlp, target }: Allowed,
): Promise<Pick<ScopeContents, 'sources' | 'segments' | 'dlp'>> {
  const spaces = new Map(selection.spaces.map((space) => [space.id, space]));
  const holders = new Map<string | null, number>();
  for (const { repo_key, space_id } of known)
    if (spaces.has(space_id)) holders.set(repo_key, (holders.get(repo_key) ?? 0) + 1);
  const positionOf = positions(target);
  const sources: ScopeSource[] = [];
  const segments: ScopeSegment[] = [];

  for (const row of rows) {
    const { id, kind, repo_key, repo_url, commit, index_version, status, synced, stale, hidden, lapsed = false } = row;
    const space = spaces.get(row.space_id) as SpaceDecision;
    const reach = readableClassifications(space);
    const reached = hidden ? [] : row.segments.filter(({ classification }) => reach.includes(classification));
    const usable = reached.filter(({ format }) => format === INDEX_FORMAT);
    const name = repo_key ?? space.name;
    // A space that was named by an id may have been, because several hold the repository.
    const namedById = space.id === target.space_id || target.source_id !== undefined;
    const source: ScopeSource = {
      selectedByName: repo_key !== null && holders.get(repo_key) === 1 && space.level !== 'personal' && !namedById,
      ...{ id, kind, repo_key, repo_url, commit, index_version, name, space, reach },
      position: positionOf(name),
      ref: row.isDefaultRef ? undefined : (row.ref ?? undefined),
      dlp: dlp.spaces[space.id] ?? dlp.organisation,
      sync: {
        status,
        synced,
        stale,
        hidden,
        lapsed,
        outdated: usable.length < reached.length,
        empty: usable.length === 0,
      },
    };
    sources.push(source);
    const version = policyVersion(source.dlp);
    for (const { id, classification, kind, visible, dlp_version } of usable) {
      segments.push({
        id,
        source,
        classification,
        kind: kind ?? undefined,
        visible,
        stale: dlp_version !== version,
      });
    }
  }
  const stored = await withoutHiddenFiles(call, segments, work);

  const space_ids = work.shares.map(({ space_id }) => space_id);
  const ofShares = space_ids.length > 0 ? await call.api.getDlpPolicies({ space_ids }) : dlp;
  for (const share of work.shares) {
    const source = shareSource(share, ofShares.spaces[share.space_id] ?? ofShares.organisation, positionOf);
    sources.push(source);
    for (const file of share.files) {
      const shared = await call.shares.get(call, file);
      const { classification } = share;
      if (shared) stored.push({ id: file.stamp, source, classification, visible: undefined, stale: true, shared });
    }
  }
  const policies = [dlp.organisation, ...selection.spaces.flatMap(({ id }) => dlp.spaces[id] ?? [])];
  return { sources, segments: stored, dlp: [...new Set([...policies, ...sources.map((source) => source.dlp)])] };
}

/** Sources are paged by name, and those of one name in the scope's order. A cursor need not repeat what was named. */
function positions({ scope, repo_url, source_id }: Target): (name: string) => string {
  const seen = new Map<string, number>();
  return (name) => {
    const earlier = seen.get(name) ?? 0;
    seen.set(name, earlier + 1);
    return (scope === 'named' && (repo_url || source_id) ? '' : name) + (earlier > 0 ? `\n${earlier}` : '');
  };
}

/** The caller has no role in the space that keeps a share. The policy allowed the share itself, and so its files. */
function shareSource(share: OpenShare, dlp: DlpPolicy, positionOf: (name: string) => string): ScopeSource {
  const name = `share: ${share.name}`;
  return {
    ...{ id: share.id, kind: 'share', name, dlp, position: positionOf(name), selectedByName: false },
    ...{ repo_key: null, repo_url: null, commit: null, ref: undefined, index_version: 0 },
    space: { id: share.space_id, name, level: 'personal' },
    reach: [share.classification],
  };
}

/** For each list of files, the numbers that were hidden for each reason. A segment's files never change. */
const hiddenFiles = new WeakMap<readonly SegmentEntry[], Map<string, Set<number>>>();

/** Hides memories where they are not wanted, and files whose very path has become a secret since it was stored. */
async function withoutHiddenFiles(
  call: RetrievalCall,
  segments: ScopeSegment[],
  work: SharedWork,
): Promise<ScopeSegment[]> {
  const hidesMemories = ({ source }: ScopeSegment): boolean => work.hidesMemories && source.kind === 'documents';
  const doubtful = segments.filter((segment) => segment.stale || hidesMemories(segment));
  if (doubtful.length === 0) return segments;
  const lists = present(await call.segments.files(doubtful.map(({ id }) => id)));
  const listOf = new Map(doubtful.map((segment, index) => [segment, lists[index]]));
  return segments.map((segment) => {
    const entries = listOf.get(segment);
    if (!entries) return segment;
    const { source, stale, visible } = segment;
    const isHidden = (path: string): boolean =>
      (hidesMemories(segment) && isMemoryPath(path)) || (stale && redact(path, source.dlp) !== path);
    const key = `${hidesMemories(segment)} ${stale && policyVersion(source.dlp)}`;
    const byReason = hiddenFiles.get(entries) ?? new Map<string, Set<number>>();
    const hidden = byReason.get(key) ?? new Set(entries.flatMap(({ path }, number) => (isHidden(path) ? number : [])));
    hiddenFiles.set(entries, byReason.set(key, hidden));
    if (hidden.size === 0) return segment;
    return {
      ...segment,
      visible: FileMask.of(entries.length, (file) => !hidden.has(file) && visible?.has(file) !== false),
    };
  });
}
