import { posix } from 'node:path';
import { type Api, allItems } from '@keystone/client';
import type { Source } from '@keystone/contracts';
import { parseRemote } from '@keystone/remotes/parse-remote';
import { keyWithRoot } from '@keystone/remotes/repository-key';
import { encodingNamed } from '@keystone/runtime/decode-text';
import { limit } from './directory.ts';
import { described, differing, only } from './fields.ts';
import type { Plan } from './plan.ts';
import type { Path } from './read-file.ts';
import type { SourceEntry } from './schema.ts';
import { hasAny, variableFor } from './secrets.ts';
import { idOf, type Thing } from './thing.ts';

/** A setting that the file leaves out returns to this. Any other that it leaves out stays as it is. */
const DEFAULTS = {
  ref: null,
  refs: [],
  history: false,
  encoding: null,
  include: [],
  exclude: [],
  classification: 'team',
  classification_rules: [],
  use_server_credentials: false,
} satisfies Partial<SourceEntry>;
const DEFAULTED = Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[];
const CREDENTIALS = ['token', 'username', 'private_key', 'generate_deploy_key'] as const;

/** An address as the server stores it. */
const stored = (url: string): string => parseRemote(url)?.url ?? posix.normalize(url).replace(/(?<=.)\/$/, '');
/** It stays the same when a remote moves between https and ssh. */
const placeOf = ({ url }: { url: string }): string => keyWithRoot(url) ?? stored(url);
const keysIn = (text?: string | null): string => `${text?.match(/AAAA\S+/g)?.sort()}`;

function labelOf({ url, ref }: Pick<SourceEntry, 'url' | 'ref'>): string {
  return `source ${stored(url)}${ref ? ` at ${ref}` : ''}`;
}

function settingsOf(
  entry: SourceEntry,
  found?: Source,
): Partial<Omit<SourceEntry, 'kind' | (typeof CREDENTIALS)[number]>> {
  const {
    kind: _kind,
    token: _token,
    username: _name,
    private_key: _key,
    generate_deploy_key: _generate,
    ...given
  } = entry;
  const { url, repo_url, encoding, sync_interval_seconds, host_keys } = given;
  return {
    ...DEFAULTS,
    ...given,
    url: stored(url),
    repo_url: repo_url ? stored(repo_url) : undefined,
    encoding: encoding ? (encodingNamed(encoding) ?? encoding) : null,
    sync_interval_seconds: sync_interval_seconds ?? undefined,
    host_keys: host_keys && keysIn(host_keys) !== keysIn(found?.host_keys) ? host_keys : undefined,
  };
}

const deployKey = ({ url, public_key }: Source, sent: object): string | undefined =>
  'generate_deploy_key' in sent && sent.generate_deploy_key ? `Give ${url} this deploy key: ${public_key}` : undefined;

function planSource(plan: Plan, at: Path, space: Thing, entry: SourceEntry, found?: Source): void {
  const { api } = plan;
  const what = `${labelOf(entry)} in ${space.label}`;
  const settings = settingsOf(entry, found);
  const credentials = { at, fields: only(entry, CREDENTIALS) };
  if (!found) {
    const { url = entry.url, ...rest } = differing(settings, DEFAULTS);
    const run = async (sent: object): Promise<string | undefined> =>
      deployKey(await api.createSource({ space_id: idOf(space), kind: entry.kind, url, ...rest, ...sent }), sent);
    plan.add({ action: 'create', what, details: described(rest), credentials, run });
    return;
  }
  // A new address drops all that was trusted for the old one, so everything is sent again.
  const moved = settings.url !== found.url;
  const changed = differing(settings, found);
  const renews = plan.options.updateSecrets && !entry.generate_deploy_key;
  const sends = hasAny(credentials.fields) && (moved || !found.has_credential || renews);
  const details = [...described(changed, found), ...(sends ? ['Its credential is replaced.'] : [])];
  if (details.length === 0) return;
  const fields = moved ? settingsOf(entry) : changed;
  const run = async (sent: object): Promise<string | undefined> =>
    deployKey(await api.updateSource({ source_id: found.id, ...fields, ...sent }), sent);
  plan.add({ action: 'update', what, details, credentials: sends ? credentials : undefined, run });
}

/** Those that were added by hand. A connection looks after its own. */
async function sourcesIn(api: Api, space_id: string): Promise<Source[]> {
  const sources = await allItems((cursor) => api.listSpaceSources({ space_id, limit, cursor }));
  return sources.filter(({ connection_id }) => connection_id === null);
}

/** A space may hold one repository several times, so the closest matches are made first. */
function pair(entries: SourceEntry[], sources: Source[]): Map<SourceEntry, Source> {
  const pairs = new Map<SourceEntry, Source>();
  const left = new Set(sources);
  for (const fields of [['ref', 'include'], ['ref'], []] as const) {
    const keyOf = (one: SourceEntry | Source): string =>
      JSON.stringify([one.kind, placeOf(one), ...fields.map((name) => one[name] ?? DEFAULTS[name])]);
    const byKey = new Map([...left].toReversed().map((source) => [keyOf(source), source]));
    for (const entry of entries.filter((one) => !pairs.has(one))) {
      const source = byKey.get(keyOf(entry));
      if (source && left.delete(source)) pairs.set(entry, source);
    }
  }
  return pairs;
}

export async function planSources(plan: Plan, at: Path, space: Thing, entries: SourceEntry[]): Promise<void> {
  const { api } = plan;
  const sources = space.id ? await sourcesIn(api, space.id) : [];
  const pairs = pair(entries, sources);
  const keyOf = ({ url, ref, include }: SourceEntry): string =>
    [placeOf({ url }), ref ?? [], include ?? []].flat().join(' ');
  for (const [path, entry] of plan.distinct(at, entries, keyOf)) {
    const remote = parseRemote(entry.url);
    if (!remote && !posix.isAbsolute(entry.url))
      plan.fault([...path, 'url'], 'expected a git remote, or an absolute path on the server');
    else if (remote?.transport.startsWith('http') && (remote.username || remote.password))
      plan.fault([...path, 'url'], 'a credential does not go in the address. Give username and token');
    else planSource(plan, path, space, entry, pairs.get(entry));
  }
  const listed = new Set(pairs.values());
  for (const source of sources.filter((one) => !listed.has(one))) {
    const details = ['Its index and its stored credential go. The repository or folder itself is not touched.'];
    const run = (): Promise<void> => api.deleteSource({ source_id: source.id });
    plan.unlisted({ what: `${labelOf(source)} in ${space.label}`, details, run });
  }
}

export async function exportSources(api: Api, space_id: string): Promise<SourceEntry[]> {
  return (await sourcesIn(api, space_id)).map((source) => {
    const { url, kind, repo_url, sync_interval_seconds, host_keys, has_credential, public_key } = source;
    return {
      url,
      kind,
      repo_url: repo_url && repo_url !== url ? repo_url : undefined,
      ...differing(only(source, DEFAULTED), DEFAULTS),
      sync_interval_seconds,
      host_keys: host_keys ?? undefined,
      token: has_credential && !public_key ? variableFor(placeOf(source), 'token') : undefined,
      generate_deploy_key: public_key ? true : undefined,
    };
  });
}
