import { KeystoneError, OAUTH_PATHS } from '@keystone/contracts';
import { z } from 'zod';
import type { Credential } from './credentials.ts';
import { serverFetch } from './network.ts';

const TIMEOUT_MS = 30_000;
/** A token is replaced with this share of its life left, so that it cannot expire on its way to the server. */
const SPARE_LIFE = 0.1;

const Answer = z.looseObject({ error: z.string().optional(), error_description: z.string().optional() });
export type Answer = z.infer<typeof Answer>;

const Tokens = z.object({ access_token: z.string(), expires_in: z.number(), refresh_token: z.string().optional() });

/** An OAuth endpoint's answer, which may be a refusal. A failure that is worth another try is thrown. */
export async function askServer(url: string, path: string, init: RequestInit = {}): Promise<Answer> {
  const unreachable = (cause: unknown): never => {
    throw new KeystoneError('server.unreachable', `No answer from ${url}.`, { cause });
  };
  const headers = { accept: 'application/json' };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await serverFetch(url + path, { ...init, headers, signal, redirect: 'manual' }).catch(unreachable);
  const { ok, status } = response;
  const text = await response.text().catch(unreachable);
  if (status >= 500 || status === 429) throw new KeystoneError('service.unavailable', `${url} answered ${status}.`);
  const answer = response.headers.get('content-type')?.includes('json') ? Answer.parse(JSON.parse(text)) : undefined;
  if (answer && (ok || answer.error)) return answer;
  if (ok && !text) return {};
  throw new KeystoneError('server.unreachable', `${url} answered ${status}. ${answer?.detail ?? 'Is it Keystone?'}`);
}

export function postForm(url: string, path: string, fields: Record<string, string>): Promise<Answer> {
  return askServer(url, path, { method: 'POST', body: new URLSearchParams(fields) });
}

export function refusal({ error, error_description }: Answer): KeystoneError {
  return new KeystoneError('oauth.refused', `The sign-in failed: ${error_description ?? error}.`);
}

export async function requestToken(
  url: string,
  fields: Record<string, string>,
): Promise<{ credential: Credential } | { error: string; error_description?: string }> {
  const asked = Date.now();
  const answer = await postForm(url, OAUTH_PATHS.token, fields);
  if (answer.error) return { error: answer.error, error_description: answer.error_description };
  const { expires_in, ...tokens } = Tokens.parse(answer);
  const after = (share: number): string => new Date(asked + expires_in * 1000 * share).toISOString();
  return { credential: { ...tokens, expires_at: after(1), refresh_at: after(1 - SPARE_LIFE) } };
}
