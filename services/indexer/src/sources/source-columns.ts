import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hasCode, type Input, KeystoneError } from '@keystone/contracts';
import type { SourcesTable } from '@keystone/db';
import { allowedAddresses, checkDestination, parseRemote, type Remote, repositoryKey } from '@keystone/remotes';
import type { Updateable } from 'kysely';
import type { Call } from '../context.ts';
import { statedEncoding } from '../files/decode.ts';
import { originOf } from '../git/local.ts';
import { deployKey, hostKeysIn } from '../git/ssh-keys.ts';
import { isOverHttp, TRANSPORTS } from '../git/transport.ts';
import type { SourceRow } from '../indexer.ts';
import type { Credential } from './credential.ts';
import { allowedSourcePath } from './source-roots.ts';

type Fields = Omit<Input<'updateSource'>, 'source_id'>;
type Columns = Updateable<SourcesTable>;

/** GitHub asks for this name beside an app's token, and GitHub, GitLab and Gitea take any beside a person's. */
const TOKEN_USERNAME = 'x-access-token';
const HOST = /^(?!-)[\w.:-]+$/;

/** Whatever was trusted for one address must not be sent to another. */
const NO_ACCESS: Columns = {
  sealed_credential: null,
  public_key: null,
  host_keys: null,
  use_server_credentials: false,
  connection_id: null,
};

/** Checks what a request sets on a source, and gives it as columns. A field that was not given stays undefined. */
export async function sourceColumns(
  call: Call,
  kind: SourceRow['kind'],
  fields: Fields,
  before?: SourceRow,
): Promise<Columns> {
  const { ref, classification, sync_interval_seconds, use_server_credentials, connection_id, host_keys } = fields;
  if ((ref || fields.refs?.length) && kind !== 'git')
    throw new KeystoneError('request.invalid', `${ref ? 'ref' : 'refs'}: a folder has no branches.`);
  if (fields.history && kind !== 'git') throw new KeystoneError('request.invalid', 'history: a folder has no commits.');
  if (use_server_credentials) await call.api.authorise({ action: 'deployment:operate' });
  if (connection_id !== undefined) await call.api.authorise({ action: 'source:connect' });

  const given = fields.url ?? before?.url ?? '';
  const remote = parseRemote(given);
  const url = remote?.url ?? pathIn(given);
  const moved = url !== before?.url;
  if (moved) await (remote ? checkRemote(call, kind, remote) : checkPath(call, url));
  // A `repo_url` that was only the default follows the address.
  const defaulted = moved && (!before || before.repo_url === before.url || !parseRemote(before.url ?? ''));

  const columns: Columns = {
    url,
    ref,
    classification,
    sync_interval_seconds,
    use_server_credentials,
    connection_id,
    host_keys: host_keys && hostKeysIn(host_keys),
    history: fields.history,
    encoding: fields.encoding === '' ? null : fields.encoding && statedEncoding(fields.encoding),
    refs: JSON.stringify(fields.refs),
    include: JSON.stringify(fields.include),
    exclude: JSON.stringify(fields.exclude),
    classification_rules: JSON.stringify(fields.classification_rules),
    ...((defaulted || fields.repo_url !== undefined) && (await repositoryColumns(kind, url, fields.repo_url))),
    ...(await credentialColumns(call, remote, fields)),
  };
  return {
    ...(moved && NO_ACCESS),
    ...Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== undefined)),
  };
}

function pathIn(given: string): string {
  if (isAbsolute(given)) return resolve(given);
  try {
    return resolve(fileURLToPath(given));
  } catch {
    throw new KeystoneError('source.url.invalid', 'The url is neither a git remote nor an absolute path.');
  }
}

async function checkPath(call: Call, path: string): Promise<void> {
  await call.api.authorise({ action: 'deployment:operate' }).catch((error) => {
    throw hasCode(error, 'policy.denied')
      ? new KeystoneError('policy.denied', 'Only the operator may add a path on the server as a source.')
      : error;
  });
  await allowedSourcePath(call, path);
}

async function checkRemote({ settings }: Call, kind: SourceRow['kind'], remote: Remote): Promise<void> {
  if (kind !== 'git') throw new KeystoneError('source.url.invalid', 'A folder source takes a path.');
  if (!TRANSPORTS.includes(remote.transport))
    throw new KeystoneError('source.url.invalid', `The transport must be one of ${TRANSPORTS.join(', ')}.`);
  if (!HOST.test(remote.host) || /^-/.test(remote.url) || remote.path.startsWith('-')) {
    throw new KeystoneError('source.url.invalid', 'The remote is malformed.');
  }
  // A name that does not resolve now may later, and each sync asks the guard again.
  const checked = isOverHttp(remote)
    ? checkDestination(settings, new URL(remote.url))
    : allowedAddresses(remote.host, settings.allowedHosts);
  await checked.catch((error) => {
    if (hasCode(error, 'outbound.forbidden')) throw error;
  });
}

async function repositoryColumns(
  kind: SourceRow['kind'],
  url: string,
  stated: string | null | undefined,
): Promise<Columns> {
  if (stated && !repositoryKey(stated))
    throw new KeystoneError('request.invalid', 'repo_url: expected an https, ssh or scp-like remote.');
  const known = stated ?? (kind === 'git' && !parseRemote(url) ? await originOf(url) : url) ?? '';
  return { repo_url: parseRemote(known)?.url ?? (kind === 'git' ? url : null), repo_key: repositoryKey(known) ?? null };
}

async function credentialColumns({ vault }: Call, remote: Remote | undefined, fields: Fields): Promise<Columns> {
  const { token, username, private_key, generate_deploy_key } = fields;
  const overHttp = remote?.transport.startsWith('http');
  const encrypt = (credential: Credential): Columns => ({
    sealed_credential: vault.encrypt(JSON.stringify(credential)),
  });
  if (token && !overHttp) throw new KeystoneError('source.credential.invalid', 'A token needs an https remote.');
  if (private_key || generate_deploy_key) {
    if (remote?.transport !== 'ssh')
      throw new KeystoneError('source.credential.invalid', 'A deploy key needs an ssh remote.');
    const { privateKey, publicKey } = await deployKey(private_key ?? undefined);
    return { ...encrypt({ kind: 'key', privateKey }), public_key: publicKey };
  }
  if (token) return encrypt({ kind: 'token', username: username ?? remote?.username ?? TOKEN_USERNAME, token });
  // A name alone in the URL may itself be the token.
  if (overHttp && (remote?.username || remote?.password)) {
    return encrypt({ kind: 'token', username: remote.username ?? '', token: remote.password ?? '' });
  }
  return (overHttp ? token : private_key) === null ? { sealed_credential: null, public_key: null } : {};
}
