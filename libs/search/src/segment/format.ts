import { crc32 } from 'node:zlib';

/**
 * The layout of the `words` part. Segments of another layout stop answering until they are rebuilt, so for a change to
 * chunking or roles raise the part's version in `parts.ts` instead.
 */
export const INDEX_FORMAT = 6;

const MAGIC = 0x4753_534b;

/** The part is a header (magic, format, checksum, each table's length in bytes), then these tables, padded to 4 bytes. */
export interface Tables {
  /** An open-addressed hash table of term numbers; 0 is an empty slot. */
  readonly slots: Int32Array;
  /** A row of `Term` for each term, and one more that closes the last term's postings. */
  readonly terms: Int32Array;
  /** For each term, its chunks in order (its files, for a path term), packed as `Posting` says. */
  readonly postings: Int32Array;
  /** A row of `File` for each file, and one more that closes the last. */
  readonly files: Int32Array;
  /** A row of `ChunkRow` for each chunk, and one more that closes the last. */
  readonly chunks: Int32Array;
  /** Each chunk's file, and its length in terms: apart from the rows, because every posting reads them. */
  readonly chunkFiles: Int32Array;
  readonly chunkLengths: Int32Array;
  /** Where each string starts in `strings`, and where the last ends. String 0 is empty. */
  readonly stringStarts: Int32Array;
  readonly strings: Uint8Array;
  /** Each chunk's term numbers in order. Phrases are ranked from it, without reading any text. */
  readonly sequence: Uint16Array | Int32Array;
}

export const Term = { key: 0, firstPosting: 1, fileCount: 2, width: 3 } as const;
export const File = { path: 0, contentId: 1, firstChunk: 2, length: 3, role: 4, nameParts: 5, width: 6 } as const;
export const ChunkRow = {
  startLine: 0,
  endLine: 1,
  start: 2,
  end: 3,
  heading: 4,
  textHash: 5,
  sequenceStart: 6,
  traits: 7,
  width: 8,
} as const;
export const Trait = { declares: 1, boilerplate: 2, commentary: 4, raises: 8, test: 16, continues: 32 } as const;

/** A posting is `target << shift | flags | count`. */
export const Posting = {
  shift: 8,
  countMask: 0b1_1111,
  /** Part of a name declared in the chunk; for a path term, part of the file's own name. */
  inName: 0b10_0000,
  /** Part of the chunk's heading. */
  inHeading: 0b100_0000,
  /** For a path term, the whole of the file's own name. */
  isName: 0b1000_0000,
} as const;

export const MAX_NARROW_TERMS = 0x1_0000;

const ORDER = [
  'slots',
  'terms',
  'postings',
  'files',
  'chunks',
  'chunkFiles',
  'chunkLengths',
  'stringStarts',
  'strings',
  'sequence',
] as const satisfies readonly (keyof Tables)[];
const CHECKSUM_WORD = 2;
const HEADER_WORDS = CHECKSUM_WORD + 1 + ORDER.length;

/**
 * A checksum of the bytes that follow it. The tables are read unchecked, and a damaged one could make a search loop for
 * ever.
 */
function checksumOf(bytes: Uint8Array): number {
  return crc32(bytes.subarray((CHECKSUM_WORD + 1) * 4)) | 0;
}

function padded(length: number): number {
  return Math.ceil(length / 4) * 4;
}

export function writeTables(tables: Tables): Uint8Array {
  const header = Int32Array.of(MAGIC, INDEX_FORMAT, 0, ...ORDER.map((name) => tables[name].byteLength));
  const parts = [header, ...ORDER.map((name) => tables[name])];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + padded(part.byteLength), 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength), offset);
    offset += padded(part.byteLength);
  }
  new Int32Array(bytes.buffer)[CHECKSUM_WORD] = checksumOf(bytes);
  return bytes;
}

/** Views of the blob's own memory, unless it is not aligned for them. Only the header of a `verified` one is read. */
export function readTables(blob: Uint8Array, verified: boolean): Tables {
  const bytes = blob.byteOffset % 4 === 0 ? blob : new Uint8Array(blob);
  const header = new Int32Array(bytes.buffer, bytes.byteOffset, Math.min(HEADER_WORDS, bytes.length >> 2));
  const lengths = [...header.subarray(CHECKSUM_WORD + 1)];
  const sizeBefore = (table: number): number =>
    lengths.slice(0, table).reduce((sum, length) => sum + padded(length), HEADER_WORDS * 4);
  const isWhole =
    sizeBefore(ORDER.length) === bytes.length && (verified || header[CHECKSUM_WORD] === checksumOf(bytes));
  if (header[0] !== MAGIC || header[1] !== INDEX_FORMAT || !isWhole) {
    throw new Error(`This is not a whole index segment of format ${INDEX_FORMAT}. Sync its source to rebuild it.`);
  }
  const place = (name: keyof Tables, width: number): [ArrayBufferLike, number, number] => {
    const table = ORDER.indexOf(name);
    return [bytes.buffer, bytes.byteOffset + sizeBefore(table), (lengths[table] ?? 0) / width];
  };
  const words = (name: keyof Tables): Int32Array => new Int32Array(...place(name, 4));
  const terms = words('terms');
  const narrow = terms.length / Term.width - 1 <= MAX_NARROW_TERMS;
  return {
    slots: words('slots'),
    terms,
    postings: words('postings'),
    files: words('files'),
    chunks: words('chunks'),
    chunkFiles: words('chunkFiles'),
    chunkLengths: words('chunkLengths'),
    stringStarts: words('stringStarts'),
    strings: new Uint8Array(...place('strings', 1)),
    sequence: narrow ? new Uint16Array(...place('sequence', 2)) : words('sequence'),
  };
}
