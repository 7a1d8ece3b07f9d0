import { KeystoneError, SERVICE_NAMES, type ServiceName } from '@keystone/contracts';
import type { Context } from '@keystone/http';
import { withDeadline } from '@keystone/runtime';
import type { FastifyInstance } from 'fastify';
import type { Registry } from './registry.ts';
import type { StorageWatch } from './storage-watch.ts';

export type Phase = 'starting' | 'serving' | 'stopping';

export interface Readiness {
  status: 'ready' | 'degraded';
  /** Those that this process runs. */
  services: ServiceName[];
  missing_services: ServiceName[];
  queue: 'up' | 'down';
  /** Why new content is refused. It is present only while it is. */
  storage?: string;
}

interface ProbeParts {
  context: Context;
  storage: StorageWatch;
  peers: Registry;
  services: ServiceName[];
  phase(): Phase;
}

/** How long a probe or a scrape waits. The embedded database takes one query at a time, so it gets longer. */
export function patienceMs({ database }: Context): number {
  return database.embedded ? 20_000 : 3000;
}

/** A test job is several writes, and anyone may call `/readyz`, so a flood of calls gets at most one job a second. */
const REUSE_JOB_MS = 1000;

export function isQueueUp(context: Context): Promise<boolean> {
  return context.queue.healthy(patienceMs(context), REUSE_JOB_MS);
}

/**
 * A process is unready only when it can serve nothing. A lost peer or queue, or full storage, makes it `degraded`
 * instead, because every replica has that fault too, and taking them all out of rotation would stop what still works.
 */
export function addProbes(app: FastifyInstance, { context, storage, peers, services, phase }: ProbeParts): void {
  const elsewhere = SERVICE_NAMES.filter((name) => !services.includes(name));

  async function check(): Promise<Readiness | string> {
    const [missing, queueUp] = await Promise.all([
      withDeadline(peers.missing(elsewhere), patienceMs(context), 'The database').catch(() => undefined),
      isQueueUp(context),
    ]);
    if (!missing) return 'The database does not answer.';
    const { shortage } = storage;
    const status = missing.length === 0 && queueUp && !shortage ? 'ready' : 'degraded';
    return { status, services, missing_services: missing, queue: queueUp ? 'up' : 'down', storage: shortage };
  }

  // The probe needs no credential, so concurrent requests share one check.
  let checking: Promise<Readiness | string> | undefined;
  const sharedCheck = (): Promise<Readiness | string> => (checking ??= check().finally(() => (checking = undefined)));

  const open = { config: { access: 'open' } } as const;
  app.get('/healthz', open, async () => ({ status: 'ok' }));
  app.get('/readyz', open, async (request, reply) => {
    const outcome = phase() === 'serving' ? await sharedCheck() : `This process is ${phase()}.`;
    if (typeof outcome !== 'string') return outcome;
    reply.code(503).header('retry-after', '1').type('application/problem+json');
    return new KeystoneError('server.not_ready', outcome).toProblem(request.id);
  });
}
