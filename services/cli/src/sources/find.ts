import { existsSync } from 'node:fs';
import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Api, allItems } from '@keystone/client';
import { KeystoneError, type Source } from '@keystone/contracts';
import { checkoutAt } from '@keystone/endpoint-agent/checkout';
import { repositoryKey } from '@keystone/remotes/repository-key';
import { isWithin } from '@keystone/runtime';
import { type Candidate, rankedSpaces } from '../frame/candidates.ts';

export function allSources(api: Api, filter: { space_id?: string } = {}): Promise<Source[]> {
  return allItems((cursor) => api.listSources({ ...filter, limit: 1000, cursor }));
}

export function keyOf({ url, repo_url }: { url: string; repo_url?: string | null }): string | undefined {
  return repositoryKey(repo_url ?? url);
}

export interface LocalSource {
  source: Source;
  /** Its top folder on this machine. */
  root: string;
}

/** The sources that hold a folder of this machine: by the nearest path, or else by its checkout's remote. */
export async function sourcesAt(sources: Source[], folder: string): Promise<LocalSource[]> {
  const checkout = await checkoutAt(folder);
  const byPath = sources.filter(({ kind, url }) => (kind === 'git' ? url === checkout?.root : isWithin(url, folder)));
  const nearest = byPath.reduce((most, { url }) => Math.max(most, url.length), 0);
  const found = byPath.filter(({ url }) => url.length === nearest).map((source) => ({ source, root: source.url }));
  const key = checkout?.remote && repositoryKey(checkout.remote);
  if (found.length > 0 || !checkout || !key) return found;
  return sources.filter((source) => keyOf(source) === key).map((source) => ({ source, root: checkout.root }));
}

/** A source goes by its URL, its repository's name, its space's name, or a path to its checkout. */
export async function sourceCandidates(api: Api, name: string): Promise<Candidate[]> {
  const [sources, spaces] = await Promise.all([allSources(api), rankedSpaces(api)]);
  const byId = new Map(spaces.map((space) => [space.id, space]));
  // A bare word is a name, even when a folder here has it too.
  const folder = /^\.{0,2}(\/|$)/.test(name) ? await realpath(name).catch(() => undefined) : undefined;
  const here = new Set(folder ? (await sourcesAt(sources, folder)).map(({ source }) => source.id) : []);
  if (name === '.' && here.size === 0) throw notASource(process.cwd());
  const wanted = repositoryKey(name);
  return sources.map((source) => {
    const { id, url, ref } = source;
    const key = keyOf(source);
    const { name: space = source.space_id, rank } = byId.get(source.space_id) ?? {};
    const endings = key?.split('/').map((_, at, parts) => parts.slice(at).join('/')) ?? [];
    const meant = here.has(id) || (wanted && wanted === key) ? [name] : [];
    return {
      id,
      rank,
      names: [url, basename(url, '.git'), space, ...endings, ...meant],
      label: `${url}${ref ? ` at ${ref}` : ''} in ${space}`,
    };
  });
}

function notASource(folder: string): KeystoneError {
  return new KeystoneError('cli.source.unknown', `No source that you may read holds ${folder}.`);
}

/** The path with the links in its folders resolved. It, and some of those folders, need not exist. */
async function resolved(path: string): Promise<{ folder: string; path: string }> {
  const folder = await realpath(dirname(path)).catch(() => undefined);
  const above = folder ? { folder, path: folder } : await resolved(dirname(path));
  return { folder: above.folder, path: join(above.path, basename(path)) };
}

/** The source and path of a file that was given from the working folder, or from the top as passages cite it. */
export async function fileAt(api: Api, given: string): Promise<{ source_id: string; path: string; root: string }> {
  const { folder: above, path } = await resolved(resolve(given));
  const folder = (await lstat(path).catch(() => undefined))?.isDirectory() ? path : above;
  const [found, ...others] = await sourcesAt(await allSources(api), folder);
  if (!found) throw notASource(folder);
  if (others.length > 0) {
    const ids = [found, ...others].map(({ source }) => source.id).join(', ');
    throw new KeystoneError('cli.usage', `Several sources hold it, so pass one as --source: ${ids}.`);
  }
  const fromTop = !existsSync(path) && existsSync(join(found.root, given));
  return {
    source_id: found.source.id,
    root: found.root,
    path: relative(found.root, fromTop ? join(found.root, given) : path) || '.',
  };
}
