import { allItems } from '@keystone/client';
import {
  hasCode,
  KeystoneError,
  type Request,
  type Route,
  routes,
  type Source,
  type SourceFile,
} from '@keystone/contracts';
import type { Command, OptionValues } from 'commander';
import { action, type Cli, type Commands, collect, details, table } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';
import { showHealth } from '../sources/health.ts';
import { awaitSync, refsOf, stateOf, summaryOf } from '../sources/progress.ts';
import { noteUnreadConnections } from '../sources/unread.ts';

type Rules = Request<'updateSource'>['classification_rules'];

const MEANINGS: Record<string, string> = {
  '--space': 'the space, by name or id (default: a new one)',
  '--kind': 'git or folder (default: git, unless the path is no checkout)',
  '--refs': "more branches and tags to index, by name or quoted glob, as in 'release/*,v2.*'; repeatable",
  '--classification': 'public, team (the default), private or restricted',
  '--sync-interval-seconds': "how often to sync, if not the server's default",
  '--token-file': 'a token for an https remote, from a file or standard input for -',
  '--private-key-file': 'a deploy key for an ssh remote, from a file or standard input for -',
  '--generate-deploy-key': 'make a deploy key, and print its public half',
};

function rulesOf(given: string[] | false): Rules {
  return (given || []).map((rule) => {
    const at = rule.lastIndexOf('=');
    if (at < 0)
      throw new KeystoneError('cli.usage', '--classify takes a pattern and a classification, as in docs/hr/=private.');
    return { pattern: rule.slice(0, at), classification: rule.slice(at + 1) };
  }) as Rules;
}

/** Gives a command every setting of a source as a flag, and returns what reads them. */
function withSettings(command: Command, route: Route): (cli: Cli) => Promise<Record<string, unknown>> {
  const shape = {
    omit: ['connection_id', 'classification_rules'],
    secrets: ['token', 'private_key'],
    files: ['host_keys'],
  };
  const read = bindInput(command, route, shape, true);
  command.option('--classify <pattern=level>', 'by gitignore pattern; repeatable, and the last match decides', collect);
  if (route.method === 'PATCH') command.option('--no-classify', 'clear --classify');
  for (const option of command.options) option.description = MEANINGS[option.long ?? ''] ?? option.description;
  return async (cli) => {
    const { classify } = command.opts();
    const input = await read(cli);
    if (Array.isArray(input.refs)) input.refs = input.refs.flatMap((list: string) => list.split(','));
    return { ...input, ...(classify !== undefined && { classification_rules: rulesOf(classify) }) };
  };
}

function syncing(command: Command, start: (cli: Cli) => Promise<Source>): void {
  command.option('--no-wait', 'return without waiting for the sync').action(
    action(async (cli) => {
      const { wait, generateDeployKey } = command.opts();
      const started = await start(cli);
      if (generateDeployKey) {
        cli.note(`Give the code host this deploy key, read-only, then run: keystone source sync ${started.id}`);
        return cli.print(started, started.public_key ?? '');
      }
      if (!wait) return cli.print(started, `The sync is queued. Follow it with: keystone source status ${started.id}`);
      const source = await awaitSync(cli, started).catch((error: unknown) => {
        cli.note(`The source stays, as ${started.id}, until you \`keystone source update\` or \`remove\` it.`);
        throw error;
      });
      cli.print(source, summaryOf(source));
      if (source.refs_warning) cli.note(source.refs_warning);
      if (source.kind === 'git' && !source.commit)
        cli.note('The repository has no commits, and only what is committed is indexed.');
      else if (source.files_skipped > 0) cli.note('`keystone source files --skipped` says why each was skipped.');
    }),
  );
}

async function listSources(cli: Cli, filter: Request<'listSources'>): Promise<void> {
  const { api } = cli;
  const items = await allItems((cursor) => api.listSources({ ...filter, limit: 1000, cursor }));
  const spaces = new Map(
    (await allItems((cursor) => api.listSpaces({ limit: 1000, cursor }))).map(({ id, name }) => [id, name]),
  );
  const text = table(items, [
    ['space', (one) => spaces.get(one.space_id)],
    'url',
    ['status', stateOf],
    ['refs', refsOf],
    ['files', (one) => one.files_indexed],
    ['skipped', (one) => one.files_skipped],
    ['synced', (one) => one.synced_at],
    'id',
  ]);
  const errors = items.flatMap(({ url, error, refs_warning }) =>
    error || refs_warning ? { url, error: error ?? refs_warning } : [],
  );
  cli.print({ items, next_cursor: null }, errors.length > 0 ? `${text}\n\n${table(errors, ['url', 'error'])}` : text);
  if (items.length === 0 && Object.keys(filter).length === 0) await noteUnreadConnections(cli);
}

async function status(cli: Cli, name: string | undefined, flags: OptionValues): Promise<void> {
  const source_id = await cli.id('source', name ?? '.').catch((error: unknown) => {
    if (name || flags.wait || !hasCode(error, 'cli.source.unknown', 'cli.name.ambiguous')) throw error;
  });
  if (!source_id) return listSources(cli, {});
  const now = await cli.api.getSource({ source_id });
  const source = flags.wait ? await awaitSync(cli, now) : now;
  const { id, url, repo_url, status: _, progress: _progress, error, ...rest } = source;
  const fields = Object.entries({
    url,
    status: stateOf(source),
    error,
    repo_url: repo_url !== url && repo_url,
    ...rest,
    indexed_refs: source.indexed_refs.map(({ name }) => name),
    id,
  });
  const set = fields.filter(([, value]) => value === 0 || (Array.isArray(value) ? value.length > 0 : value));
  cli.print(source, details(Object.fromEntries(set)));
}

function encodingOf({ encoding, encoding_guessed }: SourceFile): string | undefined {
  return encoding_guessed ? `${encoding} (guessed)` : encoding;
}

async function orHere(cli: Cli, { source_id }: { source_id?: string }): Promise<{ source_id: string }> {
  return { source_id: source_id ?? (await cli.id('source', '.')) };
}

export function addSource(keystone: Commands): void {
  const source = keystone.group(
    'source',
    'Index repositories and folders. In a checkout, [source] defaults to its own',
  );

  const add = source.command('add [url]', 'Index a remote, checkout or folder, in a new space unless one is named');
  const readAdd = withSettings(add, routes.createSource);
  for (const argument of add.registeredArguments) argument.description = 'a git remote or a path (default: .)';
  syncing(add, async (cli) => (await import('../sources/add.ts')).addSource(cli, await readAdd(cli)));

  const list = source.command('list', 'List the sources that you may read, and their errors');
  const readList = bindInput(list, routes.listSources, { omit: ['limit', 'cursor'] }, false);
  list.action(action(async (cli) => listSources(cli, await readList(cli))));

  source
    .command('status [source]', "Show a source's progress, last error and settings")
    .alias('show')
    .option('--wait', 'wait for a running sync to end, and fail if it does')
    .action(action(status));

  const health = source.command(
    'health',
    "As an administrator, list every shared source's health, worst first. It exits with 1 if one needs attention",
  );
  const readHealth = bindInput(health, routes.listSourceHealth, { omit: ['limit', 'cursor'] }, false);
  health.action(action(async (cli) => showHealth(cli, await readHealth(cli))));

  const sync = source.command('sync [source]', 'Sync a source now');
  syncing(sync, async (cli) => cli.api.syncSource({ source_id: await cli.id('source', sync.processedArgs[0] ?? '.') }));

  source
    .route('files [source]', 'listSourceFiles', {
      omit: ['status'],
      fill: async (cli, input, { skipped, indexed }) => ({
        ...(await orHere(cli, input)),
        status: skipped === indexed ? undefined : skipped ? ('skipped' as const) : ('indexed' as const),
      }),
      columns: ['status', ['reason', (one) => one.reason], 'classification', ['encoding', encodingOf], 'path'],
    })
    .option('--skipped', 'only files that are not indexed')
    .option('--indexed', 'only files that are');

  const update = source.command('update [source]', 'Change a source and sync it. A list replaces the one before');
  const readUpdate = withSettings(update, routes.updateSource);
  syncing(update, async (cli) => {
    const input = await readUpdate(cli);
    return cli.api.updateSource({ ...input, ...(await orHere(cli, input)) });
  });

  source
    .route('remove <source>', 'deleteSource', {
      confirm: 'Delete the source <source> and its index?',
      say: 'Deleted the source <source>. Its space stays, until `keystone space remove`.',
    })
    .alias('delete');
  source.route('add-webhook [source]', 'createSourceWebhook', { fill: orHere });
  source.route('remove-webhook [source]', 'deleteSourceWebhook', {
    fill: orHere,
    say: 'Its webhook is no longer accepted.',
  });
}
