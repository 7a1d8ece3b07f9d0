import { randomBytes } from 'node:crypto';
import { guardedFetch } from './fetch.ts';
import type { OutboundSettings } from './network-settings.ts';

const TIMEOUT_MS = 10_000;
/** RFC 6749's error, then Keycloak's and GitHub's for the same thing. */
const CLIENT_ERRORS = ['invalid_client', 'unauthorized_client', 'incorrect_client_credentials'];
/** Gitea answers `unauthorized_client` for an unknown code too, with this description. */
const UNKNOWN_CODE = 'client is not authorized';

/** Whether a token endpoint's `error` says that the client's id or secret is wrong. */
export function isClientError(error: unknown): boolean {
  return CLIENT_ERRORS.some((known) => known === error);
}

export interface OAuthClient {
  tokenEndpoint: string;
  redirectUri: string;
  /** Adds the client's id and secret to a token request. */
  authenticate(body: URLSearchParams, headers: Headers): void;
}

/**
 * Whether the server says that a client's id or secret is wrong, when it is asked to exchange a made-up code. A server
 * that cannot be reached, or that checks the code first, proves nothing, so the answer is then false.
 */
export async function refusesClient(settings: OutboundSettings, client: OAuthClient): Promise<boolean> {
  const [code, code_verifier] = [randomBytes(16).toString('hex'), randomBytes(32).toString('hex')];
  const body = new URLSearchParams({
    grant_type: 'authorization_code',
    code,
    code_verifier,
    redirect_uri: client.redirectUri,
  });
  const headers = new Headers({ accept: 'application/json' });
  client.authenticate(body, headers);
  try {
    // A redirect is not followed, because it would carry the secret elsewhere.
    const request = {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    } as const;
    const response = await guardedFetch(settings)(client.tokenEndpoint, request);
    const { error, error_description } = (await response.json()) as Record<string, unknown>;
    return isClientError(error) && error_description !== UNKNOWN_CODE;
  } catch {
    return false;
  }
}
