import { createHash } from 'node:crypto';

/** The files of one segment that a request may see. */
export class FileMask {
  /** One byte for each file, by its number: 1 if it is visible. Files beyond the end are hidden. */
  readonly bytes: Uint8Array;
  #key: string | undefined;
  #hidden: number[] | undefined;

  /** The bytes must not change afterwards. */
  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  static of(fileCount: number, isVisible: (file: number) => boolean): FileMask {
    return new FileMask(Uint8Array.from({ length: fileCount }, (_, file) => Number(isVisible(file))));
  }

  has(file: number): boolean {
    return this.bytes[file] === 1;
  }

  /** The numbers of the hidden files, short of those beyond the end. */
  get hidden(): readonly number[] {
    if (!this.#hidden) {
      this.#hidden = [];
      for (let file = this.bytes.indexOf(0); file >= 0; file = this.bytes.indexOf(0, file + 1)) this.#hidden.push(file);
    }
    return this.#hidden;
  }

  /** Equal masks have equal keys, so that statistics can be cached across requests. */
  get key(): string {
    this.#key ??= createHash('sha256').update(this.bytes).digest('base64');
    return this.#key;
  }
}
