import { hasJsonBody, KeystoneError, type Problem, pathParameters, Raw, type Route, routes } from '@keystone/contracts';
import { type Api, createApi, type Transport } from './api.ts';

export interface HttpOptions {
  url: string;
  /** A function is asked before each request, so that it can refresh the token. */
  token?: string | (() => Promise<string>);
  headers?: Record<string, string>;
  /** In place of the global one, to go through a proxy or trust a private authority. */
  fetch?: typeof fetch;
}

/** Headers of a refusal that tell the client when to come back. */
const RETRY_HEADERS = /^(retry-after|ratelimit-)/;

function encode(
  route: Route,
  input: Record<string, unknown>,
): { path: string; headers: Record<string, string>; body?: string | Uint8Array<ArrayBuffer> } {
  const inPath = pathParameters(route);
  const headers: Record<string, string> = {};
  const rest: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(input)) {
    const header = route.headers?.[name];
    if (value === undefined || inPath.includes(name) || (route.upload && name === 'content')) continue;
    if (header) headers[header] = String(value);
    else rest[name] = value;
  }
  const path = route.path.replace(/:(\w+)/g, (_, name: string) => {
    const value = String(input[name] ?? '').toWellFormed();
    // URL parsing drops an empty, `.` or `..` segment even when it is escaped, so the request would reach another
    // route.
    if (/^\.{0,2}$/.test(value)) throw new KeystoneError('request.invalid', `${name}: expected an id.`);
    return encodeURIComponent(value);
  });
  if (hasJsonBody(route))
    return { path, headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(rest) };

  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(rest)) {
    for (const one of [value ?? []].flat()) query.append(name, String(one));
  }
  const search = query.size > 0 ? `?${query}` : '';
  if (!route.upload) return { path: path + search, headers };
  const body = input.content as Uint8Array<ArrayBuffer>;
  return { path: path + search, headers: { ...headers, 'content-type': 'application/octet-stream' }, body };
}

async function* textParts(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream('utf-8', { ignoreBOM: true })).getReader();
  try {
    for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) yield part.value;
  } finally {
    await reader?.cancel().catch(() => undefined);
  }
}

async function refusalOf(response: Response, url: string): Promise<KeystoneError> {
  if (!response.headers.get('content-type')?.startsWith('application/problem+json')) {
    await response.body?.cancel();
    return new KeystoneError('server.unreachable', `${url} answered ${response.status}, and not as Keystone does.`);
  }
  const headers = Object.fromEntries([...response.headers].filter(([name]) => RETRY_HEADERS.test(name)));
  return KeystoneError.fromProblem((await response.json()) as Problem, headers);
}

export function httpTransport({ url, token, headers: always, fetch: send }: HttpOptions): Transport {
  return async (name, input, { signal, ifMatch, onEtag }) => {
    const route: Route = routes[name];
    const { path, headers, body } = encode(route, input);
    const bearer = typeof token === 'function' ? await token() : token;
    if (bearer) headers.authorization = `Bearer ${bearer}`;
    if (ifMatch !== undefined) headers['if-match'] = ifMatch;

    const response = await (send ?? fetch)(url + path, {
      method: route.method,
      headers: { ...always, ...headers },
      body,
      signal,
    }).catch((cause: unknown) => {
      throw new KeystoneError('server.unreachable', `No answer from ${url}.`, { cause });
    });
    if (!response.ok) throw await refusalOf(response, url);
    // A proxy that compresses the answer marks its ETag as weak, and If-Match never accepts a weak one.
    const etag = response.headers.get('etag')?.replace(/^W\//, '');
    if (etag) onEtag?.(etag);
    if (route.output === Raw) return { contentType: response.headers.get('content-type'), body: textParts(response) };
    const text = await response.text();
    return text === '' ? undefined : JSON.parse(text);
  };
}

/** The typed client of a Keystone server. */
export function createClient(options: HttpOptions): Api {
  return createApi(httpTransport(options));
}
