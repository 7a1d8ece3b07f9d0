import { type Embedder, EmbeddingModel } from '@keystone/models';
import type { Context, Handler } from '../context.ts';
import { INDEX_CHANGED } from '../sync/outcome.ts';
import { chooseModel } from './choose-model.ts';
import { countPending, embedNextSegment } from './embed-source.ts';
import { PatientEmbedder } from './patient-embedder.ts';
import { modelProgress, sourceProgress } from './progress.ts';

const JOB = 'embed-source';
/** Finds work whose wake-up was lost or whose job failed, and all of it after a change of model. */
const SWEEP_MS = 5000;

type Route = 'getSourceEmbeddings' | 'getEmbeddingModel' | 'turnModelOn' | 'turnModelOff';

export interface Embeddings {
  handlers: { [Name in Route]: Handler<Name> };
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Background embedding, which does nothing until a model is ready. No sync waits for it. */
export async function createEmbeddings(context: Context): Promise<Embeddings> {
  const { db, queue, settings } = context;
  const model = await EmbeddingModel.open(context, 'indexing');
  const stopping = new AbortController();
  const wake = (source_id: string): Promise<void> => queue.send(JOB, { source_id }, { id: source_id });

  let inUse: { embedder: Embedder; patient: PatientEmbedder } | undefined;
  let isWorking = false;
  function currentEmbedder(): PatientEmbedder | undefined {
    const { embedder } = model;
    if (embedder !== inUse?.embedder)
      inUse = embedder && {
        embedder,
        patient: new PatientEmbedder(embedder, settings.embeddingBatchSize, stopping.signal),
      };
    return inUse?.patient;
  }

  async function work({ source_id }: { source_id: string }): Promise<void> {
    const embedder = currentEmbedder();
    try {
      if (context.storage.refusal('content')) return;
      if (embedder && (await embedNextSegment(context, embedder, source_id))) await wake(source_id);
    } catch (error) {
      if (!stopping.signal.aborted && embedder === currentEmbedder()) throw error;
    }
  }

  async function findWork(): Promise<void> {
    const embedder = currentEmbedder();
    if (!embedder || context.storage.refusal('content')) return;
    // A consumer holds a connection, which a deployment without a model need not pay for.
    if (!isWorking) queue.work(JOB, work);
    isWorking = true;
    for (const id of new Set((await countPending(db, embedder)).map(({ source_id }) => source_id))) await wake(id);
  }

  return {
    handlers: {
      getSourceEmbeddings: (call, { source_id }) => sourceProgress(call, source_id, model),
      getEmbeddingModel: (call) => modelProgress(call, model),
      turnModelOn: (call, input) => chooseModel(call, model, input.model),
      turnModelOff: (call) => chooseModel(call, model, undefined),
    },
    async start() {
      await model.start();
      await context.database.listen(INDEX_CHANGED, (source_id) => source_id && model.embedder && wake(source_id));
      queue.sweep('pending-embeddings', SWEEP_MS, findWork);
    },
    stop() {
      stopping.abort();
      return model.stop();
    },
  };
}
