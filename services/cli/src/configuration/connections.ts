import { setTimeout as sleep } from 'node:timers/promises';
import { type Api, allItems } from '@keystone/client';
import { type CodeHostConnection, KeystoneError, type Output, SITE_CONTENT } from '@keystone/contracts';
import { hostUrl, namespaceName } from '@keystone/remotes/connection-address';
import { folded } from '../frame/candidates.ts';
import { limit } from './directory.ts';
import { described, differing, only } from './fields.ts';
import type { Plan } from './plan.ts';
import type { Path } from './read-file.ts';
import type { ConnectionEntry, SpaceSettings } from './schema.ts';
import { hasAny, variableFor } from './secrets.ts';
import { type Exporting, exportSettings, planSettings, type Spaces, sortSpaces, thingOf } from './spaces.ts';
import { findSubjects } from './subjects.ts';

export interface Connection extends CodeHostConnection {
  listed: Output<'listConnectionRepositories'>['items'];
}

type Address = Pick<CodeHostConnection, 'kind' | 'url' | 'namespace'>;

/** A setting that the file leaves out returns to this. */
const DEFAULTS = {
  include: [],
  exclude: [],
  refs: [],
  history: false,
  content: [],
  include_archived: true,
  include_forks: true,
  sync_permissions: false,
  sync_interval_seconds: 900,
  permission_max_age_seconds: 86_400,
  oauth_client_id: null,
} satisfies Partial<ConnectionEntry>;
const SETTINGS = Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[];
type Settings = Pick<ConnectionEntry, (typeof SETTINGS)[number]>;
const CREDENTIALS = ['token', 'email', 'app_id', 'private_key', 'oauth_client_secret'] as const;

/** How long a run waits for a host to list its repositories. */
const LISTING_MS = 600_000;
const POLL_MS = 500;

function defaultsOf({ kind }: Pick<Address, 'kind'>): Settings {
  return { ...DEFAULTS, content: [SITE_CONTENT[kind] ?? []].flat() };
}

const labelOf = ({ url, namespace }: Address): string => `connection ${url}/${namespace}`;
const keyOf = (address: Address): string => folded(`${address.kind} ${labelOf(address)}`);

/** Spaces are listed first, so that one which a connection makes meanwhile does not pass for an administrator's. */
export async function loadPlaces(api: Api): Promise<{ connections: Connection[]; spaces: Spaces }> {
  const spaces = await allItems((cursor) => api.listSpaces({ limit, cursor }));
  const connections: Connection[] = [];
  for (const connection of await allItems((cursor) => api.listConnections({ limit, cursor }))) {
    const listed = await allItems((cursor) =>
      api.listConnectionRepositories({ connection_id: connection.id, limit, cursor }),
    );
    connections.push({ ...connection, listed });
  }
  const ofConnections = new Set(connections.flatMap(({ listed }) => listed.map(({ space_id }) => space_id)));
  return { connections, spaces: sortSpaces(spaces, ofConnections) };
}

const isSyncing = ({ status }: CodeHostConnection): boolean => status === 'queued' || status === 'syncing';

/** Resolves when these connections' syncs have ended, or have taken too long. */
export async function untilListed(api: Api, connections: CodeHostConnection[]): Promise<void> {
  const deadline = Date.now() + LISTING_MS;
  for (const { id: connection_id } of connections)
    while (isSyncing(await api.getConnection({ connection_id })) && Date.now() < deadline) await sleep(POLL_MS);
}

/** Whether a name fits a pattern, in which `*` stands for any text. */
function fits(pattern: string, name: string): boolean {
  const [first = '', ...rest] = folded(pattern).split('*');
  const [text, last] = [folded(name), rest.pop()];
  if (last === undefined || !text.startsWith(first)) return text === first;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.slice(from).endsWith(last);
}

async function planRepositories(
  plan: Plan,
  at: Path,
  entry: ConnectionEntry,
  found: Connection,
  spaces: Spaces,
): Promise<void> {
  const entries = plan.distinct([...at, 'repositories'], entry.repositories ?? [], ({ name }) => folded(name));
  const unused = new Set(entries);
  for (const { name, space_id } of found.listed) {
    const space = spaces.byId.get(space_id ?? '');
    const fitting = entries.filter(([, one]) => fits(one.name, name));
    if (!space) continue;
    for (const one of fitting) unused.delete(one);
    // A list of repositories speaks for them all, so one that it leaves out is to have no grants made by hand.
    const settings: [Path, SpaceSettings][] = fitting.length > 0 ? fitting : [[at, { grants: {} }]];
    await planSettings(plan, thingOf(space), space.role === 'admin', settings);
  }
  for (const [, { name }] of unused) {
    if (found.status === 'ready') plan.warnings.push(`No repository of the ${labelOf(found)} is called ${name}.`);
    else
      plan.waiting.push(
        `${name}, since the ${labelOf(found)} has not listed it${found.error ? `: ${found.error}` : ''}`,
      );
  }
}

function planConnection(plan: Plan, at: Path, entry: ConnectionEntry, address: Address, found?: Connection): void {
  const { api } = plan;
  const what = labelOf(address);
  const given = differing(only(entry, SETTINGS), defaultsOf(address));
  const fields = only(entry, CREDENTIALS);
  if (!found) {
    if (!fields.token && !fields.private_key) plan.fault(at, 'give a token, or an app_id with its private_key');
    const run = (sent: object): Promise<unknown> => api.createConnection({ ...address, ...given, ...sent });
    plan.add({ action: 'create', what, details: described(given), credentials: { at, fields }, run });
    return;
  }
  const changed = differing({ ...defaultsOf(address), ...given }, found);
  const sent = plan.options.updateSecrets
    ? fields
    : changed.oauth_client_id
      ? only(entry, ['oauth_client_secret'])
      : {};
  const details = [...described(changed, found), ...(hasAny(sent) ? ['Its credential is replaced.'] : [])];
  const run = (secrets: object): Promise<unknown> =>
    api.updateConnection({ connection_id: found.id, ...changed, ...secrets });
  if (details.length > 0) plan.add({ action: 'update', what, details, credentials: { at, fields: sent }, run });
}

function addressOf(plan: Plan, at: Path, { kind, url: typed, namespace }: ConnectionEntry): Address | undefined {
  try {
    const url = hostUrl(kind, typed);
    return { kind, url, namespace: namespaceName({ kind, url }, namespace) };
  } catch (error) {
    if (!(error instanceof KeystoneError)) throw error;
    return plan.fault(at, error.message);
  }
}

export async function planConnections(
  plan: Plan,
  entries: ConnectionEntry[],
  connections: Connection[],
  spaces: Spaces,
): Promise<void> {
  const left = new Map(connections.map((connection) => [keyOf(connection), connection]));
  const addressed = entries.map((entry, index) => ({ entry, address: addressOf(plan, ['connections', index], entry) }));
  const key = ({ entry, address }: (typeof addressed)[number]): string =>
    address ? keyOf(address) : JSON.stringify(entry);
  for (const [at, { entry, address }] of plan.distinct(['connections'], addressed, key)) {
    if (!address) continue;
    const found = left.get(keyOf(address));
    left.delete(keyOf(address));
    planConnection(plan, at, entry, address, found);
    if (found && entry.repositories) await planRepositories(plan, at, entry, found, spaces);
    else if (entry.repositories?.length)
      plan.waiting.push(`the repositories of the ${labelOf(address)}, until it has listed them`);
    // A wrong name must stop the run now, and not after the connection has been made.
    for (const [index, { grants = {} }] of (entry.repositories ?? []).entries())
      findSubjects(plan, [...at, 'repositories', index, 'grants'], grants);
  }
  for (const connection of left.values()) {
    const details = ['Its sources, documents, mirrored grants and stored credential go. Its spaces stay.'];
    const run = (): Promise<void> => plan.api.deleteConnection({ connection_id: connection.id });
    plan.unlisted({ what: labelOf(connection), details, run });
  }
}

export async function exportConnections(
  exporting: Exporting,
  connections: Connection[],
  spaces: Spaces,
): Promise<ConnectionEntry[]> {
  const entries: ConnectionEntry[] = [];
  for (const connection of connections) {
    const { kind, url, namespace, credential, oauth_client_id } = connection;
    const repositories: ConnectionEntry['repositories'] = [];
    for (const { name, space_id } of connection.listed) {
      const space = spaces.byId.get(space_id ?? '');
      const settings = space && (await exportSettings(exporting, space, false));
      if (settings?.dlp || settings?.sources || Object.keys(settings?.grants ?? {}).length > 0)
        repositories.push({ name, ...settings });
    }
    const secrets = { token: ['token'], app: ['app_id', 'private_key'], email_and_token: ['email', 'token'] }[
      credential
    ];
    if (oauth_client_id) secrets.push('oauth_client_secret');
    entries.push({
      kind,
      url,
      namespace: SITE_CONTENT[kind] ? undefined : namespace,
      ...Object.fromEntries(secrets.map((name) => [name, variableFor(`${new URL(url).hostname} ${namespace}`, name)])),
      ...differing(only(connection, SETTINGS), defaultsOf(connection)),
      repositories,
    });
  }
  return entries;
}
