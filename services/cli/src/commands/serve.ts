import type { Command } from 'commander';
import { type Commands, outputOf } from '../frame/index.ts';
import { DEFAULT_URL } from '../frame/session.ts';

interface ServeFlags {
  host?: string;
  port?: string;
  dataDir?: string;
  service?: string[];
}

/** Beyond the waits that the settings give, jobs, the queue and the database need at most this long to stop. */
const LAST_STEPS_SECONDS = 25;

function nextSteps(url: string): string {
  return `
Next, in another terminal:
  keystone login${url === DEFAULT_URL ? '' : ` ${url}`}
  keystone source add .          index the checkout that you are in
  keystone ask "a question"
  keystone connect claude-code   or another MCP client
`;
}

async function serve({ host: address, port, dataDir, service }: ServeFlags, command: Command): Promise<void> {
  const output = outputOf(command);
  const { readSettings, startHost } = await import('@keystone/host');
  const { exitProcess } = await import('@keystone/runtime');
  const settings = readSettings(process.env, { host: address, port, dataDir, service: service?.join(',') });
  // The first password is printed at once, because the start may still fail and the password is never shown again.
  const host = await startHost(settings, ({ email, password }) =>
    output.print(
      { first_owner: { email, password } },
      `\nSign in as the first owner. This is shown once.\n  Email: ${email}\n  Password: ${password}\n`,
    ),
  );
  function stop(): void {
    const seconds = (settings.drainSeconds ?? 0) + settings.stopTimeoutSeconds + LAST_STEPS_SECONDS;
    setTimeout(() => {
      output.note(`Keystone did not stop in ${seconds} seconds, so it exits now. No committed write is lost.`);
      void exitProcess(1);
    }, seconds * 1000);
    void host.stop().then(() => exitProcess(0));
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, stop);
  output.print({ url: host.url }, `Keystone is listening on ${host.url}`);
  if (settings.service.length === 0) output.note(nextSteps(settings.publicUrl ?? host.url));
}

export function addServe(keystone: Commands): void {
  keystone
    .command('serve', 'Run the server')
    .option('--host <address>', 'the address to listen on (KEYSTONE_HOST, 127.0.0.1)')
    .option('--port <number>', 'the port to listen on (KEYSTONE_PORT, 4680)')
    .option('--data-dir <folder>', 'where data is kept (KEYSTONE_DATA_DIR, ~/.keystone/data)')
    .option('--service <name...>', 'run only these services (KEYSTONE_SERVICE)')
    .action(serve);
}
