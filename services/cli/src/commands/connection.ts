import { allItems } from '@keystone/client';
import { type Request, routes } from '@keystone/contracts';
import { action, type Commands, collect, type NamedKind } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';

/** A link is to a host, and anyone may name one. */
const HOST: NamedKind = {
  noun: 'code host',
  missing: 'connection.not_found',
  candidates: async (api) =>
    (await allItems((cursor) => api.listMyCodeHosts({ cursor }))).map(({ connection_id, host }) => ({
      id: connection_id,
      names: [host, new URL(host).host],
      label: host,
    })),
};

export function addConnection(keystone: Commands): void {
  const connection = keystone.group('connection', 'Follow GitHub, GitLab, Gitea, Confluence or Jira');
  const secrets: ('token' | 'private_key' | 'oauth_client_secret')[] = ['token', 'private_key', 'oauth_client_secret'];
  const add = connection.command('add <kind> [namespace]', routes.createConnection.summary).alias('create');
  const readAdd = bindInput(add, routes.createConnection, { secrets }, false);
  add
    .option(
      '--grant <who>',
      'let `me`, `organisation`, a person or a group read its spaces, and wait until they are indexed; repeatable',
      collect,
    )
    .action(
      action(async (cli) => {
        const input = (await readAdd(cli)) as Request<'createConnection'>;
        await (await import('../sources/connect-host.ts')).connectHost(cli, input, add.opts().grant);
      }),
    );
  connection.route('list', 'listConnections', {
    columns: [
      'namespace',
      'url',
      'status',
      'repositories',
      'documents',
      ['failed', (one) => one.repositories_failed],
      ['lapsed', (one) => one.repositories_lapsed],
      'id',
    ],
  });
  connection.route('status <connection>', 'getConnection').alias('show');
  connection.route('repositories <connection>', 'listConnectionRepositories', {
    columns: ['name', 'status', 'readers', 'documents', ['space', (one) => one.space_id], 'error'],
  });
  connection.route('skipped <connection>', 'listConnectionSkipped', {
    columns: ['repository', 'key', 'detail'],
  });
  connection.route('restore <connection> <repository>', 'restoreConnectionRepository', {
    say: '<repository> is connected again at the next sync, which is queued.',
  });
  connection.route('update <connection>', 'updateConnection', { secrets });
  connection.route('sync <connection>', 'syncConnection', { say: 'A sync of <connection> is queued.' });
  connection.route('add-webhook <connection>', 'createConnectionWebhook');
  connection.route('remove-webhook <connection>', 'deleteConnectionWebhook', {
    say: '<connection> accepts no more push webhooks.',
  });
  connection
    .route('remove <connection>', 'deleteConnection', {
      confirm: 'Delete <connection>, with its sources, documents and mirrored grants?',
      say: 'Deleted <connection>. Its spaces stay.',
    })
    .alias('delete');

  const byHost = { names: { connection_id: HOST }, rename: { connection_id: 'host', host_user_id: 'account-id' } };
  connection.route('link <host> <user> <account-id>', 'setCodeHostLink', {
    ...byHost,
    say: 'Linked <user> on <host>.',
  });
  connection.route('unlink <host> <user>', 'deleteCodeHostLink', { ...byHost, say: 'Unlinked <user> on <host>.' });
  connection.route('links <host>', 'listCodeHostLinks', { ...byHost, columns: ['email', 'host_user_id', 'login'] });
  connection.route('accounts', 'listMyCodeHosts', { columns: ['host', 'host_user_id', 'login', 'link_url'] });
}
