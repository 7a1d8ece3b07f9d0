import type { Views } from './seed.ts';

export const administrationViews: Views = async ({ owner, ana, ben, guest, group_id, space_id, typed }) => {
  const { api } = owner;
  await api.createMcpKey({ name: typed('Onboarding agent'), scope: 'read_write' });
  await api.revokeMcpKey({ key_id: (await api.createMcpKey({ name: typed('Weekly report') })).id });
  // An email cannot hold a space.
  await api.createInvitation({ email: `${typed('noor.haddad').replace(/[\s@]/g, '/')}@acme.example` });
  const bot = await api.createServiceAccount({ name: typed('Review bot') });
  await api.setGrant({ space_id, principal_id: bot.id, role: 'reader' });
  await api.createScimToken({ name: typed('Okta') });
  await api.setClientPolicy({ allowed: ['https://claude.ai', 'loopback'] });
  await api.updateDlpRules({
    actions: { jwt: 'withhold' },
    patterns: [{ kind: 'customer_id', pattern: String.raw`\Q${typed('CUS-')}\E\d{8}` }],
  });
  const { id: contractors } = await api.createGroup({ name: typed('Contractors') });
  await api.setCollaborationPolicy({ subject_id: contractors, features: { customShares: false, memory: false } });
  await api.setCollaborationPolicy({ subject_id: guest.id, features: { presence: false } });
  // It names the deployment itself and an event that never happens here, so nothing is sent.
  await api.createWebhook({ url: `${owner.url}/hooks/${typed('directory')}`, types: ['organisation.deleted'] });

  return {
    'admin-mcp-setup': 'mcp-setup',
    'admin-people': 'people',
    'admin-invitations': 'people?tab=invitations',
    'admin-left-behind': 'people?tab=left-behind',
    'admin-person': `people/${ben.id}`,
    'admin-groups': 'groups',
    'admin-group': `groups/${group_id}`,
    'admin-service-accounts': 'service-accounts',
    'admin-sso': 'sign-on',
    'admin-scim': 'sign-on?tab=scim',
    'admin-second-factor': 'sign-on?tab=second-factor',
    'second-factors': 'second-factors',
    'admin-clients': 'sign-on?tab=clients',
    'admin-readers': `access-review?space=${space_id}`,
    'admin-readable': `access-review?tab=person&person=${ana.id}`,
    'admin-explain': `access-review?tab=explain&person=${ben.id}&space=${space_id}`,
    'admin-dlp-findings': 'dlp',
    'admin-dlp-policy': 'dlp?tab=policy',
    'admin-collaboration': 'collaboration-policy',
    'admin-webhooks': 'webhooks',
  };
};
