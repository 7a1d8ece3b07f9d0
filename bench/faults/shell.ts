import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program to its end, and throws what it said if it fails. */
export async function run([command, ...args]: string[], input?: string): Promise<string> {
  const running = promisify(execFile)(command as string, args, { cwd: '/' });
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}
