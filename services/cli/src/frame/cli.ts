import type { Api } from '@keystone/client';
import { KeystoneError } from '@keystone/contracts';
import type { Command } from 'commander';
import type { NamedKind } from './candidates.ts';
import { onTerminal, prompt } from './input.ts';
import { idOf, type Kind } from './names.ts';
import { clientFor, currentUrl, tokenFor } from './session.ts';
import { jsonText, printable } from './text.ts';

/** What a command works with. All that it prints goes through here, so nothing reaches the terminal unescaped. */
export interface Cli {
  url: string;
  /** The server's API, as the signed-in person. The credential is not read until the first call. */
  api: Api;
  json: boolean;
  /** The result, on standard output: `value` with --json, and otherwise `text`. */
  print(value: unknown, text: string): void;
  /** Progress or advice, on standard error. --json silences it. */
  note(text: string): void;
  /** Throws unless the person agrees. Only a terminal is asked, and not with --yes. */
  confirm(question: string): Promise<void>;
  /** The server's words, with each field that they name spelt as this command's flag or argument. */
  withFlags(text: string): string;
  /** The id of a thing that was given by name or by id. */
  id(kind: Kind | NamedKind, name: string): Promise<string>;
}

export type Output = Pick<Cli, 'json' | 'print' | 'note'>;

/** For a command that needs no server, and so should not fail on a broken credentials file. */
export function outputOf(command: Command): Output {
  const json = command.optsWithGlobals().json === true;
  return {
    json,
    print(value, text) {
      if (json || text) process.stdout.write(`${json ? jsonText(value) : printable(text)}\n`);
    },
    note(text) {
      if (!json) process.stderr.write(`${printable(text)}\n`);
    },
  };
}

/** Someone's own words in quotes, a field in backticks, a field at fault before its colon, or a name that can only be a field. */
const FIELD =
  /"(?:[^"\\]|\\.)*"|`([a-z_]+)`|(?<=^|\. )([a-z_]+)(?=: )|(?<![\w./-])([a-z]+_[a-z_]+|scope(?= "))(?![\w/-]|\.\w)/g;

function withFlags(command: Command, text: string): string {
  return text.replace(FIELD, (whole, ...groups: unknown[]) => {
    const field = groups.slice(0, 3).find(Boolean) as string | undefined;
    const word = field?.replace(/_ids?$/, '').replaceAll('_', '-');
    if (command.options.some(({ long }) => long === `--${word}`)) return `--${word}`;
    return command.registeredArguments.some((argument) => argument.name() === word) ? `<${word}>` : whole;
  });
}

export async function cliOf(command: Command): Promise<Cli> {
  const url = await currentUrl();
  const api = clientFor(url, () => tokenFor(url));
  const output = outputOf(command);
  const drastic = command.options.some(({ long }) => long === '--yes');
  return {
    ...output,
    url,
    api,
    async confirm(question) {
      if (command.opts().yes || !onTerminal()) return;
      if (!/^y(es)?$/i.test((await prompt(`${question} [y/N] `)).trim())) throw new KeystoneError('cli.cancelled');
    },
    withFlags: (text) => withFlags(command, text),
    id: (kind, name) => idOf(api, kind, name, { note: output.note, drastic }),
  };
}

/** Commander's action, with a `Cli` before the arguments and flags. */
export function action<Arguments extends unknown[]>(
  run: (cli: Cli, ...given: Arguments) => Promise<void>,
): (this: Command, ...given: Arguments) => Promise<void> {
  return async function (...given) {
    const cli = await cliOf(this);
    await run(cli, ...given).catch((error: unknown) => {
      // With --json, a program gets the problem as the API gives it.
      if (error instanceof KeystoneError && !cli.json) error.message = cli.withFlags(error.message);
      throw error;
    });
  };
}
