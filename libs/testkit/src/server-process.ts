import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { distFile } from '@keystone/runtime';

export type Env = Record<string, string>;

/** The arguments of `env` that run the built command, without the test runner's loaders or the developer's settings. */
export function keystoneCommand(env: Env, args: string[], entry = distFile('keystone.js')): string[] {
  const inherited = ['PATH', 'HOME', 'TMPDIR', 'LANG'].flatMap((name) =>
    process.env[name] ? [[name, process.env[name]]] : [],
  );
  const variables = Object.entries({ ...Object.fromEntries(inherited), ...env }).map((pair) => pair.join('='));
  // Optimising the embedded database's WebAssembly takes half of a start, and a test ends before that pays.
  const flags = process.env.KEYSTONE_TEST_SHORT_LIVED ? ['--liftoff-only', '--wasm-lazy-validation'] : [];
  return ['-i', ...variables, process.execPath, ...flags, entry, ...args];
}

export interface ServerProcess {
  url: string;
  /** Empty when it runs them all. */
  services: string[];
  pid(): number | undefined;
  /** Sends the signal, and waits for the process to end. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again, on the same port and data. */
  start(env?: Env): Promise<void>;
}

/** Where a process runs. */
export interface Machine {
  address: string;
  /** The words that run a command there, in the same process. */
  enter: string[];
}

export const THIS_MACHINE: Machine = { address: '127.0.0.1', enter: [] };

export function serverProcess(
  port: number,
  services: string[],
  env: Env,
  logFile: string,
  entry?: string,
  { address, enter }: Machine = THIS_MACHINE,
): ServerProcess {
  let child: ReturnType<typeof spawn> | undefined;
  const killNow = (): void => void child?.kill('SIGKILL');
  return {
    url: `http://${address}:${port}`,
    services,
    pid: () => child?.pid,
    async kill(signal = 'SIGKILL') {
      if (!child) return;
      const exited = once(child, 'exit');
      child.kill(signal);
      await exited;
    },
    start(more = {}) {
      const all = { ...env, KEYSTONE_PORT: `${port}`, KEYSTONE_SERVICE: services.join(','), ...more };
      const [command, ...args] = [...enter, 'env', ...keystoneCommand(all, ['serve'], entry)];
      const started = spawn(command as string, args, { stdio: ['ignore', 'pipe', 'pipe'] });
      child = started;
      process.setMaxListeners(0).once('exit', killNow);
      const log = createWriteStream(logFile, { flags: 'a' }).on('error', () => undefined);
      return new Promise((resolve, reject) => {
        let recent = '';
        for (const output of [started.stdout, started.stderr]) {
          output.on('data', (part: Buffer) => {
            log.write(part);
            if (process.env.KEYSTONE_TEST_LOG) process.stderr.write(part);
            recent = recent.slice(-4000) + part;
            if (recent.includes('Keystone is listening')) resolve();
          });
        }
        started.once('exit', () => {
          child = undefined;
          process.off('exit', killNow);
        });
        started.once('close', () => {
          log.end();
          reject(new Error(`The server did not start:\n${recent}`));
        });
      });
    },
  };
}
