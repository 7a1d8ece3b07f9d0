import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { CliResult } from './cli.ts';
import { type Env, keystoneCommand } from './server-process.ts';

export interface PageCommands {
  /** The page's first block in this language, with the examples replaced. */
  block(language: string): string;
  /** Runs the one command on the page that starts with these words, in a shell. `--json` may be added to it. */
  run(start: string, env: Env, added?: '--json'): Promise<CliResult>;
  /** The page's commands that have not been run. */
  notRun(): string[];
}

/** Lets a test do what a page of the docs says. `examples` gives the real value of each example address. */
export async function pageCommands(path: string, cwd: string, examples: Record<string, string>): Promise<PageCommands> {
  const page = Object.entries(examples).reduce(
    (text, [example, real]) => text.replaceAll(example, real),
    await readFile(path, 'utf8'),
  );
  const blocks = (language: string): string[] =>
    [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, kind, text = '']) => (kind === language ? text : []));
  const commands = blocks('sh').flatMap((text) => text.trim().split('\n'));
  const ran = new Set<string>();
  return {
    block: (language) => blocks(language)[0] ?? '',
    notRun: () => commands.filter((command) => !ran.has(command)),
    async run(start, env, added) {
      const fitting = commands.includes(start) ? [start] : commands.filter((command) => command.startsWith(start));
      const [command] = fitting;
      if (!command || fitting.length > 1)
        throw new Error(`${path} has ${fitting.length} commands that start with ${start}`);
      ran.add(command);
      // The function's arguments are those that start the built command.
      const script = `built=("$@"); keystone() { env "\${built[@]}" "$@"; }; ${command} ${added ?? ''}`;
      return new Promise((resolve) => {
        const shell = execFile(
          'bash',
          ['-c', script, 'bash', ...keystoneCommand(env, [])],
          { cwd },
          (_, stdout, stderr) => resolve({ code: shell.exitCode, stdout, stderr, json: () => JSON.parse(stdout) }),
        );
        shell.stdin?.end();
      });
    },
  };
}
