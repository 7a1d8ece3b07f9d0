/** What the main thread and the database thread say to each other. `bytes` is the Postgres wire protocol. */
export type ToEngine =
  | { kind: 'query'; connection: number; bytes: Uint8Array }
  | { kind: 'disconnect'; connection: number }
  | { kind: 'stop' };

export type FromEngine =
  | { kind: 'ready' }
  | { kind: 'data'; connection: number; bytes: Uint8Array }
  | { kind: 'checkpoint' }
  | { kind: 'fault'; message: string }
  | { kind: 'died'; reason: string };

export interface EngineSettings {
  dataDir: string;
  folder: string;
  idleTransactionMs: number;
}
