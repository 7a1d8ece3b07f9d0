import { createHmac } from 'node:crypto';
import { type ChangeEvent, KeystoneError, type Settings } from '@keystone/contracts';
import { guardedFetch, unanswered } from '@keystone/remotes';

const TIMEOUT_MS = 15_000;

export type Outcome =
  { kind: 'delivered' } | { kind: 'gone'; error: string } | { kind: 'failed'; error: string; retryAfterMs: number };

/** One attempt, as the Standard Webhooks specification has it. A redirect is a failure. */
export async function postEvent(
  settings: Settings,
  { url, secret }: { url: string; secret: string },
  event: ChangeEvent,
): Promise<Outcome> {
  const body = JSON.stringify({ type: event.type, timestamp: event.time, data: event });
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  const key = Buffer.from(secret.replace('whsec_', ''), 'base64');
  const signature = `v1,${createHmac('sha256', key).update(`${event.id}.${timestamp}.${body}`).digest('base64')}`;
  const headers = {
    'content-type': 'application/json',
    'webhook-id': event.id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signature,
  };
  try {
    const response = await guardedFetch(settings)(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (response.ok) return { kind: 'delivered' };
    const error = `The receiver answered ${response.status}.`;
    if (response.status === 410) return { kind: 'gone', error };
    return { kind: 'failed', error, retryAfterMs: Number(response.headers.get('retry-after')) * 1000 || 0 };
  } catch (error) {
    return {
      kind: 'failed',
      error: error instanceof KeystoneError ? error.message : unanswered('The receiver did not answer', error),
      retryAfterMs: 0,
    };
  }
}
