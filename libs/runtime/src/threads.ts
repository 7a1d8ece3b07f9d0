import { KeystoneError, type Problem } from '@keystone/contracts';
import { Piscina } from 'piscina';
import { distFile } from './dist-file.ts';
import { FairQueue } from './fair-queue.ts';

/** A thread takes a third of a second to start and tens of megabytes to keep, so an idle one ends after this time. */
const IDLE_MS = 600_000;
/** Nobody waits for a background thread to start. */
const BACKGROUND_IDLE_MS = 30_000;
/** With two tasks to a thread, one can run while the other waits for git or a parser. */
const TASKS_PER_THREAD = 2;
/** Of the answering thread's share of a core, `heavy` work gets a third and `background` work a tenth. */
const NICENESS = { usual: 0, heavy: 5, background: 10 };

type TaskTable = Record<string, (input: never) => unknown>;

/** An error loses its class between threads, so a refusal is sent as data. */
type Reply<Value> = { value: Value } | { problem: Problem };

/** Makes the default export of a `*.worker.ts` file, which runs these tasks for `Threads`. */
export function serveTasks<Tasks extends TaskTable>(tasks: Tasks) {
  return async ({ name, input }: { name: keyof Tasks; input: never }): Promise<Reply<unknown>> => {
    try {
      return { value: await tasks[name]?.(input) };
    } catch (error) {
      if (error instanceof KeystoneError) return { problem: error.toProblem() };
      throw error;
    }
  };
}

export interface TaskOptions {
  /** The caller who waits for it. Background work has none, and paces itself. */
  owner?: string | undefined;
  /** An abort ends the task's thread, so this is for a task that may never end. */
  signal?: AbortSignal;
  /** Bytes of the input that the caller has no more use for. They are moved to the thread, which saves a copy. */
  moves?: Uint8Array;
}

/** Runs the work that would hold up requests. Owners take turns, and one holds at most half of the places. */
export class Threads<Tasks extends TaskTable> {
  readonly size: number;
  readonly #worker: string;
  readonly #niceness: number;
  readonly #idleMs: number;
  readonly #places: FairQueue;
  #pool: Piscina | undefined;

  /** `worker` is the name of a bundle in `dist/`. */
  constructor(worker: string, size: number, priority: keyof typeof NICENESS = 'usual') {
    this.size = size;
    this.#places = new FairQueue(size * TASKS_PER_THREAD, size);
    this.#worker = worker;
    // Only Linux sets niceness for a single thread.
    this.#niceness = process.platform === 'linux' ? NICENESS[priority] : 0;
    this.#idleMs = priority === 'background' ? BACKGROUND_IDLE_MS : IDLE_MS;
  }

  async run<Name extends keyof Tasks>(
    name: Name,
    input: Parameters<Tasks[Name]>[0],
    { owner, signal, moves }: TaskOptions = {},
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    this.#pool ??= new Piscina({
      filename: distFile(this.#worker),
      minThreads: 0,
      maxThreads: this.size,
      idleTimeout: this.#idleMs,
      concurrentTasksPerWorker: TASKS_PER_THREAD,
      niceIncrement: this.#niceness,
      atomics: 'disabled',
      recordTiming: false,
    });
    const pool = this.#pool;
    // A small buffer is a slice of a pool that others use too.
    const transferList = moves && moves.byteLength === moves.buffer.byteLength ? [moves.buffer as ArrayBuffer] : [];
    const release = owner === undefined ? undefined : await this.#places.take(owner, 1, signal);
    const reply: Reply<Awaited<ReturnType<Tasks[Name]>>> = await pool
      .run({ name, input }, { signal, transferList })
      .finally(release);
    if ('problem' in reply) throw KeystoneError.fromProblem(reply.problem);
    return reply.value;
  }

  async stop(): Promise<void> {
    await this.#pool?.destroy();
  }
}
