import { timingSafeEqual } from 'node:crypto';
import { KeystoneError, SERVICE_NAMES, type ServiceName, type Settings, VERSION } from '@keystone/contracts';
import { type Db, diskSpace } from '@keystone/db';
import { bearerOf, type Context } from '@keystone/http';
import { sha256, withDeadline } from '@keystone/runtime';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { collectDefaultMetrics, Gauge, Registry as Metrics, register } from 'prom-client';
import { readBacklog } from './backlog.ts';
import { isQueueUp, patienceMs } from './probes.ts';
import type { Registry } from './registry.ts';
import type { StorageWatch } from './storage-watch.ts';

const LOOPBACK_ADDRESS = /^(::1|(::ffff:)?127\.[\d.]+)$/;
const LOOPBACK_HOST = /^(localhost|127\.[\d.]+|\[::1\])(:\d+)?$/i;
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-real-ip'];

/**
 * A loopback address alone proves nothing: behind a proxy on the same machine, every client's request comes from one.
 */
function mayReadMetrics({ metricsToken, publicUrl }: Settings, { headers, socket }: FastifyRequest): boolean {
  if (metricsToken) {
    const given = bearerOf(headers) ?? '';
    return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(metricsToken)));
  }
  return (
    LOOPBACK_ADDRESS.test(socket.remoteAddress ?? '') &&
    LOOPBACK_HOST.test(headers.host ?? '') &&
    (!publicUrl || LOOPBACK_HOST.test(new URL(publicUrl).host)) &&
    !PROXY_HEADERS.some((name) => name in headers)
  );
}

interface MetricsParts {
  context: Context;
  storage: StorageWatch;
  peers: Registry;
  services: ServiceName[];
  controlDb: Db;
}

/** The event-loop delay is sampled this often, and so never reads less. */
collectDefaultMetrics({ eventLoopMonitoringPrecision: 20 });

/** The gauges are made afresh for each scrape, so that a value which cannot be read now is absent instead of stale. */
async function currentState({ context, storage, peers, services, controlDb }: MetricsParts): Promise<Metrics> {
  const metrics = new Metrics();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `keystone_${name}`, help, labelNames, registers: [metrics] });

  const { pool } = context.database;
  gauge('build_info', 'The version that runs', 'version').set({ version: VERSION }, 1);
  gauge('database_pool_busy', 'Database connections in use').set(pool.totalCount - pool.idleCount);
  gauge('database_pool_waiting', 'Queries that wait for a database connection').set(pool.waitingCount);
  gauge('disk_free_bytes', "Free space on the data folder's disk").set(diskSpace(context.settings.dataDir).free);
  gauge('storage_full', 'Whether this process refuses new content for want of room').set(storage.shortage ? 1 : 0);

  const elsewhere = SERVICE_NAMES.filter((name) => !services.includes(name));
  const reading = Promise.all([readBacklog(controlDb), peers.missing(elsewhere)]);
  const [stored, queueUp] = await Promise.all([
    withDeadline(reading, patienceMs(context), 'The database').catch(() => undefined),
    isQueueUp(context),
  ]);
  gauge('queue_up', 'Whether the queue answers').set(Number(queueUp));
  gauge('database_up', 'Whether the database answers').set(Number(stored !== undefined));
  if (!stored) return metrics;

  // Every process reports these, since they matter most when the service that owns them is down.
  const [backlog, missing] = stored;
  const up = gauge('service_up', 'Whether any live process runs the service', 'keystone_service');
  for (const name of SERVICE_NAMES) up.set({ keystone_service: name }, Number(!missing.includes(name)));
  gauge('sealing_backlog', 'Records that wait to be sealed').set(backlog.unsealed);
  gauge('sealing_age_seconds', 'How long the oldest of them has waited').set(backlog.oldestUnsealedSeconds);
  gauge('archived_records', 'Records that are in the archive').set(backlog.archived);
  gauge('archives_failing', 'Logs whose archive failed when it was last used').set(backlog.archivesFailing);
  gauge('sources_stale', 'Sources that serve an old index because their syncs fail').set(backlog.stale);
  gauge('sources_purging', 'Deleted sources whose content is still being removed').set(backlog.purging);
  const sources = gauge('sources', 'Git and folder sources', 'status');
  for (const status of ['queued', 'indexing', 'ready', 'failed'] as const) sources.set({ status }, backlog[status]);
  return metrics;
}

export function addMetrics(app: FastifyInstance, parts: MetricsParts): void {
  app.get('/metrics', { config: { access: 'open' } }, async (request, reply) => {
    if (!mayReadMetrics(parts.context.settings, request)) throw new KeystoneError('metrics.token.required');
    const text = await Metrics.merge([register, await currentState(parts)]).metrics();
    return reply.type(register.contentType).send(text);
  });
}
