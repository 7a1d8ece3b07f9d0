import {
  type ErrorCode,
  KeystoneError,
  type LensScope,
  readableClassifications,
  type SpaceDecision,
} from '@keystone/contracts';
import { nameSpaces } from '../answer/user-text.ts';
import type { RetrievalCall } from '../call.ts';
import type { Call } from '../context.ts';
import { loadSharedWork, type WorkRequest } from '../work/scope-inputs.ts';
import { explainLapse } from './lapsed-access.ts';
import { recordMissedRepository } from './missed-repository.ts';
import { lookUpSources } from './named-sources.ts';
import { atRef, selectedRepository } from './refs.ts';
import { type Decided, Scope, type ScopeContents } from './scope.ts';
import { type Selection, selectSpaces, severalRepositories, type Target } from './select-spaces.ts';
import { loadSnapshot, loadSources, type SourceRow } from './sources.ts';
import { visibleContents } from './visible.ts';

/** What the policy is told of every request here. It is why `restricted` is never released. */
export const FOR_RETRIEVAL = { purpose: 'retrieval' };

export interface ScopeRequest extends Target, WorkRequest {
  readonly ref?: string | undefined;
  /** A lens, by name or id. */
  readonly lens?: string | undefined;
  /** The sources of passages that someone passed on. They are in the scope if the caller reads them, trusted or not. */
  readonly passedOn?: readonly { space_id: string; source_id: string; ref: string | null }[];
  /** The error for a `source_id` that is unknown or unreadable. */
  readonly missing?: ErrorCode;
}

/**
 * Turns governance's decisions into all that one request may read. Grants and ceilings come from the decision on each
 * space, and a lens or a share from the decision on that record. `route` lets a policy tell the ways of reading apart.
 */
export async function readScope(call: RetrievalCall, request: ScopeRequest, route = 'retrieve'): Promise<Scope> {
  const lens = request.lens ? await call.api.resolveLens({ lens: request.lens }) : undefined;
  const lookup = await lookUpSources(call, request);
  const target = { ...FOR_RETRIEVAL, route };
  const only =
    request.passedOn?.map(({ space_id }) => space_id) ?? (lens?.space_ids.length ? lens.space_ids : undefined);
  const { spaces, dlp, revision } = await call.api.decideSpaces({
    space_ids: [...new Set([only ?? lookup.spaceIds, request.space_id ?? []].flat())],
    repo_key: only ? undefined : lookup.repoKey,
    include: only ? 'none' : includedBy(request),
    target,
  });
  const readable = spaces.filter(({ allow }) => allow);
  if (request.space_id && !readable.some(({ id }) => id === request.space_id)) {
    await refuse(call, request.space_id, target, 'context.space.not_found').catch((error) =>
      explainLapse(call, request, error),
    );
  }

  const known = await knownSources(call, readable);
  const matches = lookup.among(known);
  if (!only && lookup.repoKey && matches.length === 0) await recordMissedRepository(call, request, dlp.organisation);
  const selection = select(readable, matches, request, lens);
  const work = await loadSharedWork(call, selection, request, lens);
  if (request.scope === 'named' && selection.named.length === 0 && work.shares.length === 0) {
    const [holder] = lookup.spaceIds;
    if (request.source_id)
      await refuse(
        call,
        readable.some(({ id }) => id === holder) ? undefined : holder,
        { ...target, type: 'file' },
        request.missing,
      );
    if (request.repo_url) await refuseRepository(call, request, selection);
  }

  const rows = await snapshotsOf(call, known, selection, request);
  const visible = await visibleContents(call, { rows, known, selection, work, dlp, target: request });
  const contents: ScopeContents = { selection, work, revision, ...visible };
  return new Scope(call, contents as Decided);
}

function includedBy({ scope, repo_url, space_id, source_id }: Target): 'none' | 'home' | 'all' {
  if (scope === 'named') return repo_url || space_id || source_id ? 'none' : 'all';
  return scope === 'all' ? 'all' : 'home';
}

/** The sources of these spaces that the caller knows of, without the documents whose readers they are not among. */
async function knownSources(call: RetrievalCall, readable: SpaceDecision[]): Promise<SourceRow[]> {
  const spaces = new Map(readable.map((space) => [space.id, space]));
  const known: SourceRow[] = [];
  for (const stored of await loadSources(call, readable)) {
    const space = spaces.get(stored.space_id) as SpaceDecision;
    const reach = readableClassifications(space);
    const row = stored.kind === 'documents' ? await call.readerMasks.narrow(stored, space, reach) : stored;
    if (row.lapsed || isKnown(row, reach)) known.push(row);
  }
  return known;
}

/** Not even its name or state is told, when a source can hold nothing that the caller reaches. */
function isKnown({ kind, classification, segments }: SourceRow, reach: readonly string[]): boolean {
  return (
    (kind !== 'documents' && reach.includes(classification)) ||
    segments.some((one) => reach.includes(one.classification))
  );
}

function select(readable: SpaceDecision[], matches: SourceRow[], request: ScopeRequest, lens?: LensScope): Selection {
  if (request.passedOn) return { selected: undefined, spaces: readable, untrusted: [], named: [] };
  if (!lens?.space_ids.length) return selectSpaces(readable, matches, request);
  // A lens that names spaces stands in for the project and the home spaces.
  const within = readable.filter(({ id }) => lens.space_ids.includes(id));
  const selection = selectSpaces(within, matches, { ...request, scope: 'all' });
  return {
    ...selection,
    selected: selection.selected ?? (selection.spaces.length === 1 ? selection.spaces[0] : undefined),
  };
}

/** The snapshots to read, by the order of their spaces. */
async function snapshotsOf(
  call: Call,
  known: SourceRow[],
  selection: Selection,
  request: ScopeRequest,
): Promise<SourceRow[]> {
  const { scope, repo_url, source_id, ref, passedOn } = request;
  const places = new Map(selection.spaces.map(({ id }, place) => [id, place]));
  const placeOf = ({ space_id }: SourceRow): number => places.get(space_id) ?? -1;
  const candidates = scope === 'named' && (repo_url || source_id) ? selection.named : known;
  const rows = candidates.filter((row) => placeOf(row) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  if (scope === 'named' && repo_url && !source_id && selectedRepository(rows, selection, request).length === 0) {
    throw severalRepositories([...new Set(rows.map(({ repo_key }) => repo_key ?? ''))].sort());
  }
  if (ref) return atRef(call, rows, selectedRepository(rows, selection, request), ref);

  const others = new Map(passedOn?.map((passage) => [`${passage.source_id} ${passage.ref}`, passage]));
  for (const { source_id: id, ref: name } of others.values()) {
    const row = rows.find((one) => one.id === id);
    const snapshot = row && name !== null ? await loadSnapshot(call.db, row, name) : undefined;
    if (snapshot && snapshot !== row) rows.push(snapshot);
  }
  return rows;
}

/** Governance is asked again so that it records the denial, and chooses between 403 and 404. */
async function refuse(
  { api }: Call,
  space_id: string | undefined,
  target: Record<string, unknown>,
  missing: ErrorCode = 'context.repo.not_found',
): Promise<never> {
  if (space_id) await api.authorise({ action: 'context:space:read', space_id, target, missing });
  throw new KeystoneError(missing);
}

function refuseRepository(call: Call, request: ScopeRequest, { untrusted }: Selection): Promise<never> {
  const why =
    untrusted.length > 0
      ? `It is only in a space that you have not accepted, which \`space_id\` selects: ${nameSpaces(untrusted)}.`
      : 'You can read no repository by that `repo_url`.';
  return explainLapse(call, request, new KeystoneError('context.repo.not_found', why));
}
