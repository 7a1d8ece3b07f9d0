// The `text` part is a table of where each piece starts and where the last ends, and then the pieces. Each of a
// segment's files has two: its text in UTF-8, and its locators as JSON, if it has any, followed by a checksum of its own.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { FileText } from '../file-text.ts';

export interface StoredText {
  readonly text: string;
  readonly locators: FileText['locators'] | null;
}

const PIECES = 2;
const CHECKSUM_BYTES = 4;
/** Where a file's pieces start, and where they end. */
const ROW_BYTES = (PIECES + 1) * 4;

/** It covers the file's row too, since a wrong place in the table could lead to a file that the caller may not see. */
function checksumOf(row: Uint8Array, pieces: Uint8Array): number {
  return crc32(pieces, crc32(row));
}

export function writeTexts(texts: readonly StoredText[]): Uint8Array {
  const room = ' '.repeat(CHECKSUM_BYTES);
  const pieces = texts.flatMap(({ text, locators }) => [text, (locators ? JSON.stringify(locators) : '') + room]);
  const encoded = pieces.map((piece) => Buffer.from(piece));
  const starts = new Uint32Array(pieces.length + 1);
  starts[0] = starts.byteLength;
  for (const [piece, { length }] of encoded.entries()) starts[piece + 1] = (starts[piece] as number) + length;
  const part = Buffer.concat([new Uint8Array(starts.buffer), ...encoded]);
  for (let piece = 0; piece < pieces.length; piece += PIECES) {
    const end = (starts[piece + PIECES] as number) - CHECKSUM_BYTES;
    const row = part.subarray(piece * 4, piece * 4 + ROW_BYTES);
    part.writeUInt32LE(checksumOf(row, part.subarray(starts[piece], end)), end);
  }
  return part;
}

export function textAt(part: Uint8Array, file: number): string {
  const [start, end] = new Uint32Array(part.buffer, part.byteOffset + file * PIECES * 4, 2);
  return Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString('utf8', start, end);
}

/**
 * Reads one file and nothing else, or gives undefined if it is damaged. The calls block, since each costs a fraction of
 * handing it to another thread.
 */
export function readText(path: string, file: number): StoredText | undefined {
  const descriptor = openSync(path, 'r');
  const read = (from: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    readSync(descriptor, bytes, 0, length, from);
    return bytes;
  };
  try {
    const row = read(file * PIECES * 4, ROW_BYTES);
    const [start, middle, end] = [row.readUInt32LE(0), row.readUInt32LE(4), row.readUInt32LE(8)];
    const length = end - start - CHECKSUM_BYTES;
    if (length < 0 || end > fstatSync(descriptor).size) return undefined;
    const bytes = read(start, end - start);
    if (bytes.readUInt32LE(length) !== checksumOf(row, bytes.subarray(0, length))) return undefined;
    const locators = middle - start < length ? JSON.parse(bytes.toString('utf8', middle - start, length)) : null;
    return { text: bytes.toString('utf8', 0, middle - start), locators };
  } finally {
    closeSync(descriptor);
  }
}
