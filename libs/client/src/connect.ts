/** The MCP clients that Keystone has instructions for. */
export const MCP_CLIENTS = {
  'claude-code': 'Claude Code',
  'claude-desktop': 'Claude Desktop',
  'claude-ai': 'Claude.ai',
  cursor: 'Cursor',
  vscode: 'VS Code',
  codex: 'Codex',
  windsurf: 'Windsurf',
  gemini: 'Gemini CLI',
  jetbrains: 'JetBrains',
  zed: 'Zed',
} as const;
export type McpClient = keyof typeof MCP_CLIENTS;

export interface ConnectOptions {
  /** The server's address, with no path of its own. */
  url: string;
  /** The endpoint's path, if it is not the context tools'. */
  path?: string;
  /** The name that the client will show for this server. */
  server?: string;
  /** Sent as a bearer header. Without it, the client signs the person in by OAuth. */
  token?: string;
  /** The command line of `keystone mcp`, to go through the endpoint agent in place of the URL. */
  stdio?: [command: string, ...args: string[]];
}

export interface Connection {
  client: McpClient;
  name: string;
  /** The MCP endpoint. */
  url: string;
  /** What to do with `text`. */
  instruction: string;
  format: 'shell' | 'json' | 'toml' | 'url';
  text: string;
  /** What to do after that. */
  next: string;
}

type Steps = Pick<Connection, 'instruction' | 'format' | 'text' | 'next'>;
type Target = Omit<ConnectOptions, 'token'> & { server: string; bearer?: string };

/** An argument as a POSIX shell must be given it, for commands that are printed to be pasted. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function mergeInto(file: string, key: string, { server }: Target, entry: object): Omit<Steps, 'next'> {
  const text = JSON.stringify({ [key]: { [server]: entry } }, null, 2);
  return { instruction: `Merge this into ${file}:`, format: 'json', text };
}

/** An entry for a client that reaches the URL itself. Clients differ in what they call it. */
function plainServer({ url, bearer, stdio }: Target, urlKey = 'url'): object {
  if (stdio) return { command: stdio[0], args: stdio.slice(1) };
  return { [urlKey]: url, headers: bearer ? { Authorization: bearer } : undefined };
}

/** An editor does not always start a server in the project's folder, so the command is given that folder. */
function editorServer(target: Target): object {
  const { stdio } = target;
  if (!stdio) return plainServer(target);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the editor fills it in
  return { type: 'stdio', command: stdio[0], args: [...stdio.slice(1), '--folder', '${workspaceFolder}'] };
}

/** An entry for a client that may take only local commands, which mcp-remote relays to the URL. */
function relayedServer(target: Target): object {
  const { url, bearer, stdio } = target;
  if (stdio) return plainServer(target);
  const args = ['-y', 'mcp-remote', url, ...(url.startsWith('http:') ? ['--allow-http'] : [])];
  if (!bearer) return { command: 'npx', args };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: mcp-remote fills it in, as Windows splits arguments at spaces
  return { command: 'npx', args: [...args, '--header', 'Authorization:${AUTH_HEADER}'], env: { AUTH_HEADER: bearer } };
}

const STEPS: Record<McpClient, (target: Target, signsIn: boolean) => Steps> = {
  'claude-code': ({ url, server, bearer, stdio }, signsIn) => {
    // --header takes any number of values, so it must come after the name and the URL.
    const flags = stdio
      ? ['--transport', 'stdio', server, '--', ...stdio]
      : ['--transport', 'http', server, url, ...(bearer ? ['--header', `Authorization: ${bearer}`] : [])];
    return {
      instruction: 'Run this:',
      format: 'shell',
      text: ['claude', 'mcp', 'add', '--scope', 'user', ...flags].map(shellWord).join(' '),
      next: `Then type /mcp in Claude Code to ${signsIn ? 'sign in' : 'see the tools'}.`,
    };
  },
  'claude-desktop': (target, signsIn) => ({
    ...mergeInto(
      'claude_desktop_config.json (Settings > Developer > Edit Config)',
      'mcpServers',
      target,
      relayedServer(target),
    ),
    next: `Then restart Claude Desktop${signsIn ? ', and sign in on the page that opens' : ''}.`,
  }),
  'claude-ai': ({ url }) => ({
    instruction: 'Under Customize > Connectors, add a custom connector with this URL:',
    format: 'url',
    text: url,
    next: "Then choose Connect and sign in. Claude connects from Anthropic's servers, so the URL must be public and https.",
  }),
  cursor: (target, signsIn) => ({
    ...mergeInto('~/.cursor/mcp.json', 'mcpServers', target, editorServer(target)),
    next: `Then turn ${target.server} on in Cursor's list of MCP servers${signsIn ? ', and sign in' : ''}.`,
  }),
  vscode: (target, signsIn) => ({
    // VS Code fills in the folder only in a workspace's own file, and elsewhere refuses to start the server.
    ...mergeInto(
      target.stdio ? "each project's .vscode/mcp.json" : 'mcp.json (run "MCP: Open User Configuration")',
      'servers',
      target,
      {
        type: 'http',
        ...editorServer(target),
      },
    ),
    next: `Then start ${target.server} from "MCP: List Servers"${signsIn ? ', and sign in' : ''}.`,
  }),
  codex: ({ url, server, bearer, stdio }, signsIn) => {
    // A JSON string, or array of strings, is valid TOML too.
    const toml = JSON.stringify;
    const fields = stdio
      ? [`command = ${toml(stdio[0])}`, `args = ${toml(stdio.slice(1))}`]
      : [`url = ${toml(url)}`, ...(bearer ? [`http_headers = { Authorization = ${toml(bearer)} }`] : [])];
    return {
      instruction: 'Add this to ~/.codex/config.toml:',
      format: 'toml',
      text: [`[mcp_servers.${server}]`, ...fields].join('\n'),
      next: signsIn ? `Then run \`codex mcp login ${server}\`.` : 'Then type /mcp in Codex to see the tools.',
    };
  },
  windsurf: (target, signsIn) => ({
    ...mergeInto('~/.codeium/windsurf/mcp_config.json', 'mcpServers', target, plainServer(target, 'serverUrl')),
    next: `Then refresh the list under MCPs in the Cascade panel${signsIn ? ', and sign in' : ''}.`,
  }),
  gemini: (target, signsIn) => ({
    // Its documents give `url` to the older SSE transport.
    ...mergeInto('~/.gemini/settings.json', 'mcpServers', target, plainServer(target, 'httpUrl')),
    next: signsIn
      ? `Then type /mcp auth ${target.server} in Gemini CLI to sign in.`
      : 'Then run `gemini mcp list`, in a folder that it trusts, to see it connect.',
  }),
  jetbrains: (target, signsIn) => ({
    // Every version of AI Assistant that has MCP starts a command, and only some reach a URL or sign in.
    ...mergeInto('', 'mcpServers', target, relayedServer(target)),
    instruction: 'Under Settings > Tools > AI Assistant > Model Context Protocol (MCP), add a server with this JSON:',
    next: target.stdio
      ? "Then set its working directory to the project's folder, and choose Apply."
      : `Then choose Apply${signsIn ? ', and sign in on the page that opens' : ''}.`,
  }),
  zed: (target, signsIn) => ({
    ...mergeInto('~/.config/zed/settings.json', 'context_servers', target, plainServer(target)),
    next: `Then find ${target.server} among the MCP servers in the Agent Panel's settings${signsIn ? ', and sign in' : ''}.`,
  }),
};

/** How to add Keystone to a client. Claude.ai always takes the URL alone. */
export function connectionFor(
  client: McpClient,
  { url: origin, server = 'keystone', path = '/mcp/v1/context', token, stdio }: ConnectOptions,
): Connection {
  const url = origin + path;
  const steps = STEPS[client]({ url, server, stdio, bearer: token && `Bearer ${token}` }, !token && !stdio);
  return { client, name: MCP_CLIENTS[client], url, ...steps };
}
