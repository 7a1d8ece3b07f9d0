import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { PassThrough, type Readable } from 'node:stream';
import { KeystoneError, type ServiceName } from '@keystone/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ASSERTION_HEADER, type AssertionSigner, FORWARDED } from './assertion.ts';
import { anonymousCaller } from './identify.ts';
import { addressOf, onPeer, type Peers } from './peers.ts';

/** This is longer than any handler may take, and longer than the gap between an idle stream's keep-alive comments. */
const SILENCE_TIMEOUT_MS = 120_000;

/** These headers describe one connection. The body has already been read here, so they are not passed on. */
const HOP_BY_HOP = new Set(['connection', 'keep-alive', 'transfer-encoding', 'upgrade', 'expect']);

function endToEnd<Value>(headers: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.has(name)));
}

/** An event stream never ends by itself, so it would keep a stopping process, and its client, waiting. */
function untilClosing(stream: IncomingMessage, closing: AbortSignal): Readable {
  const relayed = stream.pipe(new PassThrough());
  const end = (): void => {
    stream.unpipe(relayed);
    relayed.end();
  };
  stream.on('error', (error) => relayed.destroy(error));
  if (closing.aborted) end();
  closing.addEventListener('abort', end);
  return relayed.on('close', () => {
    closing.removeEventListener('abort', end);
    stream.destroy();
  });
}

/** Node would check the certificate against the Host header, which is the client's and does not name the peer. */
function tlsTo({ authorities }: Peers, url: string): RequestOptions {
  if (!url.startsWith('https:')) return {};
  const [host] = addressOf(url);
  return { ca: authorities, servername: isIP(host) ? '' : host };
}

/** Passes a request to the process that runs its service, so that any process can receive clients' requests. */
export async function forward(
  { peers, signer }: { peers: Peers; signer: AssertionSigner },
  service: ServiceName,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  if (request.assertion) throw new KeystoneError('service.unavailable', `The ${service} service has moved.`);
  const assertion = signer.sign({ caller: anonymousCaller(request), route: FORWARDED });
  const headers = { ...endToEnd(request.headers), [ASSERTION_HEADER]: assertion };

  const answer = await onPeer(peers, service, (url, signal) => {
    const send = url.startsWith('https:') ? httpsRequest : httpRequest;
    const options = { path: request.originalUrl, method: request.method, headers, signal, timeout: SILENCE_TIMEOUT_MS };
    return new Promise<IncomingMessage>((resolve, reject) => {
      const upstream = send(url, { ...options, ...tlsTo(peers, url) }, resolve);
      upstream.on('error', reject).on('timeout', () => upstream.destroy(new Error('timed out')));
      upstream.end(request.body);
    });
  });
  const endless = request.method === 'GET' && answer.headers['content-type']?.startsWith('text/event-stream');
  return reply
    .code(answer.statusCode ?? 502)
    .headers(endToEnd(answer.headers))
    .send(endless ? untilClosing(answer, request.server.closing) : answer);
}
