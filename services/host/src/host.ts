import { mkdir } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES, type ServiceName, type Settings } from '@keystone/contracts';
import { fullDiskOf } from '@keystone/db';
import {
  AssertionSigner,
  BACKGROUND,
  type Context,
  createApp,
  Dispatcher,
  identify,
  type Service,
} from '@keystone/http';
import { openQueue } from '@keystone/queue';
import { exitProcess } from '@keystone/runtime';
import type { FastifyInstance } from 'fastify';
import { type Urls, urlsOf } from './addresses.ts';
import { openDatabases, redisOf } from './databases.ts';
import { FREE_MEMORY_MS, memoryReleaser } from './free-memory.ts';
import { createLog } from './log.ts';
import { addMetrics } from './metrics.ts';
import { addProbes, type Phase } from './probes.ts';
import { publicAddresses } from './public-url.ts';
import { Registry } from './registry.ts';
import { openVault } from './secret.ts';
import { STORAGE_CHECK_MS, StorageWatch } from './storage-watch.ts';

interface ServiceModule {
  createService(context: Context<never>): Promise<Omit<Service<never, never>, 'own'>>;
}

/** Loaded on demand, so that a process holds only the code of the services that it runs. */
const MODULES: Record<ServiceName, () => Promise<ServiceModule>> = {
  identity: () => import('@keystone/identity'),
  governance: () => import('@keystone/governance'),
  'attribution-worker': () => import('@keystone/attribution-worker'),
  indexer: () => import('@keystone/indexer'),
  retrieval: () => import('@keystone/retrieval'),
  collaboration: () => import('@keystone/collaboration'),
  'context-agent': () => import('@keystone/context-agent'),
  'mcp-gateway': () => import('@keystone/mcp-gateway'),
  console: () => import('@keystone/console'),
};

async function createService(name: ServiceName, context: Context): Promise<Service<never, never>> {
  // There is one pool. Each service's type for it admits only the tables that it may use.
  return (await MODULES[name]()).createService(context as Context<never>);
}

const REAP_MS = 50;

/** Ends streams and takes no new connection. Requests in flight get `timeoutMs` to finish. */
async function closeServer(app: FastifyInstance, timeoutMs: number): Promise<void> {
  // Node closes only the connections that are idle when `close` is called. One that goes idle later would keep the
  // server open.
  const reaper = setInterval(() => app.server.closeIdleConnections(), REAP_MS);
  const cutOff = setTimeout(() => app.server.closeAllConnections(), timeoutMs);
  try {
    await app.close();
  } finally {
    clearInterval(reaper);
    clearTimeout(cutOff);
  }
}

export interface Host {
  url: string;
  /** Leaves the rotation, finishes the requests in flight, then stops everything. */
  stop(): Promise<void>;
}

/** This is longer than peers take to read the registry again and stop sending requests here. */
const DRAIN_SECONDS = 3;

type OnStop = (step: () => unknown) => void;

async function start(settings: Settings, onStop: OnStop, showFirstOwner: Context['showFirstOwner']): Promise<string> {
  const log = createLog(settings);
  const storage = new StorageWatch(settings, log);
  const onError = (err: Error): void => log.error({ err, code: storage.explain(err)?.code }, 'background work failed');
  // Nothing can be served without the database, and a supervisor restarts only a process that has ended.
  function onDeath({ message }: Error): void {
    log.fatal(message);
    void exitProcess(1);
  }
  const { dataDir, otlpEndpoint } = settings;
  await mkdir(dataDir, { recursive: true, mode: 0o700 });

  const tracesUrl = settings.otlpTracesEndpoint ?? (otlpEndpoint && `${otlpEndpoint}/v1/traces`);
  const tracing = tracesUrl ? (await import('./tracing.ts')).startTracing(tracesUrl, settings, log) : undefined;
  onStop(() => tracing?.stop());

  const { database, control } = await openDatabases(settings, { onError, onDeath }, onStop);
  const { db, tlsWarning } = database;
  if (tlsWarning) log.warn(tlsWarning);
  const vault = await openVault(db, settings);
  const redis = redisOf(settings);
  const queue = await openQueue({ ...(redis ? { redis } : { database }), onError });
  onStop(() => queue.close());
  await storage.check(control).catch(onError);
  queue.sweep('storage', STORAGE_CHECK_MS, () => storage.check(control));
  const releaseMemory = database.embedded && memoryReleaser();
  if (releaseMemory) queue.sweep('free-memory', FREE_MEMORY_MS, releaseMemory);

  const peers = new Registry(control.db, settings);
  const signer = new AssertionSigner(vault);
  const dispatcher = new Dispatcher(peers, signer, settings.serviceTimeoutMs, tracing?.tracer);
  const apiAs: Context['apiAs'] = (caller) => dispatcher.apiAs(caller);
  const runsHere = (name: ServiceName): boolean => settings.service.length === 0 || settings.service.includes(name);
  let urls: Urls = { local: '', fromPeers: '' };
  const context: Context = {
    settings,
    database,
    db,
    queue,
    storage,
    vault,
    log,
    apiAs,
    inTurn: (step) => dispatcher.turns.run(BACKGROUND, step),
    identify: (request, access, token) => identify(apiAs, request, access, token),
    ...publicAddresses({ settings, peers, runsHere, own: () => urls }),
    showFirstOwner,
  };

  const services = new Map<ServiceName, Service<never, never>>();
  for (const name of SERVICE_NAMES.filter(runsHere)) {
    const service = await createService(name, context);
    onStop(() => service.stop?.());
    dispatcher.add(name, service, context);
    services.set(name, service);
  }

  const app = await createApp({ context, services, dispatcher, peers, signer, tracer: tracing?.tracer });
  const names = [...services.keys()];
  let phase: Phase = 'starting';
  addProbes(app, { context, storage, peers, services: names, phase: () => phase });
  addMetrics(app, { context, storage, peers, services: names, controlDb: control.db });
  await app.listen({ host: settings.host, port: settings.port }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new Error(`Port ${settings.port} is in use. Choose another with --port.`)
      : error;
  });
  onStop(() => closeServer(app, settings.stopTimeoutSeconds * 1000));
  urls = urlsOf(app.server.address() as AddressInfo);

  const advertised = settings.advertiseUrl ?? urls.fromPeers;
  const withdraw = database.embedded ? undefined : await peers.join(database, advertised, names, onError);
  onStop(() => withdraw?.());
  for (const service of services.values()) await service.start?.();

  phase = 'serving';
  onStop(() => {
    phase = 'stopping';
    withdraw?.();
    return sleep(1000 * (settings.drainSeconds ?? (database.embedded ? 0 : DRAIN_SECONDS)));
  });
  return urls.local;
}

/** Starts the services that the settings name, in this process. */
export async function startHost(settings: Settings, showFirstOwner?: Context['showFirstOwner']): Promise<Host> {
  const steps: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    for (const step of steps.splice(0).reverse()) await step();
  }
  try {
    return { url: await start(settings, (step) => steps.push(step), showFirstOwner), stop };
  } catch (error) {
    await stop();
    if (!fullDiskOf(error)) throw error;
    const disk = settings.databaseUrl && fullDiskOf(error) === 'database' ? 'Postgres' : settings.dataDir;
    throw new Error(`The disk of ${disk} is full. Free some space, and start again.`, { cause: error });
  }
}
