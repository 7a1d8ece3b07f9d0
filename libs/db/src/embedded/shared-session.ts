import * as wire from './wire.ts';

/** Postgres's own code for `idle_in_transaction_session_timeout`. */
const IDLE_TRANSACTION = '25P03';
const ABANDONED =
  'A transaction sat idle while other queries waited, and was rolled back. The embedded database has one ' +
  'connection: inside a transaction, run every query on that transaction and await nothing slow.';

interface Ports {
  execute(bytes: Buffer): Buffer<ArrayBuffer>;
  reply(connection: number, bytes: Buffer<ArrayBuffer>): void;
  fault(message: string): void;
  /** Called between transactions, when the session is free for a statement of the engine's own. */
  idle(): void;
}

/** Lets many connections take turns on PGlite's one session. A transaction keeps its turn until it ends. */
export class SharedSession {
  readonly #ports: Ports;
  readonly #idleTransactionMs: number;
  readonly #listening = new Set<number>();
  /** Connections whose idle transaction was rolled back. Every query of theirs fails until they send a rollback too. */
  readonly #abandoned = new Set<number>();
  /**
   * Waiting queries, in order of arrival. A connection has at most one, since pg sends the next only after an answer.
   */
  readonly #waiting = new Map<number, Buffer>();
  #holder: number | undefined;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(ports: Ports, idleTransactionMs: number) {
    this.#ports = ports;
    this.#idleTransactionMs = idleTransactionMs;
  }

  get inTransaction(): boolean {
    return this.#holder !== undefined;
  }

  query(connection: number, bytes: Buffer): void {
    if (this.#abandoned.has(connection)) this.#refuse(connection, bytes);
    else if (this.#holder === undefined || this.#holder === connection) this.#run(connection, bytes);
    else this.#waiting.set(connection, bytes);
    this.#serveWaiting();
  }

  disconnect(connection: number): void {
    for (const group of [this.#listening, this.#abandoned, this.#waiting]) group.delete(connection);
    if (this.#holder === connection) this.#rollBack();
    this.#serveWaiting();
  }

  #serveWaiting(): void {
    for (const [connection, bytes] of this.#waiting) {
      if (this.#holder !== undefined) break;
      this.#waiting.delete(connection);
      this.#run(connection, bytes);
    }
    if (this.#waiting.size > 0) this.#watchdog ??= setTimeout(() => this.#abandon(), this.#idleTransactionMs);
    else this.#stopWatchdog();
  }

  #run(connection: number, bytes: Buffer): void {
    this.#stopWatchdog();
    // Each connection prepares a named statement once, and another may have prepared it in this session already.
    const name = bytes[0] === wire.FRONTEND.parse ? wire.firstString(bytes) : '';
    const answer = this.#ports.execute(name ? Buffer.concat([wire.closeStatement(name), bytes]) : bytes);

    const notifications: Buffer[] = [];
    for (let start = 0, end = 0; start < answer.length; start = end) {
      end = start + 1 + answer.readInt32BE(start + 1);
      const type = answer[start];
      if (type === wire.BACKEND.notification) notifications.push(answer.subarray(start, end));
      else if (type === wire.BACKEND.readyForQuery) {
        this.#holder = answer[start + wire.HEADER_BYTES] === wire.IDLE ? undefined : connection;
      } else if (type === wire.BACKEND.commandComplete && wire.firstString(answer, start) === 'LISTEN') {
        this.#listening.add(connection);
      }
    }
    if (notifications.length > 0) {
      for (const listener of this.#listening) {
        if (listener !== connection) this.#ports.reply(listener, wire.transferable(notifications));
      }
    }
    this.#ports.reply(connection, answer);
    if (this.#holder === undefined) this.#ports.idle();
  }

  /**
   * Rolls back the transaction that holds the session. It is most likely waiting for a query that is waiting for it.
   */
  #abandon(): void {
    if (this.#holder !== undefined) this.#abandoned.add(this.#holder);
    this.#rollBack();
    this.#ports.fault(ABANDONED);
    this.#serveWaiting();
  }

  #refuse(connection: number, bytes: Buffer): void {
    const isRollback = bytes[0] === wire.FRONTEND.query && wire.firstString(bytes).toLowerCase() === 'rollback';
    if (isRollback) this.#abandoned.delete(connection);
    const answer = isRollback ? wire.ROLLED_BACK : wire.failedTransaction(IDLE_TRANSACTION, ABANDONED);
    this.#ports.reply(connection, wire.transferable([answer]));
  }

  #rollBack(): void {
    this.#stopWatchdog();
    this.#ports.execute(wire.simpleQuery('rollback'));
    this.#holder = undefined;
  }

  #stopWatchdog(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }
}
