import { basename } from 'node:path';
import { shellWord } from '@keystone/client';
import { hasCode, KeystoneError, LOOPBACK_NAMES, type Request, type Source, type Space } from '@keystone/contracts';
import { rankedSpaces } from '../frame/candidates.ts';
import type { Cli } from '../frame/index.ts';
import { allSources, keyOf } from './find.ts';
import { locate, type Place } from './locate.ts';

type Wanted = Partial<Request<'createSource'>>;

/** The same repository, for a server that cannot read the checkout. */
function byRemote(cli: Cli, { url, repo_url }: Place, why: string): Place {
  if (repo_url) {
    cli.note(`${why}, so it will fetch ${repo_url}. Commits that you have not pushed are left out.`);
    return { kind: 'git', url: repo_url, here: false };
  }
  throw new KeystoneError('cli.source.no_remote', `${why}, and ${url} has no git remote.`);
}

async function withinReach(cli: Cli, place: Place, wanted: Wanted): Promise<Place> {
  if (!place.here) return place;
  if (wanted.token || wanted.private_key || wanted.generate_deploy_key)
    return byRemote(cli, place, 'The server needs a credential only for a remote');
  if (!LOOPBACK_NAMES.includes(new URL(cli.url).hostname)) return byRemote(cli, place, 'The server is another machine');
  return (await cli.api.getMe()).operator
    ? place
    : byRemote(cli, place, 'Only the operator may give the server a path');
}

/**
 * The space is always new, because an existing one with the repository's name may have readers who should not see it.
 */
async function newSpaceFor({ api }: Cli, place: Place): Promise<Space> {
  const spaces = (await rankedSpaces(api)).filter(({ rank }) => rank === 0);
  const taken = new Set(spaces.flatMap(({ name, level }) => [name.toLowerCase(), level]));
  const stem = (keyOf(place)?.split('/').at(-1) ?? basename(place.url, '.git')).trim().slice(0, 190) || 'project';
  let name = stem;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}-${count}`;
  return api.createSpace({ name });
}

async function create(cli: Cli, place: Place, wanted: Wanted & { space_id: string }): Promise<Source> {
  const { here, ...where } = place;
  return cli.api.createSource({ ...where, ...wanted }).catch((error: unknown) => {
    // A server on this machine may still be in a container, or confined to other folders.
    if (!here || !place.repo_url || !hasCode(error, 'source.path.forbidden', 'source.path.missing')) throw error;
    return create(cli, byRemote(cli, place, 'The server cannot read this folder (see KEYSTONE_SOURCE_ROOTS)'), wanted);
  });
}

/** Adds a source, with a space of its own unless one is named. Adding it a second time syncs it. */
export async function addSource(cli: Cli, { url = '.', kind, space_id, ...options }: Wanted): Promise<Source> {
  const { api } = cli;
  // A kind and a full path together name a path on the server, whatever this machine has there.
  const onServer = kind && url.startsWith('/') && !LOOPBACK_NAMES.includes(new URL(cli.url).hostname);
  const typed = onServer ? { kind, url, here: false } : await locate(url, kind);
  const key = keyOf({ ...typed, repo_url: options.repo_url ?? typed.repo_url });
  const twin = (await allSources(api, { space_id })).find(
    (source) => source.kind === typed.kind && (source.url === typed.url || (key && keyOf(source) === key)),
  );
  const plain = Object.keys(options).length === 0;
  if (twin && (plain || !space_id)) {
    const space = shellWord((await api.getSpace({ space_id: twin.space_id })).name);
    const already = `${twin.url} is already a source in the space ${space}.`;
    if (!plain) throw new KeystoneError('cli.source.exists', already);
    const syncing = await api.syncSource({ source_id: twin.id }).catch((error: unknown) => {
      if (!hasCode(error, 'policy.denied')) throw error;
    });
    cli.note(syncing ? `${already} Syncing it.` : already);
    return syncing ?? twin;
  }

  const place = await withinReach(cli, typed, options);
  if (space_id) return create(cli, place, { ...options, space_id });
  const space = await newSpaceFor(cli, place);
  const source = await create(cli, place, { ...options, space_id: space.id }).catch(async (error: unknown) => {
    await api.deleteSpace({ space_id: space.id }).catch(() => undefined);
    throw error;
  });
  cli.note(`Made the space ${space.name}. Only you read it, until: keystone grant add ${shellWord(space.name)} <who>`);
  return source;
}
