import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Connection, connectionFor, MCP_CLIENTS, type McpClient } from '@keystone/client';
import { KeystoneError } from '@keystone/contracts';
import { Argument, Option } from 'commander';
import { ownCommand, socketPath } from '../agent-files.ts';
import { action, type Cli, type Commands } from '../frame/index.ts';
import { tokenFor } from '../frame/session.ts';

interface ConnectFlags {
  withToken?: boolean;
  agent?: boolean;
  write?: string | true;
}

/** Where a client keeps its servers, for those that have one such file. */
function usualFile(client: McpClient): string | undefined {
  const { GEMINI_CLI_HOME, XDG_CONFIG_HOME } = process.env;
  const files: Partial<Record<McpClient, string>> = {
    cursor: join(homedir(), '.cursor/mcp.json'),
    windsurf: join(homedir(), '.codeium/windsurf/mcp_config.json'),
    gemini: join(GEMINI_CLI_HOME || homedir(), '.gemini/settings.json'),
    zed: join((process.platform === 'linux' && XDG_CONFIG_HOME) || join(homedir(), '.config'), 'zed/settings.json'),
  };
  return files[client];
}

async function write(cli: Cli, connection: Connection, named: string | true, holdsToken: boolean): Promise<void> {
  const { client, name, format, text } = connection;
  if (format !== 'json') throw new KeystoneError('cli.usage', `${name} takes no JSON file. Leave out --write.`);
  const file = named === true ? usualFile(client) : resolve(named);
  if (!file) throw new KeystoneError('cli.usage', `Name the file for ${name}: --write FILE.`);
  const { addToSettings } = await import('../client-settings.ts');
  const { changed, backup } = await addToSettings(file, JSON.parse(text), holdsToken);
  const done = changed ? `Added Keystone to ${file}` : `${file} has it already`;
  cli.print({ ...connection, file, changed, backup }, backup ? `${done}. The earlier entry is in ${backup}` : done);
}

async function connect(cli: Cli, client: McpClient, flags: ConnectFlags): Promise<void> {
  const { withToken, agent } = flags;
  if (client === 'claude-ai' && (withToken || agent)) {
    throw new KeystoneError('cli.usage', 'A Claude.ai connector takes the URL alone, and signs you in itself.');
  }
  const token = withToken ? await tokenFor(cli.url) : undefined;
  const stdio = agent ? ownCommand('mcp', '--socket', socketPath()) : undefined;
  const connection = connectionFor(client, { url: cli.url, token, stdio });
  if (flags.write) await write(cli, connection, flags.write, token !== undefined);
  else {
    cli.note(`${connection.instruction}\n`);
    cli.print(connection, connection.text);
  }
  cli.note(`\n${connection.next}`);
  if (token)
    cli.note(
      'The token is your own sign-in: keep it out of version control. It ends within an hour, or 12 after a password.',
    );
}

export function addConnect(keystone: Commands): void {
  keystone
    .command('connect', "Print an MCP client's configuration for Keystone")
    .addArgument(new Argument('<client>', 'the client').choices(Object.keys(MCP_CLIENTS)))
    .option('--with-token', 'send your access token as a header, so that the client does not sign in')
    .addOption(new Option('--agent', 'go through the endpoint agent, by `keystone mcp`').conflicts('withToken'))
    .option('--write [file]', "add it to the client's JSON settings, keeping their comments and other entries")
    .action(action(connect));
}
