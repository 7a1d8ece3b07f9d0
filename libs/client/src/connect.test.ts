import { execFileSync } from 'node:child_process';
import t from 'tap';
import { connectionFor, MCP_CLIENTS, type McpClient } from './connect.ts';

const url = 'https://keystone.example.com';
const endpoint = `${url}/mcp/v1/context`;
const stdio: [string, ...string[]] = ["/opt/it's $HERE/node", 'mcp'];

t.test('by default a client gets the URL and no credential', async (t) => {
  for (const client of Object.keys(MCP_CLIENTS) as McpClient[]) {
    const { text } = connectionFor(client, { url });
    t.ok(text.includes(endpoint) && !/authorization/i.test(text), client);
  }
});

t.test("a shell reads Claude Code's command as it was meant", async (t) => {
  const words = (options: object) => {
    const script = `claude() { printf '%s\\n' "$@"; }; ${connectionFor('claude-code', { url, ...options }).text}`;
    return execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n').slice(4);
  };
  t.same(words({ token: 'abc' }), [
    '--transport',
    'http',
    'keystone',
    endpoint,
    '--header',
    'Authorization: Bearer abc',
  ]);
  t.same(words({ stdio }), ['--transport', 'stdio', 'keystone', '--', ...stdio]);
});

t.test('Claude Desktop gets no argument with a space, and is allowed plain http only where it is used', async (t) => {
  const server = (options: object) =>
    JSON.parse(connectionFor('claude-desktop', { url, ...options }).text).mcpServers.keystone;
  t.notMatch(server({ token: 'abc' }).args.join(''), /\s|allow-http/);
  t.same(server({ token: 'abc' }).env, { AUTH_HEADER: 'Bearer abc' });
  t.ok(server({ url: 'http://keystone.internal' }).args.includes('--allow-http'));
});

t.test("VS Code is given the workspace's folder only in the file where it can fill that in", async (t) => {
  t.match(connectionFor('vscode', { url, stdio }), { instruction: '.vscode/mcp.json', text: 'workspaceFolder' });
  const forUser = connectionFor('vscode', { url });
  t.match(forUser.instruction, 'User Configuration');
  t.notMatch(forUser.text, 'workspaceFolder');
});

t.test("Windsurf, Gemini CLI, JetBrains and Zed get the keys that each one's documents name", async (t) => {
  const printed = (client: McpClient, options: object) => JSON.parse(connectionFor(client, { url, ...options }).text);
  const [token, headers] = ['abc', { Authorization: 'Bearer abc' }];
  t.same(printed('windsurf', { token }), { mcpServers: { keystone: { serverUrl: endpoint, headers } } });
  t.same(printed('gemini', { token }), { mcpServers: { keystone: { httpUrl: endpoint, headers } } });
  t.same(printed('zed', { token }), { context_servers: { keystone: { url: endpoint, headers } } });
  t.same(printed('jetbrains', {}), {
    mcpServers: { keystone: { command: 'npx', args: ['-y', 'mcp-remote', endpoint] } },
  });
  for (const client of ['windsurf', 'gemini', 'jetbrains', 'zed'] as const)
    t.same(Object.values(printed(client, { stdio })), [{ keystone: { command: stdio[0], args: ['mcp'] } }], client);
});
