import type { DlpPolicy } from '@keystone/dlp';
import type { Chat } from '@keystone/models';
import type { Threads } from '@keystone/runtime/threads';
import type { Call } from './context.ts';
import type { Knowledge } from './firewall/knowledge.ts';
import type { Meanings } from './firewall/meaning.ts';
import type { ImportTasks } from './imports/import.worker.ts';

/** What this service's handlers share. */
export interface ContextAgent {
  chat: Chat | undefined;
  knowledge: Knowledge;
  importThreads: Threads<ImportTasks>;
  /** Undefined unless a local embedding model is ready. */
  meanings(): Meanings | undefined;
}

/** The DLP policy of the caller's organisation. */
export async function dlpOf({ api }: Pick<Call, 'api'>): Promise<DlpPolicy> {
  return (await api.getDlpPolicies()).organisation;
}
