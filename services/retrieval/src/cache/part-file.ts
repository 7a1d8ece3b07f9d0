// A cached part on disk is its bytes and their checksum. It is written once and never changed.
import { type FileHandle, open, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { newId } from '@keystone/runtime';

export const TRAILER_BYTES = 4;
export const TEMPORARY_SUFFIX = '.tmp';
/** A smaller file is always read whole: Linux allows a process only about 65,000 mappings. */
export const LARGE_BYTES = 32 * 1024;

/** Not 0, so that a file of zeros does not pass. */
const CHECKSUM_SEED = 1;
const READ_BYTES = 1024 * 1024;
/** Some file systems keep times no finer than this. */
const TIME_STEP_SECONDS = 2;

/** Processes that share the folder never see half a file. */
export async function writePartFile(path: string, ...pieces: Uint8Array[]): Promise<void> {
  // The time is in the past, so that any later write gives the file another.
  const writtenAt = Date.now() / 1000 - TIME_STEP_SECONDS;
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(pieces.reduce((checksum, piece) => crc32(piece, checksum), CHECKSUM_SEED));
  const temporary = `${path}.${newId()}${TEMPORARY_SUFFIX}`;
  try {
    await writeFile(temporary, [...pieces, trailer], { mode: 0o600 });
    await utimes(temporary, writtenAt, writtenAt);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** False if the file is missing or damaged. It reads every byte. */
export async function isSound(path: string): Promise<boolean> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const length = (await file.stat()).size - TRAILER_BYTES;
    if (length < 0) return false;
    const { buffer: trailer } = await file.read(Buffer.alloc(TRAILER_BYTES), 0, TRAILER_BYTES, length);
    return trailer.readUInt32LE(0) === (await checksumOf(file, length));
  } catch {
    return false;
  } finally {
    await file?.close();
  }
}

async function checksumOf(file: FileHandle, length: number): Promise<number> {
  const buffer = Buffer.allocUnsafeSlow(Math.min(length, READ_BYTES));
  let checksum = CHECKSUM_SEED;
  for (let at = 0; at < length; at += buffer.length) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, length - at), at);
    checksum = crc32(buffer.subarray(0, bytesRead), checksum);
  }
  return checksum;
}
