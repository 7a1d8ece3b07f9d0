import { parseRemote, repositoryKey } from '@keystone/remotes';
import { LRUCache } from 'lru-cache';
import type { ScopeSource } from '../scope/scope.ts';

type Lines = readonly [start: number, end: number];
type CodeHost = readonly [address: RegExp, files: string, anchor: (lines: Lines) => string];

/** A host's software cannot be told from its address, so links are made only where the address gives it away. */
const CODE_HOSTS: readonly CodeHost[] = [
  [/\/\/([^/]*\.)?github\./, 'blob', ([start, end]) => `#L${start}-L${end}`],
  [/\/\/(([^/]*\.)?gitlab\.|[^/]+\/gitlab\/.+\/)/, '-/blob', ([start, end]) => `#L${start}-${end}`],
  [/\/\/bitbucket\.org\//, 'src', ([start, end]) => `#lines-${start}:${end}`],
  [/\/\/(codeberg\.org\/|gitea\.|[^/]+\/(gitea|forgejo)\/.+\/)/, 'src/commit', ([start, end]) => `#L${start}-L${end}`],
];
const BITBUCKET_DATA_CENTER = /^(.+)\/scm\/(~|%7e)?([^/]+)\/([^/]+)$/i;

/** The key has no scheme, port or root path, so they come from the remote. An ssh port says nothing of the web's. */
function webAddress(repo_key: string, repo_url: string | null): string {
  const remote = repo_url && repositoryKey(repo_url) === repo_key ? parseRemote(repo_url) : undefined;
  const [host] = repo_key.split('/');
  if (!remote) return `https://${repo_key}`;
  const address = remote.transport.startsWith('http')
    ? remote.url
    : `https://${host}/${remote.path.replace(/^\/+/, '')}`;
  return address.replace(/(\.git)?\/*$/i, '');
}

/** Parsing a remote costs more than all else in a passage's link. */
const addresses = new LRUCache<string, string>({ max: 10_000 });

export function urlOf(
  { repo_key, repo_url, commit }: Pick<ScopeSource, 'repo_key' | 'repo_url' | 'commit'>,
  path: string,
  lines?: Lines,
): string | undefined {
  if (!repo_key || !commit) return undefined;
  const key = `${repo_key}\n${repo_url}`;
  const address = addresses.get(key) ?? webAddress(repo_key, repo_url);
  addresses.set(key, address);
  const encoded = path.split('/').map(encodeURIComponent).join('/');
  const [, files, anchor] = CODE_HOSTS.find(([pattern]) => pattern.test(address)) ?? [];
  if (anchor) return `${address}/${files}/${commit}/${encoded}${lines ? anchor(lines) : ''}`;

  const [, root, personal, owner, name] = BITBUCKET_DATA_CENTER.exec(address) ?? [];
  if (!root) return undefined;
  const repository = `${root}/${personal ? 'users' : 'projects'}/${owner}/repos/${name}`;
  return `${repository}/browse/${encoded}?at=${commit}${lines ? `#${lines.join('-')}` : ''}`;
}
