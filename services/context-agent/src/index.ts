import { EmbeddingModel, openChat } from '@keystone/models';
import { Threads } from '@keystone/runtime/threads';
import type { Context, Service } from './context.ts';
import type { ContextAgent } from './context-agent.ts';
import { Knowledge } from './firewall/knowledge.ts';
import { Meanings } from './firewall/meaning.ts';
import type { ImportTasks } from './imports/import.worker.ts';
import { startProposals } from './items/proposals.ts';
import { startRescans } from './items/rescan.ts';
import { handlers } from './routes.ts';

/** With two, one person's large mailbox leaves a thread for another's notes. */
const IMPORT_THREADS = 2;

export async function createService(context: Context): Promise<Service<ContextAgent>> {
  const chat = await openChat(context.settings, ({ message }) =>
    context.log.warn({ cause: message }, 'the chat model failed'),
  );
  const model = await EmbeddingModel.open(context, 'answering');
  let inUse: Meanings | undefined;
  function meanings(): Meanings | undefined {
    const embedder = model.embedder?.isLocal ? model.embedder : undefined;
    if (embedder !== inUse?.embedder) inUse = embedder && new Meanings(embedder);
    return inUse;
  }
  const importThreads = new Threads<ImportTasks>('import.worker.js', IMPORT_THREADS, 'background');
  return {
    own: { chat, knowledge: new Knowledge(context.db), meanings, importThreads },
    async stop() {
      await importThreads.stop();
      await model.stop();
    },
    handlers,
    async start() {
      await model.start();
      await startRescans(context);
      if (chat) startProposals(context, chat);
    },
  };
}
