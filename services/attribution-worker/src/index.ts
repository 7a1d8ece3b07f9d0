import { ERASURE_CHANNEL } from '@keystone/evidence';
import { sweepArchives } from './archive/sweep.ts';
import type { Context, Service } from './context.ts';
import { sendNewCheckpoints, writeNewCheckpoints } from './publish.ts';
import { expireAllQueries } from './retention.ts';
import { handlers } from './routes.ts';
import { SEAL_JOB, Sealer } from './sealing/sealer.ts';
import { forEachOrganisation, type Worker } from './worker.ts';

/** A retrieval sends no sealing job, since that would double its writes. Its record waits for this sweep instead. */
const SEAL_SWEEP_MS = 1000;
const RETENTION_SWEEP_MS = 3_600_000;

export async function createService(context: Context): Promise<Service<Worker>> {
  const { database, queue, settings, log } = context;
  const sealer = new Sealer(context);
  const seal = (organisationId: string): Promise<void> => sealer.seal(organisationId);
  const stopping = new AbortController();
  let stopListening: (() => void) | undefined;
  return {
    own: { sealer },
    handlers,
    async start() {
      queue.work<{ organisation_id: string }>(SEAL_JOB, (job) => seal(job.organisation_id), { concurrency: 2 });
      queue.sweep('evidence-seal', SEAL_SWEEP_MS, async () => forEachOrganisation(await sealer.waiting(), seal));
      queue.sweep('query-retention', RETENTION_SWEEP_MS, () => expireAllQueries(context));
      queue.sweep('evidence-archive', settings.archiveSeconds * 1000, () => sweepArchives(context, stopping.signal));

      const { checkpointDir, checkpointSeconds } = settings;
      const everyMs = checkpointSeconds * 1000;
      queue.sweep('checkpoint-webhooks', everyMs, () => sendNewCheckpoints(context));
      if (checkpointDir) queue.sweep('checkpoint-files', everyMs, () => writeNewCheckpoints(context, checkpointDir));

      stopListening = await database.listen(ERASURE_CHANNEL, (organisationId) => {
        seal(organisationId).catch((err: unknown) => log.error({ err }, 'erasure failed, and the sweep will retry it'));
      });
    },
    stop() {
      stopping.abort();
      stopListening?.();
    },
  };
}
