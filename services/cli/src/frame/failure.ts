import { errors, KeystoneError, type Problem } from '@keystone/contracts';
import { proxyFault } from '@keystone/remotes';
import { CommanderError } from 'commander';
import { jsonText, printable } from './text.ts';

export const EXIT = { failed: 1, usage: 2, signIn: 3, unavailable: 4 } as const;

const EXIT_BY_STATUS: Record<number, number> = {
  400: EXIT.usage,
  401: EXIT.signIn,
  429: EXIT.unavailable,
  503: EXIT.unavailable,
};

/** The error catalogue's advice suits any client. These two errors have better advice for a shell. */
function forTerminal(error: KeystoneError): string {
  const nextStep = (instead: string): string => error.message.replace(errors[error.code][1], instead);
  if (error.code === 'auth.required') {
    return nextStep(
      process.env.KEYSTONE_TOKEN
        ? 'Give KEYSTONE_TOKEN a valid token, or unset it and run `keystone login`.'
        : 'Sign in with `keystone login`.',
    );
  }
  if (error.code !== 'server.unreachable') return error.message;
  const fault = proxyFault(error);
  if (fault) return nextStep(`The cause is that ${fault}. To go around the proxy, list the server in NO_PROXY.`);
  const { path, cause } = (error.cause ?? {}) as { path?: string; cause?: NodeJS.ErrnoException };
  if (path) return nextStep(`KEYSTONE_CA_FILE names ${path}, which cannot be read.`);
  if (!cause?.code || cause.code === 'ECONNREFUSED') return error.message;
  const advice = /CERT|SIGNATURE/.test(cause.code)
    ? 'For a private certificate authority, set KEYSTONE_CA_FILE or NODE_EXTRA_CA_CERTS.'
    : 'Check the address and the network.';
  return nextStep(`The cause is ${cause.code}. ${advice}`);
}

function problemOf(error: unknown): Problem {
  if (error instanceof KeystoneError) return { ...error.toProblem(), detail: forTerminal(error) };
  const detail = error instanceof Error ? error.message : String(error);
  if (error instanceof CommanderError) {
    const happened =
      error.code === 'commander.help' ? 'Name a command' : detail.replace(/^error: /, '').replace('\n', ' ');
    const sentence = happened.replace(/^./, (first) => first.toUpperCase()).replace(/(?<![.)])$/, '.');
    return new KeystoneError('cli.usage', sentence).toProblem();
  }
  return { type: 'urn:keystone:error:cli.failed', title: 'cli.failed', status: 500, code: 'cli.failed', detail };
}

/** Says what went wrong, and returns the exit code. With --json, standard output gets the problem as the API gives it. */
export function reportFailure(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const problem = problemOf(error);
  if (json) process.stdout.write(`${jsonText(problem)}\n`);
  const helpWasShown = error instanceof CommanderError && error.code === 'commander.help';
  const code = problem.code.startsWith('cli.') ? '' : ` (${problem.code})`;
  if (!helpWasShown) process.stderr.write(`${printable(problem.detail + code)}\n`);
  return EXIT_BY_STATUS[problem.status] ?? EXIT.failed;
}
