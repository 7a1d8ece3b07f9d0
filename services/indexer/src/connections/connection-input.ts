import { createPrivateKey } from 'node:crypto';
import { type CodeHostKind, codeHostCallbackPath, type Input, KeystoneError, SITE_CONTENT } from '@keystone/contracts';
import { codeHostOAuth, refusesClient } from '@keystone/remotes';
import type { Context } from '../context.ts';
import type { ConnectionRow, HostCredential } from './code-host.ts';

type Given = Pick<Input<'updateConnection'>, 'token' | 'email' | 'app_id' | 'private_key'>;

export function credentialIn(
  kind: CodeHostKind,
  { token, email, app_id, private_key }: Given,
): HostCredential | undefined {
  if (email && !(token && SITE_CONTENT[kind]))
    throw new KeystoneError('request.invalid', 'email: it goes with a token, and only on Atlassian Cloud.');
  if (!app_id && !private_key) return token ? { token, ...(email && { email }) } : undefined;
  if (kind !== 'github') throw new KeystoneError('connection.credential.invalid', 'Only GitHub has apps.');
  if (token || !app_id || !private_key) throw new KeystoneError('connection.credential.invalid');
  try {
    const key = createPrivateKey(private_key.trim().replaceAll('\\n', '\n'));
    const privateKey = key.export({ type: 'pkcs8', format: 'pem' }).toString();
    if (key.asymmetricKeyType === 'rsa') return { appId: app_id, privateKey };
  } catch {
    // Refused below, as a key of another kind is.
  }
  throw new KeystoneError('connection.credential.invalid', 'private_key is not the RSA key that GitHub made, as PEM.');
}

/** Checks the rules that involve several fields, on the connection as it would be saved. */
export function requireCoherent(connection: ConnectionRow): void {
  const site = SITE_CONTENT[connection.kind];
  if (site && connection.content.join() !== site)
    throw new KeystoneError('request.invalid', `content: a connection to ${connection.kind} has ${site} alone.`);
  const expires = connection.sync_permissions || connection.content.length > 0;
  if (expires && connection.permission_max_age_seconds < 2 * connection.sync_interval_seconds) {
    const rule = 'must be at least twice sync_interval_seconds, or access would lapse between syncs';
    throw new KeystoneError('request.invalid', `permission_max_age_seconds: ${rule}.`);
  }
  if ((connection.oauth_client_id === null) !== (connection.sealed_oauth_client_secret === null))
    throw new KeystoneError('request.invalid', 'oauth_client_id and oauth_client_secret go together.');
}

/** Throws if the host says that the OAuth app's client id or secret is wrong. */
export async function checkOAuthApp(
  { settings, publicUrl }: Context,
  connection: Pick<ConnectionRow, 'id' | 'kind' | 'url' | 'credential'>,
  clientId: string | null | undefined,
  clientSecret: string | null | undefined,
): Promise<void> {
  if (!clientId || !clientSecret) return;
  const refused = await refusesClient(settings, {
    tokenEndpoint: codeHostOAuth(connection).token_endpoint,
    redirectUri: publicUrl() + codeHostCallbackPath(connection.id),
    authenticate(body) {
      body.set('client_id', clientId);
      body.set('client_secret', clientSecret);
    },
  });
  if (refused) throw new KeystoneError('connection.oauth.refused');
}
