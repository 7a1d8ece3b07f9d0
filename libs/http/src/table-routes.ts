import { Readable } from 'node:stream';
import { type Caller, KeystoneError, Raw, type Route, type RouteName, routes, statusOf } from '@keystone/contracts';
import type { FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import type { Dispatcher } from './dispatcher.ts';
import { SESSION_COOKIE } from './identify.ts';
import { parseJson, storable } from './json.ts';
import type { Context } from './service.ts';
import type { TakeUploads } from './uploads.ts';

/**
 * A stream is a route of its own, whose path ends in `/stream`. Clients of 0.1.0 may also start these two by asking the
 * listing for `text/event-stream`, so the table is closed.
 */
const STREAMS_BY_ACCEPT: Partial<Record<RouteName, RouteName>> = {
  listEvents: 'streamEvents',
  listPairEntries: 'streamPairEntries',
};

function inputOf(route: Route, request: FastifyRequest, maxDepth: number): Record<string, unknown> {
  const params = storable(request.params, maxDepth) as object;
  const headers = Object.entries(route.headers ?? {}).map(([field, name]) => [field, request.headers[name]]);
  const query = storable(request.query, maxDepth) as object;
  if (route.upload)
    return { ...query, ...Object.fromEntries(headers), ...params, content: request.body ?? new Uint8Array() };

  const body = parseJson(request.body, maxDepth) ?? {};
  if (typeof body !== 'object' || Array.isArray(body))
    throw new KeystoneError('request.invalid', 'The body must be a JSON object.');
  const inQuery = route.method === 'GET' || route.method === 'DELETE';
  return { ...(inQuery ? query : body), ...Object.fromEntries(headers.filter(([, value]) => value)), ...params };
}

/** Aborts when the client goes away or the server starts to close. */
export function streamSignal(reply: FastifyReply): AbortSignal {
  const { closing } = reply.server;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  closing.addEventListener('abort', abort);
  reply.raw.once('close', () => {
    closing.removeEventListener('abort', abort);
    abort();
  });
  if (closing.aborted || reply.raw.destroyed) abort();
  return controller.signal;
}

export function sendRaw(reply: FastifyReply, { contentType, body, headers = {} }: Raw): FastifyReply {
  return reply
    .type(contentType)
    .headers(headers)
    .send(typeof body === 'string' ? body : Readable.from(body));
}

/** Serves one route of the table. */
export function servedRoute(
  { context, dispatcher }: { context: Context; dispatcher: Dispatcher },
  name: RouteName,
  takeUploads: TakeUploads,
): RouteOptions {
  const route: Route = routes[name];
  const { maxJsonDepth } = context.settings;
  const callers = new WeakMap<FastifyRequest, Caller>();
  const options: RouteOptions = {
    method: route.method,
    url: route.path,
    config: { access: route.access },
    // The caller is identified before the body is read, so that a stranger cannot make the server hold an upload.
    async onRequest(request) {
      const { assertion } = request;
      callers.set(
        request,
        assertion?.route === name ? assertion.caller : await context.identify(request, route.access),
      );
    },
    async handler(request, reply) {
      const chosen = (request.headers.accept?.includes('text/event-stream') && STREAMS_BY_ACCEPT[name]) || name;
      const raw = routes[chosen].output === (Raw as unknown);
      const identify = (): Promise<Caller> => context.identify(request, route.access);
      const options = raw
        ? { signal: streamSignal(reply), identify }
        : { ifMatch: request.headers['if-match'], onEtag: (etag: string) => void reply.header('etag', etag) };
      const input = inputOf(routes[chosen], request, maxJsonDepth);
      const output = await dispatcher.call(chosen, callers.get(request) as Caller, input, options);
      reply.code(statusOf(route));
      if (route.endsSignIn && !request.headers.authorization)
        reply.header('set-cookie', `${SESSION_COOKIE}=; Max-Age=0; Path=/; HttpOnly; SameSite=Lax`);
      return raw ? sendRaw(reply, output as Raw) : reply.send(output);
    },
  };
  return route.upload || route.bulk ? takeUploads(options, (request) => (callers.get(request) as Caller).id) : options;
}
