import { type Api, allItems } from '@keystone/client';
import { Email, hasCode, KeystoneError } from '@keystone/contracts';
import { type Candidate, folded, matching, type NamedKind, rankedSpaces, resolve } from './candidates.ts';
import { cell } from './text.ts';

const limit = 1000;
const NAMESAKES_SHOWN = 3;

async function people(api: Api, name: string): Promise<Candidate[]> {
  if (name.toLowerCase() === 'me') return [{ id: (await api.getMe()).id, names: ['me'], label: 'you' }];
  const filter = Email.safeParse(name).success ? { email: name } : { search: name };
  const users = await allItems((cursor) => api.listUsers({ ...filter, limit, cursor }));
  return users.map((user) => ({ id: user.id, names: [user.email, user.name], label: user.email }));
}

async function groups(api: Api): Promise<Candidate[]> {
  const all = await allItems((cursor) => api.listGroups({ limit, cursor }));
  return all.map((group) => ({ id: group.id, names: [group.name], label: `the group ${group.name}` }));
}

async function spaces(api: Api): Promise<Candidate[]> {
  return (await rankedSpaces(api)).map(({ id, name, level, created_at, rank }) => ({
    id,
    rank,
    names: level === 'project' ? [name] : [name, level],
    label: `${level} space ${name}, made ${created_at}`,
  }));
}

async function organisations(api: Api): Promise<Candidate[]> {
  const me = await api.getMe();
  const own = { id: me.organisation_id, name: me.organisation_name };
  const all = me.operator ? await allItems((cursor) => api.listOrganisations({ limit, cursor })) : [own];
  return all.map(({ id, name }) => ({ id, names: [name], label: `the organisation ${name}` }));
}

/** Revoked devices give way to live ones, so that reusing a device's name does not make it ambiguous for ever. */
async function devices(api: Api, name: string): Promise<Candidate[]> {
  const all = await allItems((cursor) => api.listDevices({ limit, cursor }));
  const named = all.filter((device) => folded(device.name) === folded(name));
  const live = named.filter(({ status }) => status !== 'revoked');
  return (live.length > 0 ? live : named).map((device) => ({
    id: device.id,
    names: [device.name],
    label: `${device.user_email ?? 'unbound'}, made ${device.created_at}`,
  }));
}

async function connections(api: Api): Promise<Candidate[]> {
  return (await allItems((cursor) => api.listConnections({ cursor }))).map(({ id, url, namespace }) => ({
    id,
    names: [namespace, `${new URL(url).host}/${namespace}`],
    label: `${url}/${namespace}`,
  }));
}

async function documents(api: Api, search: string): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const { id: space_id, name, role, rank } of await rankedSpaces(api)) {
    const all = role ? await allItems((cursor) => api.listDocuments({ space_id, search, limit, cursor })) : [];
    for (const { id, title, created_at } of all)
      found.push({ id, rank, names: [title], label: `in ${name}, made ${created_at}` });
  }
  return found;
}

async function sources(api: Api, name: string): Promise<Candidate[]> {
  return (await import('../sources/find.ts')).sourceCandidates(api, name);
}

async function serviceAccounts(api: Api): Promise<Candidate[]> {
  const all = await allItems((cursor) => api.listServiceAccounts({ limit, cursor }));
  return all.map(({ id, name }) => ({ id, names: [name], label: `the service account ${name}` }));
}

async function principals(api: Api, name: string): Promise<Candidate[]> {
  return (await Promise.all([people(api, name), groups(api), serviceAccounts(api)])).flat();
}

/** A group or service account that an administrator called `everyone` keeps its name. Anyone can rename themselves. */
async function grantees(api: Api, name: string): Promise<Candidate[]> {
  const names = ['organisation', 'organization', 'everyone'];
  if (!names.includes(folded(name))) return principals(api, name);
  const named = matching((await Promise.all([groups(api), serviceAccounts(api)])).flat(), name);
  return named.length > 0 ? named : [{ id: (await api.getMe()).organisation_id, names, label: 'the organisation' }];
}

async function subjects(api: Api, name: string): Promise<Candidate[]> {
  const { organisation_id: id, organisation_name } = await api.getMe();
  return [
    { id, names: ['organisation', organisation_name], label: 'the organisation' },
    ...(await principals(api, name)),
  ];
}

/** A route's field `<kind>_id` or `<kind>_ids` takes a name wherever its kind is listed here. */
export const NAMED = {
  connection: { noun: 'connection', missing: 'connection.not_found', candidates: connections },
  device: { noun: 'device', missing: 'device.not_found', candidates: devices },
  document: { noun: 'document', missing: 'document.not_found', candidates: documents },
  grantee: {
    noun: 'person, group, service account or `organisation`',
    missing: 'principal.not_found',
    candidates: grantees,
  },
  group: { noun: 'group', missing: 'group.not_found', candidates: groups },
  organisation: { noun: 'organisation', missing: 'organisation.not_found', candidates: organisations },
  principal: { noun: 'person, group or service account', missing: 'principal.not_found', candidates: principals },
  source: { noun: 'source', missing: 'source.not_found', candidates: sources },
  service_account: { noun: 'service account', missing: 'service_account.not_found', candidates: serviceAccounts },
  space: { noun: 'space', missing: 'context.space.not_found', candidates: spaces },
  subject: { noun: 'person, group or organisation', missing: 'principal.not_found', candidates: subjects },
  user: { noun: 'person', missing: 'user.not_found', candidates: people },
} satisfies Record<string, NamedKind>;

export type Kind = keyof typeof NAMED;

const ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export async function idOf(
  api: Api,
  kind: Kind | NamedKind,
  given: string,
  { note, drastic }: { note?: (text: string) => void; drastic?: boolean } = {},
): Promise<string> {
  const name = given.trim();
  if (ID.test(name)) return name;
  const { noun, missing, candidates }: NamedKind = typeof kind === 'string' ? NAMED[kind] : kind;
  const all = await candidates(api, name).catch((error: unknown) => {
    if (!hasCode(error, 'policy.denied')) throw error;
    throw new KeystoneError('policy.denied', `You may not look up a ${noun} by name, so only an id will do.`);
  });
  const { found, passedOver } = resolve(all, name, drastic);
  if (found.length > 1) {
    const choices = found.map(({ id, label }) => `  ${id}  ${cell(label)}\n`).join('');
    const error = new KeystoneError('cli.name.ambiguous', `More than one ${noun} is called "${name}".`);
    error.message += `\n${choices.trimEnd()}`;
    throw error;
  }
  if (!found[0]) throw new KeystoneError(missing, `"${name}":`);
  if (passedOver.length > 0) {
    const others = passedOver.slice(0, NAMESAKES_SHOWN).map(({ id }) => id);
    note?.(
      `"${cell(name)}" means ${found[0].id} (${cell(found[0].label)}). For a member's ${noun} of that name, give its id: ${others.join(', ')}.`,
    );
  }
  return found[0].id;
}
