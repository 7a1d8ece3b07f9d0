import { type Api, allItems } from '@keystone/client';
import { type GrantRequest, KeystoneError, type Request, routes } from '@keystone/contracts';
import { action, type Candidate, type Cli, type Commands, type NamedKind, table } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';
import { remoteHere } from './work.ts';

const limit = 1000;

function toDecide(api: Api, filter: Request<'listGrantRequests'>): Promise<GrantRequest[]> {
  return allItems((cursor) => api.listGrantRequests({ ...filter, limit, cursor }));
}

/** A request goes by its sender's email, since anyone can change their own name. One that was declined needs its id. */
const WAITING: NamedKind = {
  noun: 'waiting request',
  missing: 'grant_request.not_found',
  async candidates(api) {
    const byId = new Map<string, Candidate>();
    for (const { id, user_email, repository } of await toDecide(api, {}))
      byId.set(id, { id, names: [user_email], label: `${user_email}, for ${repository}` });
    return [...byId.values()];
  },
};

const OWN: NamedKind = {
  noun: 'request',
  missing: 'grant_request.not_found',
  async candidates(api, name) {
    const { keyEnding } = await import('@keystone/remotes/repository-key');
    const own = await allItems((cursor) => api.listMyGrantRequests({ limit, cursor }));
    const exact = own.filter(({ repository }) => keyEnding(repository) === keyEnding(name));
    const meant =
      exact.length > 0 ? exact : own.filter(({ repository }) => keyEnding(repository).endsWith(keyEnding(name)));
    return meant.map(({ id, repository }) => ({ id, names: [name], label: repository }));
  },
};

async function requireRemoteHere(): Promise<string> {
  const remote = await remoteHere();
  if (!remote)
    throw new KeystoneError('cli.usage', 'Name the repository, or run this in a checkout that has a remote.');
  return remote;
}

async function listOwn(cli: Cli): Promise<void> {
  const items = await allItems((cursor) => cli.api.listMyGrantRequests({ limit, cursor }));
  cli.print(
    { items, next_cursor: null },
    table(items, ['repository', 'status', ['expires', (one) => one.expires_at], 'id']),
  );
}

async function listToDecide(cli: Cli, filter: Request<'listGrantRequests'>): Promise<void> {
  const items = await toDecide(cli.api, filter);
  const text = table(items, [
    ['from', ({ user_email, guest }) => (guest ? `${user_email} (guest)` : user_email)],
    'repository',
    ['space', (one) => one.space_name ?? '(none holds it)'],
    ['asked', (one) => one.created_at],
    'id',
    'reason',
  ]);
  cli.print({ items, next_cursor: null }, text);
  if (items.length === 0) cli.note('That is what you may decide. Your own requests: keystone grant requests --mine');
}

export function addGrantRequests(keystone: Commands): void {
  const grant = keystone.group('grant');
  grant.route('request [repository]', 'createGrantRequest', {
    summary: "Ask for access to a repository that you cannot read (default: this checkout's)",
    rename: { repo_url: 'repository' },
    fill: async (_cli, { repo_url }) => ({ repo_url: repo_url ?? (await requireRemoteHere()) }),
    say: ({ repository, expires_at }) =>
      `Asked for ${repository}. If Keystone has it, those who manage its space can approve until ${expires_at.slice(0, 10)}.\n` +
      'See whether they have with: keystone grant requests --mine',
  });

  const requests = grant.command('requests', 'List the requests for access that you may decide');
  const readFilter = bindInput(requests, routes.listGrantRequests, { omit: ['limit', 'cursor'] }, false);
  requests
    .option('--mine', 'list what you have asked for instead')
    .action(action(async (cli) => (requests.opts().mine ? listOwn(cli) : listToDecide(cli, await readFilter(cli)))));

  const one = { rename: { grant_request_id: 'request' }, names: { grant_request_id: WAITING } };
  grant.route('approve <request>', 'decideGrantRequest', {
    ...one,
    summary: "Approve a request, by its id or its sender's email. They get a role in the whole space",
    set: { decision: 'approved' },
    say: ({ user_email, space_name }) => `Approved. ${user_email} now has a grant in ${space_name}.`,
  });
  grant.route('decline <request>', 'decideGrantRequest', {
    ...one,
    summary: "Decline a request, by its id or its sender's email. They are not told",
    set: { decision: 'declined' },
    omit: ['role'],
    say: ({ id, user_email }) =>
      `Declined, and ${user_email} is not told. To approve after all: keystone grant approve ${id}`,
  });
  grant.route('withdraw <repository>', 'withdrawGrantRequest', {
    rename: { grant_request_id: 'repository' },
    names: { grant_request_id: OWN },
    say: 'Withdrew your request for <repository>.',
  });
}
