// The `text` part is a table of where each piece starts and where the last ends, and then the pieces in UTF-8. Each of a
// segment's files has two: its text, and its locators as JSON, which is empty if it has none.
import { closeSync, openSync, readSync } from 'node:fs';
import type { FileText } from '../file-text.ts';

export interface StoredText {
  readonly text: string;
  readonly locators: FileText['locators'] | null;
}

const PIECES = 2;

export function writeTexts(texts: readonly StoredText[]): Uint8Array {
  const pieces = texts.flatMap(({ text, locators }) => [text, locators ? JSON.stringify(locators) : '']);
  const encoded = pieces.map((piece) => Buffer.from(piece));
  const starts = new Uint32Array(pieces.length + 1);
  starts[0] = starts.byteLength;
  for (const [piece, { length }] of encoded.entries()) starts[piece + 1] = (starts[piece] as number) + length;
  return Buffer.concat([new Uint8Array(starts.buffer), ...encoded]);
}

export function textAt(part: Uint8Array, file: number): string {
  const [start, end] = new Uint32Array(part.buffer, part.byteOffset + file * PIECES * 4, 2);
  return Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString('utf8', start, end);
}

/** Reads one file and nothing else. The calls block, since each costs a fraction of handing it to another thread. */
export function readText(path: string, file: number): StoredText {
  const descriptor = openSync(path, 'r');
  const read = (from: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(descriptor, bytes, 0, length, from) < length) throw new Error(`${path} was cut short.`);
    return bytes;
  };
  try {
    const table = read(file * PIECES * 4, (PIECES + 1) * 4);
    const [start, middle, end] = [table.readUInt32LE(0), table.readUInt32LE(4), table.readUInt32LE(8)];
    const bytes = read(start, end - start);
    const locators = middle < end ? JSON.parse(bytes.toString('utf8', middle - start)) : null;
    return { text: bytes.toString('utf8', 0, middle - start), locators };
  } finally {
    closeSync(descriptor);
  }
}
