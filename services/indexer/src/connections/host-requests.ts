import { setTimeout } from 'node:timers/promises';
import { type CodeHostKind, KeystoneError, type Settings } from '@keystone/contracts';
import { codeHostApi, guardedFetch, proxyFault } from '@keystone/remotes';
import { z } from 'zod';

export const PER_PAGE = 100;
const MAX_PAGES = 1000;
const REQUEST_MS = 60_000;
const MAX_WAIT_SECONDS = 60;
const MAX_RETRIES = 3;
/** Some limits state no wait. GitHub asks for a minute then, and most of GitLab's count by the minute. */
const UNSTATED_WAIT_SECONDS = 60;

/** The host that is called, and the signal of the sync that calls it, if one does. */
interface Called {
  url: string;
  signal?: AbortSignal;
}

export class RateLimited extends KeystoneError {
  readonly seconds: number;

  constructor(seconds: number) {
    super('connection.host.rate_limited', `The host's rate limit is used up for ${seconds} s.`);
    this.seconds = seconds;
  }
}

/** The host answered with an error. */
export class HostRefusal extends KeystoneError {
  readonly answered: number;

  constructor({ url }: Called, status: number) {
    const { host } = new URL(url);
    const refused = status === 401 || status === 403;
    const why = status === 401 ? 'refused the credential' : 'says that the credential lacks a permission';
    super(
      refused ? 'connection.credential.refused' : 'connection.host.failed',
      refused ? `${host} ${why} (${status}).` : `${host} answered ${status}.`,
    );
    this.answered = status;
  }
}

export function unlessMissing(error: unknown): undefined {
  if (error instanceof HostRefusal && [404, 410, 451].includes(error.answered)) return undefined;
  throw error;
}

export function understood<Shape extends z.ZodType>(shape: Shape, answer: unknown): z.output<Shape> {
  const { success, data } = shape.safeParse(answer);
  if (success) return data;
  throw new KeystoneError('connection.host.failed', 'The answer was not that of a code host of this kind.');
}

export const HostId = z.int().transform(String);

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function hostFailed(url: string, what: string): KeystoneError {
  return new KeystoneError('connection.host.failed', `${new URL(url).host} ${what}.`);
}

export function unreachable(url: string): (error: Error & { cause?: { code?: string } }) => never {
  return (error) => {
    if (error instanceof KeystoneError) throw error;
    const fault = proxyFault(error);
    throw hostFailed(url, `could not be reached${fault ? `: ${fault}` : ` (${error.cause?.code ?? error.name})`}`);
  };
}

/** Reads the body before a client library does, so that a connection which breaks meanwhile is reported as one. */
export async function readWhole(url: string, response: Response): Promise<Response> {
  const body = await response.arrayBuffer().catch(unreachable(url));
  return new Response(body.byteLength > 0 ? body : null, response);
}

/** How long until the quota that a GitHub answer reports is renewed. */
export function secondsToReset(headers: Headers): number {
  const seconds = Math.ceil(Number(headers.get('x-ratelimit-reset')) - Date.now() / 1000) + 1;
  return seconds > 0 ? seconds : UNSTATED_WAIT_SECONDS;
}

/** The wait that an answer asks for, if it is a rate limit. GitHub reports its limits with a 403 as well as a 429. */
async function waitAskedBy(response: Response): Promise<number | undefined> {
  const { status, headers } = response;
  const stated = headers.get('retry-after');
  if (status !== 403 && status !== 429 && !(status === 503 && stated)) return undefined;
  if (stated) {
    const seconds = Math.ceil(Number.isNaN(Number(stated)) ? (Date.parse(stated) - Date.now()) / 1000 : Number(stated));
    return Number.isNaN(seconds) ? UNSTATED_WAIT_SECONDS : Math.max(0, seconds);
  }
  if (headers.get('x-ratelimit-remaining') === '0') return secondsToReset(headers);
  return status === 429 || /secondary rate/i.test(await response.clone().text()) ? UNSTATED_WAIT_SECONDS : undefined;
}

/**
 * The guarded `fetch`, with a time limit that covers reading the body. A sync, which has a `signal`, waits out a short
 * rate limit and ends on a long one. Other callers never wait, since a person is waiting for them.
 */
export function patientFetch(settings: Settings, access: Called): typeof fetch {
  return async (input, init) => {
    for (let retries = 0; ; retries++) {
      const signal = AbortSignal.any([AbortSignal.timeout(REQUEST_MS), ...(access.signal ? [access.signal] : [])]);
      const answered = await guardedFetch(settings)(input, { ...init, signal }).catch(unreachable(access.url));
      if (answered.ok) return answered;
      const response = await readWhole(access.url, answered);
      const seconds = await waitAskedBy(response);
      if (seconds === undefined) return response;
      if (!access.signal || seconds > MAX_WAIT_SECONDS || retries === MAX_RETRIES) throw new RateLimited(seconds);
      await setTimeout(seconds * 1000, undefined, { signal: access.signal });
    }
  };
}

/** A `patientFetch` that calls only the code host's own API, takes only JSON, and refuses an endless listing. */
export function hostFetch(settings: Settings, access: Called & { kind: CodeHostKind }): typeof fetch {
  const api = codeHostApi(access);
  const send = patientFetch(settings, { url: api, signal: access.signal });
  let listing = { path: '', pages: 0 };
  return async (input, init) => {
    const { origin, pathname, searchParams } = new URL(String(input));
    if (origin !== new URL(api).origin) throw hostFailed(api, 'linked to a page on another host');
    const isPage = searchParams.has('per_page');
    listing = { path: pathname, pages: isPage && pathname === listing.path ? listing.pages + 1 : 1 };
    if (listing.pages > MAX_PAGES) throw hostFailed(api, `gave a list of more than ${MAX_PAGES} pages`);
    const response = await readWhole(api, await send(input, init));
    // Octokit's paging would treat a 409 as the end of the list.
    if (response.status === 409) throw new HostRefusal(access, 409);
    // Both clients would append a page that is not a list, such as a proxy's, to the pages before it.
    if (response.ok) understood(isPage ? z.array(z.unknown()) : z.object({}), jsonIn(await response.clone().text()));
    return response;
  };
}
