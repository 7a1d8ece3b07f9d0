import { setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerOptions } from 'node:http';
import {
  type ErrorCode,
  KeystoneError,
  MOUNTS,
  openApiDocument,
  type Route,
  routeNames,
  routes,
  type ServiceName,
} from '@keystone/contracts';
import { newId } from '@keystone/runtime';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { ASSERTION_HEADER, type AssertionSigner, type CallerAssertion } from './assertion.ts';
import type { Dispatcher } from './dispatcher.ts';
import { forward } from './forward.ts';
import { PROBES, requestObserver } from './observe.ts';
import { originGuard } from './origin-guard.ts';
import type { Peers } from './peers.ts';
import { closePipelined } from './pipelining.ts';
import { sendProblem } from './problems.ts';
import type { Context, Service } from './service.ts';
import { shedLoad } from './shedding.ts';
import { servedRoute } from './table-routes.ts';
import type { Tracer } from './tracer.ts';
import { limitUploads } from './uploads.ts';

const ADMIN_MCP_PATH = /^\/api\/mcp\/?$/;

/**
 * Takes a credential out of `?key=` before the request is routed, so that no log, error, trace or forwarded URL can
 * hold it, whatever the path. At the one endpoint that accepts a key there, it becomes the bearer token.
 */
function withoutUrlKey(request: IncomingMessage & { originalUrl?: string }): string {
  const { url = '/', headers } = request;
  const at = url.indexOf('?');
  if (at < 0) return url;
  const path = url.slice(0, at);
  const query = new URLSearchParams(url.slice(at));
  const keys = query.getAll('key');
  if (keys.length === 0) return url;

  if (ADMIN_MCP_PATH.test(path)) {
    if (!/^Bearer /i.test(headers.authorization ?? ''))
      headers.authorization = `Bearer ${encodeURIComponent(keys[0]?.trim() ?? '')}`;
  } else if (!keys.some((key) => key.includes('keystone_'))) return url;
  query.delete('key');
  request.originalUrl = query.size > 0 ? `${path}?${query}` : path;
  return request.originalUrl;
}

const HEADERS_MS = 20_000;
/** A connection ends after this much silence, which is longer than any handler or stream stays silent. */
const SILENCE_MS = 150_000;
/** Proxies commonly keep an idle connection for 90 s. Staying open longer means none reuses one as we close it. */
const KEEP_ALIVE_MS = 95_000;

interface ClientTimeouts {
  requestTimeout: number;
  connectionTimeout: number;
  keepAliveTimeout: number;
  http: ServerOptions;
}

/** Fastify's timeouts for slow clients. Without them it waits for ever. */
function clientTimeouts(requestTimeout: number): ClientTimeouts {
  return {
    requestTimeout,
    connectionTimeout: SILENCE_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
    http: { requestTimeout, headersTimeout: Math.min(HEADERS_MS, requestTimeout), connectionsCheckingInterval: 1000 },
  };
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Present when another Keystone process sent the request. */
    assertion: CallerAssertion | undefined;
    /** The request's span, when traces are on. */
    traceparent: string | undefined;
    refusalCode: ErrorCode | undefined;
  }
  interface FastifyInstance {
    /** Aborts when the server starts to close, so that open streams end. */
    closing: AbortSignal;
  }
}

export interface AppParts {
  context: Context;
  services: ReadonlyMap<ServiceName, Service<never, never>>;
  dispatcher: Dispatcher;
  peers: Peers;
  signer: AssertionSigner;
  tracer?: Tracer;
}

/** The HTTP server of one process: its own services' routes, and every other route forwarded. */
export async function createApp(parts: AppParts): Promise<FastifyInstance> {
  const { context, services, signer } = parts;
  const { settings } = context;
  const observe = requestObserver(context.log, parts.tracer);
  const app = Fastify({
    ...clientTimeouts(settings.requestTimeoutMs),
    // A request that arrives on an open connection as the server closes is still served.
    return503OnClosing: false,
    bodyLimit: settings.maxBodyBytes,
    trustProxy: settings.trustedProxies.length > 0 && settings.trustedProxies,
    genReqId: newId,
    rewriteUrl: withoutUrlKey,
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1000 },
    frameworkErrors: (error, request, reply) => {
      observe(request, reply as FastifyReply);
      sendProblem(context, error, request, (reply as FastifyReply).header('x-request-id', request.id));
    },
  });

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  app.decorate('closing', closing.signal);
  app.addHook('preClose', async () => closing.abort());

  // Each endpoint reads its own body, since MCP and OAuth have their own ways to refuse a bad one.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.setErrorHandler((error, request, reply) => sendProblem(context, error, request, reply));
  app.setNotFoundHandler((request, reply) =>
    sendProblem(context, new KeystoneError('route.not_found'), request, reply),
  );
  app.addHook('onRoute', ({ config, method, url }) => {
    if (!config?.access) throw new Error(`${method} ${url} declares no access rule`);
  });

  closePipelined(app);
  const guardOrigin = originGuard(settings);
  for (const name of ['assertion', 'traceparent', 'refusalCode']) app.decorateRequest(name, undefined);
  app.addHook('onRequest', (request, reply, done) => {
    request.assertion = signer.verify(request.headers[ASSERTION_HEADER]);
    observe(request, reply);
    reply.headers({
      'x-request-id': request.assertion?.caller.request_id ?? request.id,
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
    const exempt = request.assertion || PROBES.has(request.routeOptions.url ?? '');
    if (exempt || guardOrigin(request, reply) !== 'answered') done();
  });
  shedLoad(app, settings.maxRequestsInFlight);

  const forwardTo = (service: ServiceName) => (request: FastifyRequest, reply: FastifyReply) =>
    forward(parts, service, request, reply);
  const takeUploads = limitUploads(settings);
  for (const name of routeNames) {
    const { service } = routes[name];
    const { method, path, access, upload, bulk }: Route = routes[name];
    const forwarded = { method, url: path, config: { access }, handler: forwardTo(service) };
    // A process that only passes an upload on holds it too, so it asks who sent it.
    const senderOf = async (request: FastifyRequest): Promise<string> => (await context.identify(request, access)).id;
    if (services.has(service)) app.route(servedRoute(parts, name, takeUploads));
    else if (access !== 'internal') app.route(upload || bulk ? takeUploads(forwarded, senderOf) : forwarded);
  }
  for (const [prefix, service] of Object.entries(MOUNTS)) {
    if (services.has(service)) continue;
    for (const url of [prefix, `${prefix}/*`]) app.all(url, { config: { access: 'open' } }, forwardTo(service));
  }
  for (const service of services.values()) await app.register(async (scope) => service.mount?.(scope));

  app.get('/', { config: { access: 'open' } }, (_request, reply) => reply.redirect('/dashboard'));
  let document: object | undefined;
  app.get('/api/v1/openapi.json', { config: { access: 'open' } }, async () => (document ??= openApiDocument()));
  return app;
}
