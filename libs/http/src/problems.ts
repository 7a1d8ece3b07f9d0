import { KeystoneError } from '@keystone/contracts';
import { isOutage } from '@keystone/db';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { anonymousCaller } from './identify.ts';
import type { Context } from './service.ts';

function refusalFor(error: unknown, requestId: string): KeystoneError {
  if (error instanceof KeystoneError) return error;
  if (isOutage(error)) return new KeystoneError('service.unavailable', 'The database did not answer.');
  return new KeystoneError('server.error', `Request ${requestId} failed.`);
}

/** Turns any failure into an error that a client may see. An unexpected one is logged, and its text is never sent. */
export function asRefusal(
  { log, storage }: Pick<Context, 'log' | 'storage'>,
  error: unknown,
  requestId: string,
): KeystoneError {
  const refusal = storage.explain(error) ?? refusalFor(error, requestId);
  if (refusal.status === 503) refusal.headers['retry-after'] ??= '1';
  // Overload is not logged: it is not a bug, and formatting a stack would add to the load. Full storage is logged
  // once, when it begins.
  if (refusal.status >= 500 && refusal.code !== 'server.overloaded' && refusal.code !== 'storage.full')
    log.error({ err: error, request_id: requestId }, 'request failed');
  return refusal;
}

/** Fastify's own refusals quote the URL, which may hold a key, so only their kind is kept. */
function fromFastify(error: unknown, request: FastifyRequest, maxBodyBytes: number): unknown {
  if (error instanceof KeystoneError || !(error instanceof Error) || !('statusCode' in error)) return error;
  if (error.statusCode === 413) {
    const limit = request.routeOptions.bodyLimit;
    return new KeystoneError(
      limit === maxBodyBytes ? 'limit.request_body' : 'limit.upload',
      `The limit is ${limit} bytes.`,
    );
  }
  return Number(error.statusCode) < 500 ? new KeystoneError('request.malformed') : error;
}

export function sendProblem(
  context: Context,
  error: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
): FastifyReply {
  const requestId = anonymousCaller(request).request_id;
  const refusal = asRefusal(context, fromFastify(error, request, context.settings.maxBodyBytes), requestId);
  request.refusalCode = refusal.code;
  if (refusal.status === 401 && !reply.hasHeader('www-authenticate'))
    reply.header('www-authenticate', 'Bearer realm="keystone"');
  return reply
    .code(refusal.status)
    .headers(refusal.headers)
    .type('application/problem+json')
    .send(refusal.toProblem(requestId));
}
