import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { type Device, hasCode, KeystoneError, VERSION } from '@keystone/contracts';
import { networkSettings } from '@keystone/remotes';
import { type Command, Option } from 'commander';
import { enrolmentFile, ownCommand, socketPath } from '../agent-files.ts';
import { configDir, writePrivateFile } from '../frame/credentials.ts';
import { action, aligned, type Cli, type Commands, EXIT, outputOf } from '../frame/index.ts';
import { serverFetch } from '../frame/network.ts';
import { clientFor } from '../frame/session.ts';
import { askDeviceToken } from './device.ts';

type Enrolled = Device & { token: string };

/** An unbound device gets a new token as it is bound, since whoever registered it has seen the old one. */
async function takeOver({ api, url }: Cli, device_id: string, token: string): Promise<Enrolled> {
  const rotate = await clientFor(url, token)
    .agentGetDevice()
    .then(
      () => false,
      (error: unknown) => hasCode(error, 'device.unbound'),
    );
  return { token, ...(await api.bindDevice({ device_id, token, rotate })) };
}

/** The device that this machine was enrolled as before, if this server would still bind or keep it. */
async function enrolled(cli: Cli): Promise<Enrolled | undefined> {
  const { readEnrolment } = await import('@keystone/endpoint-agent');
  const kept = await readEnrolment(enrolmentFile()).catch(() => undefined);
  if (kept?.url !== cli.url) return undefined;
  return takeOver(cli, kept.device_id, kept.token).catch((error: unknown) => {
    if (hasCode(error, 'device.not_found', 'device.revoked', 'device.already_bound')) return undefined;
    throw error;
  });
}

async function enrol(cli: Cli, flags: { name?: string; device?: string }): Promise<void> {
  const { url, api } = cli;
  const { token, ...device } = flags.device
    ? await takeOver(cli, await cli.id('device', flags.device), await askDeviceToken())
    : ((await enrolled(cli)) ?? (await api.createDevice({ name: flags.name ?? hostname() })));
  await writePrivateFile(enrolmentFile(), `${JSON.stringify({ url, device_id: device.id, token }, null, 2)}\n`);
  const { name } = flags;
  const named = name && name !== device.name ? await api.updateDevice({ device_id: device.id, name }) : device;
  cli.print({ ...named, url }, `This machine is enrolled with ${url} as ${named.name}, for ${named.user_email}.`);
  cli.note('Start the agent with `keystone agent run`, or have it start at login with `keystone agent install`.');
}

async function run(_flags: object, command: Command): Promise<void> {
  const { readEnrolment, startDaemon } = await import('@keystone/endpoint-agent');
  const { url } = await readEnrolment(enrolmentFile());
  const socket = socketPath();
  const daemon = await startDaemon(socket, enrolmentFile(), serverFetch);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => daemon.stop().then(() => process.exit()));
  outputOf(command).print({ socket, url }, `The agent is listening on ${socket}, and forwards to ${url}`);
}

/** How this shell reaches the server. A service manager has none of the shell's variables. */
function networkVariables(): Record<string, string> {
  const { httpsProxy, httpProxy, noProxy, caFile } = networkSettings(process.env);
  const authorities = process.env.NODE_EXTRA_CA_CERTS;
  return {
    ...(httpsProxy && { HTTPS_PROXY: httpsProxy }),
    ...(httpProxy && { HTTP_PROXY: httpProxy }),
    ...(noProxy && { NO_PROXY: noProxy }),
    ...(caFile && { KEYSTONE_CA_FILE: resolve(caFile) }),
    ...(authorities && { NODE_EXTRA_CA_CERTS: resolve(authorities) }),
  };
}

async function install({ manager }: { manager?: 'systemd' | 'launchd' }, command: Command): Promise<void> {
  const { readEnrolment, userUnit } = await import('@keystone/endpoint-agent');
  await readEnrolment(enrolmentFile());
  const { path, text, start } = userUnit(
    manager ?? (process.platform === 'darwin' ? 'launchd' : 'systemd'),
    ownCommand('agent', 'run'),
    {
      KEYSTONE_CONFIG_DIR: configDir(),
      KEYSTONE_AGENT_SOCKET: socketPath(),
      ...networkVariables(),
    },
  );
  // It may hold the proxy's password.
  await writePrivateFile(path, text);
  outputOf(command).print({ path, start }, `Wrote ${path}\nStart it, now and at each login, with:\n  ${start}`);
}

/** Checks each link from this machine to the server, so that the one at fault is named. */
async function status(_flags: object, command: Command): Promise<void> {
  const { agentAt, connectToAgent, readEnrolment } = await import('@keystone/endpoint-agent');
  const socket = socketPath();
  const checks: { check: string; ok: boolean; code?: string; detail: string }[] = [];
  async function check(name: string, probe: () => Promise<string>): Promise<boolean> {
    const result = await probe().then(
      (detail) => ({ ok: true, detail }),
      ({ code, message }: KeystoneError) => ({ ok: false, code, detail: message }),
    );
    checks.push({ check: name, ...result });
    return result.ok;
  }
  async function directly(): Promise<Device> {
    const { url, token } = await readEnrolment(enrolmentFile());
    return clientFor(url, token)
      .agentGetDevice({}, { signal: AbortSignal.timeout(10_000) })
      .catch((error: unknown) => {
        throw hasCode(error, 'auth.required') ? new KeystoneError('agent.not_enrolled') : error;
      });
  }

  const isEnrolled = await check('enrolment', async () => (await readEnrolment(enrolmentFile())).url);
  const isRunning = await check('agent', async () => {
    (await connectToAgent(socket)).destroy();
    return socket;
  });
  if (isEnrolled || isRunning) {
    await check('device', async () => {
      const { name, user_email } = await (isRunning
        ? agentAt(socket, () => `keystone-cli/${VERSION}`).device()
        : directly());
      return `${name}, for ${user_email}`;
    });
  }
  const ok = checks.every((one) => one.ok);
  outputOf(command).print(
    { ok, checks },
    aligned(checks.map((one) => [one.check, one.ok ? 'ok' : 'FAILED', one.detail])),
  );
  if (!ok) process.exitCode = EXIT.failed;
}

async function mcp({ folder = '.', socket }: { folder?: string; socket?: string }): Promise<void> {
  const { serveMcp } = await import('@keystone/endpoint-agent/mcp');
  serveMcp(socket ? resolve(socket) : socketPath(), resolve(folder));
}

export function addAgent(keystone: Commands): void {
  const agent = keystone.group('agent', "Run the endpoint agent, which keeps this machine's token from local tools");
  agent
    .command('enrol', 'Register this machine as your device, and keep its token')
    .alias('enroll')
    .option('--name <name>', "the device's name (default: the machine's)")
    .option(
      '--device <id>',
      'take a device that is already registered; its token is asked for, or read from standard input',
    )
    .action(action(enrol));
  agent.command('run', 'Serve the socket KEYSTONE_AGENT_SOCKET (~/.keystone/agent.sock)').action(run);
  agent
    .command('install', 'Write a user unit that keeps the agent running')
    .addOption(
      new Option('--manager <name>', "the service manager, if not this system's").choices(['systemd', 'launchd']),
    )
    .action(install);
  agent.command('status', 'Check the enrolment, the agent and the device').action(status);
  keystone
    .command('mcp', 'Serve the context tools over stdio, through the endpoint agent')
    .option('--folder <path>', 'the checkout that questions are about (default: the working folder)')
    .option('--socket <path>', "the agent's socket (KEYSTONE_AGENT_SOCKET, ~/.keystone/agent.sock)")
    .action(mcp);
}
