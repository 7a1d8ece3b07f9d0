// The benchmark runs itself again in new network, mount and process namespaces. Whatever it makes there, the kernel
// removes when it ends, even by `kill -9`, and nothing in there has a route to the machine's network.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { run } from './shell.ts';

const INSIDE = 'KEYSTONE_BENCH_SANDBOX';
const ENTER = 'setpriv --pdeathsig KILL unshare --net --mount --pid --kill-child --mount-proc'.split(' ');
/** `ip netns` keeps its names in /run, so this makes them the sandbox's own. */
const OWN_RUN = 'mount -t tmpfs -o size=2g,mode=755 sandbox /run';
const TRIAL = [OWN_RUN, 'ip netns add trial', 'ip link add type veth', 'ip rule add iif veth0 blackhole'];

export const inSandbox = process.env[INSIDE] === '1';

/** Why this process may not make a sandbox, if it may not. */
export function sandboxRefusal(): Promise<string | undefined> {
  return run([...ENTER, 'sh', '-c', TRIAL.join(' && ')]).then(
    () => undefined,
    (error: Error & { stderr?: string }) => error.stderr?.trim() || error.message,
  );
}

/** Runs this program again in a sandbox, and gives its exit code. */
export async function runInSandbox(): Promise<number> {
  const [command, ...args] = [...ENTER, process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const child = spawn(command as string, args, { stdio: 'inherit', env: { ...process.env, [INSIDE]: '1' } });
  const [code] = await once(child, 'exit');
  return code ?? 1;
}

/** Moves the temporary folder into the sandbox, and turns its loopback on. */
export async function furnishSandbox(): Promise<void> {
  if (process.pid !== 1) throw new Error(`${INSIDE} is set outside a sandbox.`);
  await run(OWN_RUN.split(' '));
  await mkdir('/run/tmp');
  process.env.TMPDIR = '/run/tmp';
  await run(['ip', 'link', 'set', 'lo', 'up']);
}
