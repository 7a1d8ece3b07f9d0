import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { allItems } from '@keystone/client';
import type { Request, Source } from '@keystone/contracts';
import type { Teardown } from './deployment.ts';
import { eventually } from './eventually.ts';
import { type GitServer, serveGit } from './git-server.ts';
import type { Person } from './people.ts';

/** Contents by path. `null` deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

export interface GitRepo {
  /** The checkout, which the operator may add as a path. */
  path: string;
  /** Its remote on loopback, which any space admin may add. */
  url: string;
  server: GitServer;
  git(...args: string[]): Promise<string>;
  /** Writes the files, commits everything, and gives the commit's id. */
  commit(files?: Files, message?: string): Promise<string>;
}

export interface GitRepoOptions {
  /** Such as `acme/billing`. Default: a name of its own, since a repository's key leaves out the port. */
  name?: string;
  objectFormat?: 'sha1' | 'sha256';
  tls?: { key: string; cert: string };
  /** Where it is served, if not on loopback. */
  address?: string;
}

const GIT_ENV = { PATH: process.env.PATH, HOME: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const GIT_CONFIG = ['user.name=Test', 'user.email=test@example.com', 'gc.auto=0'].flatMap((setting) => ['-c', setting]);

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    if (content === null) await rm(file, { recursive: true, force: true });
    else await mkdir(dirname(file), { recursive: true }).then(() => writeFile(file, content));
  }
}

/** A folder under the test deployment's source roots. */
export async function tempFolder(t: Teardown, files: Files = {}): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'keystone-source-')));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  await writeFiles(folder, files);
  return folder;
}

/** A real repository on the branch `main`, served over http. With no files it has no commit. */
export async function gitRepo(t: Teardown, files: Files = {}, options: GitRepoOptions = {}): Promise<GitRepo> {
  const { name = `acme/repo-${randomBytes(4).toString('hex')}`, objectFormat = 'sha1', tls } = options;
  const root = await tempFolder(t);
  const path = join(root, `${name}.git`);
  await mkdir(path, { recursive: true });
  const server = await serveGit(root, tls, options.address);
  t.teardown(() => server.close());

  async function git(...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)('git', [...GIT_CONFIG, ...args], { cwd: path, env: GIT_ENV });
    return stdout.trim();
  }
  async function commit(changes: Files = {}, message = 'Change files'): Promise<string> {
    await writeFiles(path, changes);
    await git('add', '--all', '--force');
    await git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  }
  await git('init', '--quiet', '--template=', '--initial-branch=main', `--object-format=${objectFormat}`);
  if (Object.keys(files).length > 0) await commit(files);
  return { path, url: `${server.origin}/${name}.git`, server, git, commit };
}

/** The source once it is `ready` or `failed`. */
export function settled(person: Person, source_id: string): Promise<Source> {
  return eventually(async () => {
    const source = await person.api.getSource({ source_id });
    return source.status === 'ready' || source.status === 'failed' ? source : undefined;
  }, 'the sync to end');
}

/** Syncs a source, and gives it once that sync has ended, well or badly. */
export async function syncNow(person: Person, source_id: string): Promise<Source> {
  await person.api.syncSource({ source_id });
  return settled(person, source_id);
}

const AT_EXIT: Teardown = { teardown: (step) => void process.setMaxListeners(0).once('exit', step) };

/** Adds a new repository of these files as an admin of the space, and waits until it is ready. */
export async function addSource(
  person: Person,
  space_id: string,
  files: Files,
  fields: Partial<Request<'createSource'>> = {},
): Promise<Source & { repo: GitRepo }> {
  const repo = await gitRepo(AT_EXIT, files);
  const { id } = await person.api.createSource({ space_id, kind: 'git', url: repo.url, ...fields });
  const source = await settled(person, id);
  if (source.status === 'failed') throw new Error(`The source failed: ${source.error}`);
  return { ...source, repo };
}

/** Each path of a source, with `indexed` or the reason that it was skipped. */
export async function fileOutcomes(person: Person, source_id: string): Promise<Record<string, string>> {
  const files = await allItems((cursor) => person.api.listSourceFiles({ source_id, cursor, limit: 1000 }));
  return Object.fromEntries(files.map(({ path, status, reason }) => [path, reason ?? status]));
}

/** The paths that a query finds in one space, best first. */
export async function pathsFound(person: Person, space_id: string, query: string): Promise<string[]> {
  const { passages } = await person.api.retrieve({ space_id, query });
  return [...new Set(passages.filter((passage) => passage.space_id === space_id).map(({ path }) => path))];
}
