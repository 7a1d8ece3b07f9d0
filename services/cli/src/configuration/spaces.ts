import { isDeepStrictEqual } from 'node:util';
import type { Api } from '@keystone/client';
import type { Space } from '@keystone/contracts';
import { folded } from '../frame/candidates.ts';
import type { Directory } from './directory.ts';
import { described } from './fields.ts';
import { manualGrants, planGrants } from './grants.ts';
import type { Plan } from './plan.ts';
import { dlpOf, NO_DLP, planDlp } from './policies.ts';
import type { Path } from './read-file.ts';
import type { SpaceEntry, SpaceSettings } from './schema.ts';
import { exportSources, planSources } from './sources.ts';
import { findSubjects } from './subjects.ts';
import { named, type Thing } from './thing.ts';

export interface Spaces {
  byId: Map<string, Space>;
  organisation: Space;
  /** Those that a file lists. A member's space is not among them until an administrator confirms it. */
  projects: Space[];
  /** The folded names of those that connections made. */
  connected: Set<string>;
}

export function sortSpaces(all: Space[], ofConnections: Set<string | null>): Spaces {
  return {
    byId: new Map(all.map((space) => [space.id, space])),
    organisation: all.find(({ level }) => level === 'organisation') as Space,
    projects: all.filter(({ id, level, confirmed }) => level === 'project' && confirmed && !ofConnections.has(id)),
    connected: new Set(all.filter(({ id }) => ofConnections.has(id)).map(({ name }) => folded(name))),
  };
}

export function thingOf({ id, name, level }: Space): Thing {
  return { id, label: level === 'organisation' ? 'the organisation space' : named('space', name) };
}

const notAdmin = (space: Thing): string => `the sources of ${space.label}, since you are not its admin`;

/** Several entries may speak of one space. Their grants add up, and in all else the last one decides. */
export async function planSettings(
  plan: Plan,
  space: Thing,
  isAdmin: boolean,
  entries: [Path, SpaceSettings][],
): Promise<void> {
  const last = (name: keyof SpaceSettings): [Path, SpaceSettings] =>
    entries.findLast(([, entry]) => entry[name]) ?? [[], {}];
  const [, { dlp }] = last('dlp');
  const [at, { sources }] = last('sources');
  if (dlp) await planDlp(plan, dlp, space);
  if (sources && isAdmin) await planSources(plan, [...at, 'sources'], space, sources);
  else if (sources) plan.waiting.push(notAdmin(space));
  if (!last('grants')[1].grants) return;
  const roles = entries.flatMap(([path, { grants = {} }]) => [...findSubjects(plan, [...path, 'grants'], grants)]);
  await planGrants(plan, space, new Map(roles));
}

function newSpace(plan: Plan, name: string): Thing {
  const space: Thing = { label: named('space', name) };
  const run = async (): Promise<void> => {
    space.id = (await plan.api.createSpace({ name })).id;
  };
  plan.add({ action: 'create', what: space.label, run });
  return space;
}

/** A member can give their space any name, so a file knows it by its id alone. */
function byName(spaces: Space[]): Map<string, Space[]> {
  const groups = new Map<string, Space[]>();
  for (const space of spaces.filter(({ made_by_member }) => !made_by_member))
    groups.set(folded(space.name), [...(groups.get(folded(space.name)) ?? []), space]);
  return groups;
}

export async function planSpaces(plan: Plan, entries: SpaceEntry[], { projects, connected }: Spaces): Promise<void> {
  const { api } = plan;
  const left = new Map(projects.map((space) => [space.id, space]));
  const byId = new Set(entries.map(({ id }) => id));
  const namesakes = byName(projects.filter(({ id }) => !byId.has(id)));
  for (const [at, entry] of plan.distinct(['spaces'], entries, ({ id, name }) => id ?? folded(name))) {
    const { id, name } = entry;
    const [found, ...others] = id ? [left.get(id)] : (namesakes.get(folded(name)) ?? []);
    if (others.length > 0) {
      const ids = [found, ...others].map((space) => space?.id).join(', ');
      plan.fault([...at, 'name'], `more than one confirmed space has this name. Give one of their ids as id: ${ids}`);
    } else if (found) {
      left.delete(found.id);
      const space = thingOf(found);
      const run = (): Promise<Space> => api.updateSpace({ space_id: found.id, name });
      if (found.name !== name)
        plan.add({ action: 'update', what: space.label, details: described({ name }, found), run });
      await planSettings(plan, space, found.role === 'admin', [[at, entry]]);
    } else if (id) plan.fault([...at, 'id'], 'no confirmed project space has this id');
    else if (connected.has(folded(name)))
      plan.fault([...at, 'name'], "a connection made this space. List it under that connection's repositories");
    else await planSettings(plan, newSpace(plan, name), true, [[at, entry]]);
  }
  for (const space of [...left.values()].filter(({ made_by_member }) => !made_by_member)) {
    const details = ['Its documents and shared work go with it. Only a backup can bring them back.'];
    const run = (): Promise<unknown> => api.deleteSpace({ space_id: space.id });
    plan.unlisted({ what: thingOf(space).label, details, run }, 'pruneSpaces');
  }
}

export interface Exporting {
  api: Api;
  directory: Directory;
  /** What the file lacks, and why. */
  omitted: string[];
}

/** `withSources` is false where a space is not expected to have sources of its own. */
export async function exportSettings(
  { api, directory, omitted }: Exporting,
  space: Space,
  withSources = true,
): Promise<SpaceSettings> {
  const [grants, dlp, sources] = await Promise.all([
    manualGrants(api, space.id),
    dlpOf(api, space.id),
    space.role === 'admin' ? exportSources(api, space.id) : undefined,
  ]);
  if (!sources && withSources) omitted.push(notAdmin(thingOf(space)));
  return {
    grants: directory.bySubject(grants),
    dlp: isDeepStrictEqual(dlp, NO_DLP) ? undefined : dlp,
    sources: withSources || sources?.length ? sources : undefined,
  };
}

export async function exportSpaces(exporting: Exporting, { projects }: Spaces): Promise<SpaceEntry[]> {
  const namesakes = byName(projects);
  const entries: SpaceEntry[] = [];
  for (const space of projects) {
    const id = space.made_by_member || namesakes.get(folded(space.name))?.length !== 1 ? space.id : undefined;
    entries.push({ name: space.name, id, ...(await exportSettings(exporting, space)) });
  }
  return entries;
}
