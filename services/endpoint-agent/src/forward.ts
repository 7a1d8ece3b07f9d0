import type { IncomingMessage, ServerResponse } from 'node:http';
import { AGENT_PATH, KeystoneError, VERSION } from '@keystone/contracts';
import { unanswered } from '@keystone/remotes';
import { readEnrolment } from './enrolment.ts';

/**
 * This is far above the server's default limit, so the server's setting decides while the agent's memory stays bounded.
 */
const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** MCP clients commonly give up on a tool after a minute, and should hear why before then. */
const TIMEOUT_MS = 50_000;
const HEADERS_PASSED_BACK = /^(content-type|retry-after|ratelimit-)/;

async function bodyOf(request: IncomingMessage): Promise<Buffer<ArrayBuffer> | undefined> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of request) {
    size += part.length;
    if (size <= MAX_BODY_BYTES) parts.push(part);
  }
  if (size > MAX_BODY_BYTES) throw new KeystoneError('limit.request_body', `The agent takes ${MAX_BODY_BYTES} bytes.`);
  return size > 0 && request.method !== 'GET' ? Buffer.concat(parts) : undefined;
}

async function pass(
  enrolmentFile: string,
  send: typeof fetch,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  // The enrolment is read for each request, so that enrolling again needs no restart.
  const { url, token } = await readEnrolment(enrolmentFile);
  const base = new URL(`${url}${AGENT_PATH}/`);
  const target = new URL(url + AGENT_PATH + request.url);
  if (!target.href.startsWith(base.href)) throw new KeystoneError('route.not_found');

  const client = request.headers['x-keystone-client']?.toString() ?? `keystone-agent/${VERSION}`;
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'x-keystone-client': client };
  const body = await bodyOf(request);
  const unreachable = (cause: unknown): never => {
    throw new KeystoneError('agent.server.unreachable', unanswered(`The agent got no answer from ${url}`, cause), {
      cause,
    });
  };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const answer = await send(target, { method: request.method, headers, body, signal, redirect: 'error' }).catch(
    unreachable,
  );
  const text = await answer.text().catch(unreachable);
  // The server's advice for a 401 is to sign in, which would not help a device.
  if (answer.status === 401) throw new KeystoneError('agent.not_enrolled');
  // A proxy's error page might quote the request, token and all.
  if (text !== '' && !/^application\/(problem\+)?json/.test(answer.headers.get('content-type') ?? '')) {
    throw new KeystoneError('agent.server.unreachable', `${url} answered ${answer.status}, and not as Keystone does.`);
  }
  const passed = [...answer.headers].filter(([name]) => HEADERS_PASSED_BACK.test(name));
  response.writeHead(answer.status, Object.fromEntries(passed)).end(text);
}

/** `/retrieve` on the socket is `/api/v1/context/agent/retrieve` on the server, and so on for every path there. */
export async function forward(
  enrolmentFile: string,
  send: typeof fetch,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  await pass(enrolmentFile, send, request, response).catch((error: unknown) => {
    const refusal = error instanceof KeystoneError ? error : new KeystoneError('request.malformed');
    response
      .writeHead(refusal.status, { 'content-type': 'application/problem+json' })
      .end(JSON.stringify(refusal.toProblem()));
  });
}
