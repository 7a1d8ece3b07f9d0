import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { text } from 'node:stream/consumers';
import { KeystoneError } from '@keystone/contracts';

export interface GitOptions {
  /** Git configuration, passed in the environment because other users can read a process's arguments. */
  config?: [name: string, value: string][];
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

const MAX_STDERR = 4000;
const CONFIG: [string, string][] = [
  ['core.hooksPath', devNull],
  ['core.fsmonitor', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['fetch.recurseSubmodules', 'false'],
  ['http.followRedirects', 'false'],
];

/** Nothing of the server's own set-up reaches git: no configuration, credential helper, agent, variable or `.netrc`. */
const ENV: NodeJS.ProcessEnv = {
  PATH: process.env.PATH,
  HOME: devNull,
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_ALLOW_PROTOCOL: 'none',
};

export class GitError extends Error {}

/** Lines that start with `remote:` are the host's, and speak of its own disk. */
const DISK_FULL = /^(?:fatal|error): (?!remote).*(?:No space left on device|Disk quota exceeded|Out of diskspace)/m;

function failureOf(stderr: string): Error {
  return DISK_FULL.test(stderr)
    ? new KeystoneError('storage.full', "The disk of the server's data folder is full.")
    : new GitError(stderr.trim());
}

/** Starts git, with no shell. `ended` rejects with what git said, if it fails. */
export function startGit(
  args: string[],
  { config = [], env, signal }: GitOptions = {},
): { child: ChildProcessWithoutNullStreams; ended: Promise<void> } {
  signal?.throwIfAborted();
  const entries = [...CONFIG, ...config];
  const variables = entries.flatMap(([name, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, name],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const child = spawn('git', args, {
    cwd: '/',
    env: { ...ENV, ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(entries.length) },
    // Git runs in its own process group, so that an abort also ends the helper that holds the connection.
    detached: signal !== undefined,
  });
  function abort(): void {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }
  signal?.addEventListener('abort', abort);
  let stderr = '';
  child.stderr.on('data', (part) => {
    stderr = (stderr + part).slice(-MAX_STDERR);
  });
  child.stdin.on('error', () => undefined);
  const ended = new Promise<void>((resolve, reject) => {
    child.on('error', (cause) =>
      reject(new KeystoneError('source.sync.failed', 'The server could not start git. Is it installed?', { cause })),
    );
    child.on('close', (code) => {
      signal?.removeEventListener('abort', abort);
      if (code === 0) resolve();
      else reject(signal?.aborted ? signal.reason : failureOf(stderr));
    });
  });
  // A reader that stops early never awaits `ended`, so its rejection must not go unhandled.
  ended.catch(() => undefined);
  return { child, ended };
}

/** What git prints. */
export async function runGit(args: string[], options?: GitOptions & { input?: string }): Promise<string> {
  const { child, ended } = startGit(args, options);
  child.stdin.end(options?.input);
  const [output] = await Promise.all([text(child.stdout), ended]);
  return output.trim();
}
