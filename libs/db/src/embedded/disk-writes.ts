import type { Extension } from '@electric-sql/pglite';
import { spendBallast } from './ballast.ts';

/** Emscripten's numbers for ENOSPC and EDQUOT. */
const NO_SPACE = [51, 19];

interface EmscriptenFiles {
  write(stream: { path: string }, buffer: Int8Array, offset: number, length: number, position?: number): number;
}

/** Passes every write of Postgres to the disk whole, spending the ballast if need be, and counts those to its log. */
export class DiskWrites {
  /** Bytes written to the write-ahead log since the owner last reset this. */
  logBytes = 0;
  readonly #dataDir: string;

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
  }

  /** As an extension it is in place before Postgres starts, so recovery after a crash may use the ballast too. */
  get extension(): Extension {
    const install = ({ FS }: { FS: unknown }): void => this.#intercept(FS as EmscriptenFiles);
    return {
      name: 'disk-writes',
      setup: async (_pglite, options) => ({ emscriptenOpts: { ...options, preRun: [...options.preRun, install] } }),
    };
  }

  #intercept(files: EmscriptenFiles): void {
    const write = files.write.bind(files);
    files.write = (stream, buffer, offset, length, position) => {
      if (stream.path.includes('/pg_wal/')) this.logBytes += length;
      for (let done = 0; done < length; ) {
        try {
          done += write(
            stream,
            buffer,
            offset + done,
            length - done,
            position === undefined ? position : position + done,
          );
        } catch (error) {
          if (!NO_SPACE.includes((error as { errno: number }).errno) || !spendBallast(this.#dataDir)) throw error;
        }
      }
      return length;
    };
  }
}
