import type { ReactNode } from 'react';
import { useSession } from '../../api/session.tsx';
import { Page } from '../../ui/page.tsx';
import { UrlTabs } from '../../ui/url-tabs.tsx';
import { AllowedClients } from './allowed-clients.tsx';
import { isOwner } from './roles.ts';
import { ScimTokens } from './scim-tokens.tsx';
import { SecondFactorPolicy } from './second-factor-policy.tsx';
import { Sso } from './sso.tsx';
import { SsoDomains } from './sso-domains.tsx';

export default function SignOn(): ReactNode {
  const session = useSession();
  return (
    <Page title="Sign-on" about="How people and their clients get in.">
      <UrlTabs
        tabs={[
          { id: 'sso', label: 'Single sign-on', content: <Sso /> },
          isOwner(session) && { id: 'scim', label: 'SCIM tokens', content: <ScimTokens /> },
          { id: 'second-factor', label: 'Second factor', content: <SecondFactorPolicy /> },
          { id: 'clients', label: 'Allowed clients', content: <AllowedClients /> },
          session.me.operator && { id: 'domains', label: 'Email domains', content: <SsoDomains /> },
        ]}
      />
    </Page>
  );
}
