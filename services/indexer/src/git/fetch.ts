import { KeystoneError, type Settings } from '@keystone/contracts';
import { guardedFetch, parseRemote, proxyFault, proxyFor } from '@keystone/remotes';
import { Clone, DEFAULT_REF } from './clone.ts';
import { proxyFailure, remoteFailure } from './failure.ts';
import {
  describeRepository,
  type ListedRef,
  listRemoteRefs,
  type RefSelection,
  type Repository,
  selectRefs,
} from './refs.ts';
import { GitError, runGit } from './run-git.ts';
import { withPrivateFolder } from './ssh-keys.ts';
import { type Access, authorisationOf, isOverHttp, openTransport, type Transport } from './transport.ts';

export interface FetchRequest extends Access {
  settings: Settings;
  gitDir: string;
  /** The default ref, or null for the host's default branch. */
  ref: string | null;
  /** The name that the default ref had at the last sync. */
  lastRef: string | null;
  selection: RefSelection;
  /** Whether to fetch each ref's ancestors too. */
  history: boolean;
  signal: AbortSignal;
  onHostKeys(keys: string): Promise<unknown>;
}

const MAX_REDIRECTS = 3;
const DISCOVERY = '/info/refs?service=git-upload-pack';
const BRANCHES = 'refs/heads/';

/** Brings the source's clone to the heads of its default ref and of the selected branches and tags. */
export function fetchRefs(request: FetchRequest): Promise<Repository> {
  return withRemoteRefs(request, (transport, listed) => bringUpToDate(request, transport, listed));
}

/** The remote's branches and tags, without fetching anything. */
export function listRemote(request: FetchRequest): Promise<ListedRef[]> {
  return withRemoteRefs(request, async (_transport, listed) => listed);
}

async function withRemoteRefs<Result>(
  request: FetchRequest,
  use: (transport: Transport, listed: ListedRef[]) => Promise<Result>,
  redirects = 0,
): Promise<Result> {
  const { settings, remote, credential } = request;
  const deadline = AbortSignal.timeout(settings.gitTimeoutSeconds * 1000);
  const signal = AbortSignal.any([request.signal, deadline]);
  try {
    return await withPrivateFolder(async (folder) => {
      const transport = { ...(await openTransport(settings, request, folder)), signal };
      const listed = await listRefs(transport, request.ref).finally(async () => {
        const learnt = await transport.learntHostKeys?.();
        if (learnt) await request.onHostKeys(learnt);
      });
      return use(transport, listed);
    });
  } catch (error) {
    if (deadline.aborted)
      throw new KeystoneError('source.unreachable', 'The fetch took longer than KEYSTONE_GIT_TIMEOUT_SECONDS.');
    const proxy = () => (isOverHttp(remote) ? proxyFor(settings, new URL(remote.url)) : undefined);
    const fault = error instanceof GitError ? proxyFailure(proxy(), error.message) : proxyFault(error);
    if (fault) throw new KeystoneError('source.unreachable', `${remote.host} was not reached: ${fault}.`);
    if (!(error instanceof GitError)) throw error;
    const moved =
      redirects < MAX_REDIRECTS &&
      /returned error: 30[12378]/.test(error.message) &&
      (await followRedirect(request, signal));
    if (moved) return withRemoteRefs({ ...request, ...moved }, use, redirects + 1);
    const secrets =
      credential?.kind === 'token'
        ? [authorisationOf(credential)?.slice(6), credential.token || credential.username]
        : [];
    throw remoteFailure(
      remote.host,
      error.message,
      secrets.flatMap((secret) => secret || []),
    );
  }
}

/** Git follows no redirect, since it would not ask the guard. A credential goes no further than its own origin. */
async function followRedirect(
  { settings, remote, credential }: FetchRequest,
  signal: AbortSignal,
): Promise<Partial<Access> | undefined> {
  const from = new URL(remote.url.replace(/\/$/, '') + DISCOVERY);
  const authorization = authorisationOf(credential);
  const headers = { 'user-agent': 'git/keystone', ...(authorization && { authorization }) };
  const response = await guardedFetch(settings)(from, { redirect: 'manual', headers, signal }).catch(() => undefined);
  await response?.body?.cancel();
  const location = response?.headers.get('location');
  if (!location || !URL.canParse(location, from.href)) return undefined;
  const to = new URL(location, from);
  if (!to.pathname.endsWith('/info/refs') || ![from.protocol, 'https:'].includes(to.protocol)) return undefined;
  const moved = parseRemote(to.origin + to.pathname.slice(0, -'/info/refs'.length));
  return moved && { remote: moved, credential: to.origin === from.origin ? credential : undefined };
}

/**
 * The remote's branches and tags. Git asks the host for those alone only with `--heads --tags`: given any pattern, even
 * `HEAD`, it is sent the ref of every pull request. So a pattern is used only for a default that is nowhere else.
 */
async function listRefs(transport: Transport, ref: string | null): Promise<ListedRef[]> {
  const listed = await listRemoteRefs(['--heads', '--tags', '--refs', '--', transport.url], transport);
  const elsewhere = listed.length === 0 || /^refs\/(?!heads\/|tags\/)/.test(ref ?? '');
  return elsewhere ? [...listed, ...(await listRemoteRefs(['--', transport.url, ref ?? 'HEAD'], transport))] : listed;
}

async function bringUpToDate(request: FetchRequest, transport: Transport, listed: ListedRef[]): Promise<Repository> {
  const { gitDir, ref, selection } = request;
  const names = ref === null || ref === 'HEAD' ? [] : [ref, BRANCHES + ref, `refs/tags/${ref}`];
  const [named] = names.flatMap((name) => listed.filter(({ fullName }) => fullName === name));
  if (names.length > 0 && !named)
    throw new KeystoneError('source.ref.not_found', `The repository has no branch or tag ${ref}.`);
  const clone = new Clone(gitDir, request.history, transport.signal);
  if (!listed[0]) {
    await clone.remove();
    return { gitDir, commit: null, ref: null, others: [], warnings: [] };
  }

  async function update(): Promise<Repository> {
    const head = named
      ? await fetchAsDefault(clone, transport, named)
      : await fetchDefaultBranch(clone, transport, listed, request.lastRef);
    const { selected, warnings } = selectRefs(listed, head.defaultRef, selection);
    return describeRepository({ gitDir, ...head }, { selected: await clone.holdOthers(transport, selected), warnings });
  }
  try {
    if (clone.usable) return await update();
  } catch (error) {
    // The host has just answered, so unless it reports an error the clone is at fault: it is damaged, or a crash left a
    // lock.
    if (!(error instanceof GitError) || /unable to access|returned error|^ssh:/m.test(error.message)) throw error;
  }
  await clone.recreate(listed[0].id);
  return update();
}

interface Head {
  commit: string | null;
  /** Its full name. */
  defaultRef: string | null;
}

async function fetchAsDefault(clone: Clone, transport: Transport, { fullName, id }: ListedRef): Promise<Head> {
  if ((await clone.held()).get(DEFAULT_REF) !== id) await clone.fetch(transport, [`+${fullName}:${DEFAULT_REF}`]);
  return { commit: await clone.defaultCommit(), defaultRef: fullName };
}

/** Fetches `HEAD`, which asks the host for that ref alone, and names it after a branch at the same commit. */
async function fetchDefaultBranch(
  clone: Clone,
  transport: Transport,
  listed: ListedRef[],
  lastRef: string | null,
): Promise<Head> {
  const branches = listed.filter(({ fullName }) => fullName.startsWith(BRANCHES));
  const last = branches.find(({ fullName }) => fullName === BRANCHES + lastRef);
  const unmoved = last !== undefined && last.id === (await clone.held()).get(DEFAULT_REF);
  try {
    await clone.fetch(transport, [`+HEAD:${DEFAULT_REF}`], !unmoved);
  } catch (error) {
    if (!(error instanceof GitError && /couldn't find remote ref HEAD/.test(error.message))) throw error;
    // A bare repository whose HEAD names `master` and which was pushed only `main` is common, and is not empty.
    if (branches.length > 1) throw new KeystoneError('source.ref.not_found', 'The repository has no default branch.');
    return branches[0] ? fetchAsDefault(clone, transport, branches[0]) : { commit: null, defaultRef: null };
  }
  const commit = await clone.defaultCommit();
  const there = branches.filter(({ id }) => id === commit).map(({ fullName }) => fullName);
  if (there.length <= 1) return { commit, defaultRef: there[0] ?? null };
  if (last && there.includes(last.fullName)) return { commit, defaultRef: last.fullName };
  // Only this longer listing says which of several branches at one commit is the default.
  const [, named] =
    /^ref: (\S+)\tHEAD$/m.exec(await runGit(['ls-remote', '--symref', '--', transport.url, 'HEAD'], transport)) ?? [];
  return { commit, defaultRef: named ?? there[0] ?? null };
}
