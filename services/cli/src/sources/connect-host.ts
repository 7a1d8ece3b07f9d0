import { setTimeout } from 'node:timers/promises';
import { shellWord } from '@keystone/client';
import { type CodeHostConnection, type ErrorCode, KeystoneError, type Request } from '@keystone/contracts';
import { ask, showAnswer } from '../commands/ask.ts';
import { type Cli, counted, details, onTerminal, prompt } from '../frame/index.ts';
import { countsInWords } from './health.ts';
import { noGrantAdvice } from './unread.ts';

const POLL_MS = 500;
/** Each look at the sources decides on all their spaces, so a long wait looks less often. */
const LONGEST_POLL_MS = 5000;

async function until<Value>(look: () => Promise<Value>, isDone: (value: Value) => boolean): Promise<Value> {
  for (let wait = POLL_MS; ; wait = Math.min(wait * 1.2, LONGEST_POLL_MS)) {
    const value = await look();
    if (isDone(value)) return value;
    await setTimeout(wait);
  }
}

async function listed(
  { api, note }: Cli,
  { id: connection_id, namespace }: CodeHostConnection,
): Promise<CodeHostConnection> {
  note(`Connected ${namespace}. Waiting for the host to list what it holds.`);
  const connection = await until(
    () => api.getConnection({ connection_id }),
    ({ status }) => status === 'ready' || status === 'failed',
  );
  if (connection.repositories === 0 && connection.error) {
    note('The connection stays, and nothing was granted. Mend it with `keystone connection update`.');
    throw Object.assign(new KeystoneError(connection.error_code as ErrorCode), { message: connection.error });
  }
  if (connection.error) note(`Warning: ${connection.error}`);
  return connection;
}

async function indexed({ api, note }: Cli, { id: connection_id }: CodeHostConnection): Promise<void> {
  note('Waiting for the first index. Ctrl-C stops only the waiting.');
  const { counts } = await until(
    () => api.listSourceHealth({ connection_id, limit: 1 }),
    ({ counts: { syncing, overdue } }) => syncing + overdue === 0,
  );
  if (counts.ok + counts.failed > 0) note(countsInWords(counts));
  if (counts.failed > 0) note('`keystone source health` says why.');
}

async function agreesToRead(cli: Cli): Promise<boolean> {
  if (cli.json || !onTerminal()) return false;
  return /^(y(es)?)?$/i.test(
    (await prompt('Nobody reads its spaces without a grant. Make yourself a reader? [Y/n] ')).trim(),
  );
}

/** Connects a host and, once someone is to read it, goes on until a question can be answered. */
export async function connectHost(cli: Cli, input: Request<'createConnection'>, who: string[] = []): Promise<void> {
  const { api } = cli;
  // A mistyped name should stop the command before it has made anything.
  const grantees = new Map(await Promise.all(who.map(async (name) => [await cli.id('grantee', name), name] as const)));
  const made = await api.createConnection(input);
  const me = await api.getMe();
  if (grantees.size === 0 && (await agreesToRead(cli))) grantees.set(me.id, 'you');
  if (grantees.size === 0) {
    cli.print(made, details(made));
    return cli.note(noGrantAdvice(made));
  }

  const connection = await listed(cli, made);
  const connection_id = connection.id;
  if (connection.repositories === 0)
    return cli.print(
      connection,
      'The credential sees nothing there that the connection takes, so nothing was granted.',
    );
  for (const [principal_id, name] of grantees) {
    const { items } = await api.bulkGrant({ connection_id, principal_id });
    const granted = items.filter(({ outcome }) => outcome === 'changed').length;
    cli.note(`Granted reader in ${counted(granted, 'space')} to ${principal_id === me.id ? 'you' : name}.`);
  }
  await indexed(cli, connection);

  const now = await api.getConnection({ connection_id });
  const { items } = await api.bulkGrant({ connection_id, principal_id: me.id, preview: true });
  if (items.every(({ your_role }) => your_role === null)) return cli.print(now, noGrantAdvice(now));
  cli.print(now, `Ask about it with: keystone ask --scope all ${shellWord('where are failed payments retried?')}`);
  const query = !cli.json && onTerminal() && (await prompt('Or ask now (Enter to finish): ')).trim();
  if (query) await showAnswer(cli, await ask(cli, { query, scope: 'all' }));
}
