import { unanswered } from '@keystone/remotes';

/** The statuses with which providers turn down an input: too many texts, too long a text, or one they filter out. */
const BAD_INPUT = new Set([400, 413, 422]);
/** Faults of the setting or of the moment, which no other input would get past. */
const ANY_INPUT = new Set([401, 403, 404, 429]);

/** A model's failure. The message never quotes a provider, which may echo the input or the key. */
export class ModelError extends Error {
  /** Undefined when there was no answer, or one that made no sense. */
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, status?: number, retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  get refusesInput(): boolean {
    return BAD_INPUT.has(this.status ?? 0);
  }

  get refusesAnyInput(): boolean {
    return ANY_INPUT.has(this.status ?? 0);
  }
}

export function asModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  const { status, headers } = error as { status?: number; headers?: Headers };
  if (status === undefined)
    return new ModelError(unanswered('The model provider did not answer in time, or could not be reached', error));
  return new ModelError(`The model provider answered ${status}.`, status, retryAfterMs(headers));
}

/** `Retry-After` is seconds or a date. OpenAI and Azure also send a finer header of their own. */
function retryAfterMs(headers: Headers | undefined): number | undefined {
  const stated = headers?.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number.parseFloat(stated) * 1000,
    Date.parse(stated) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}
