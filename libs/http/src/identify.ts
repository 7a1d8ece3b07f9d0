import type { Api } from '@keystone/client';
import { type Access, ANONYMOUS, admitsKey, type Caller, hasCode, KeystoneError } from '@keystone/contracts';
import { withoutCredentials } from '@keystone/dlp';
import { parse } from 'cookie';
import type { FastifyRequest } from 'fastify';
import { requireAccess } from './access.ts';
import { storableText } from './json.ts';

export const SESSION_COOKIE = 'keystone_session';
const CLIENT_MAX_LENGTH = 200;

/** Makes a client's stated name safe to store, since the evidence log keeps it for ever. */
export function clientName(stated: string): string {
  return withoutCredentials(storableText(stated.slice(0, CLIENT_MAX_LENGTH)));
}

/** What is known of a request before its credential is read. */
export function anonymousCaller(request: FastifyRequest): Caller {
  const client = request.headers['x-keystone-client'];
  return {
    request_id: request.assertion?.caller.request_id ?? request.id,
    address: request.assertion?.caller.address ?? request.ip,
    traceparent: request.traceparent,
    client: typeof client === 'string' ? clientName(client) : undefined,
    ...ANONYMOUS,
  };
}

export function bearerOf({ authorization = '' }: FastifyRequest['headers']): string | undefined {
  return /^Bearer +(.+)$/i.exec(authorization)?.[1];
}

/** The bearer token, or else the console's cookie. */
export function tokenOf({ headers, method }: FastifyRequest): string | undefined {
  if (headers.authorization) return bearerOf(headers);
  const token = headers.cookie && parse(headers.cookie)[SESSION_COOKIE];
  // Another site cannot set this header: no preflight allows it.
  if (token && method !== 'GET' && !headers['x-keystone-csrf']) throw new KeystoneError('request.csrf');
  return token || undefined;
}

/** Reads the credential afresh for each request, which is what makes revocation immediate. */
export async function identify(
  apiAs: (caller: Caller) => Api,
  request: FastifyRequest,
  access: Access,
  given?: string,
): Promise<Caller> {
  const anonymous = anonymousCaller(request);
  if (access === 'open') return anonymous;
  if (access === 'internal') throw new KeystoneError('route.not_found');
  const token = given ?? tokenOf(request);
  if (!token && !request.headers.authorization && access.includes('none')) return anonymous;
  if (!token) throw new KeystoneError('auth.required');

  const identity = await apiAs(anonymous)
    .authenticate({ token, path: request.url.split('?')[0] })
    .catch((error: unknown) => {
      // Only a route that accepts devices says why a device token was refused. The others answer a plain 401.
      const refused = error instanceof KeystoneError && error.status < 500 && !hasCode(error, 'auth.required');
      throw refused && !access.includes('device') ? new KeystoneError('auth.required') : error;
    });
  const caller: Caller = Object.assign({}, anonymous, identity);
  if (caller.credential === 'key' && !admitsKey(access)) throw new KeystoneError('auth.required');
  if (caller.credential === 'device' && !access.includes('device')) throw new KeystoneError('auth.required');
  requireAccess(access, caller);
  return caller;
}
