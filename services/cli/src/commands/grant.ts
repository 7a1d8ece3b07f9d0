import type { Commands } from '../frame/index.ts';

export function addGrant(keystone: Commands): void {
  const grant = keystone.group('grant', 'Manage who may read, write or administer a space');
  const who = { rename: { principal_id: 'who' }, names: { principal_id: 'grantee' } } as const;
  grant
    .route('add <space> <who> [role]', 'setGrant', {
      summary:
        'Make a person, group, service account or `organisation` a reader (the default), writer or admin of a space',
      ...who,
      fill: async (_cli, { role = 'reader' }) => ({ role }),
      say: ({ principal_name, principal_type, role }) =>
        `${principal_type === 'organisation' ? 'Every member of ' : ''}${principal_name} now has the role ${role}.`,
    })
    .alias('set');
  grant.route('list <space>', 'listGrants', {
    columns: [
      ['who', (one) => one.principal_name],
      ['type', (one) => one.principal_type],
      'role',
      'origin',
      ['id', (one) => one.principal_id],
    ],
  });
  grant.route('remove <space> <who>', 'removeGrant', { ...who, say: 'Removed the grant of <who> in <space>.' });
  grant.route('check <action> [resource]', 'checkPolicy', {
    summary: 'Say whether you may do something',
    fill: async (cli, { resource }) => ({
      resource: resource && !resource.includes(':') ? await cli.id('space', resource) : resource,
    }),
    say: ({ decision }) => decision,
  });
}
