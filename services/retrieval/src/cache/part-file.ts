// A cached part on disk is its bytes, their checksum and the time of writing. It is written once and never changed.
import { type FileHandle, open, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { newId } from '@keystone/runtime';

export const TRAILER_BYTES = 8;
export const TEMPORARY_SUFFIX = '.tmp';
/** A smaller file is always read whole: Linux allows a process only about 65,000 mappings. */
export const LARGE_BYTES = 32 * 1024;

/** Not 0, so that a file of zeros does not pass. */
const CHECKSUM_SEED = 1;
const READ_BYTES = 1024 * 1024;
/** Some file systems keep times no finer than this. */
const TIME_STEP_SECONDS = 2;

export interface PartFile {
  readonly size: number;
  /** Its checksum has been compared with its bytes. */
  readonly verified: boolean;
}

/** Processes that share the folder never see half a file. */
export async function writePartFile(path: string, ...pieces: Uint8Array[]): Promise<PartFile> {
  // The time is in the past, so that any later write gives the file another.
  const writtenAt = (Math.floor(Date.now() / 1000 / TIME_STEP_SECONDS) - 1) * TIME_STEP_SECONDS;
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(pieces.reduce((checksum, piece) => crc32(piece, checksum), CHECKSUM_SEED));
  trailer.writeUInt32LE(writtenAt, 4);
  const size = pieces.reduce((sum, { length }) => sum + length, TRAILER_BYTES);
  const temporary = `${path}.${newId()}${TEMPORARY_SUFFIX}`;
  try {
    // A large file is used before it is verified, so a power cut must not leave it with holes.
    await writeFile(temporary, [...pieces, trailer], { mode: 0o600, flush: size >= LARGE_BYTES });
    await utimes(temporary, writtenAt, writtenAt);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
  return { size, verified: true };
}

/**
 * Undefined if the file is missing or damaged. A large file that nothing has written to since it was made is taken on
 * trust, unless `thorough` is set, so that a query after a restart reads no more of it than any other query does.
 */
export async function checkPartFile(path: string, thorough = false): Promise<PartFile | undefined> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const { size, mtimeMs } = await file.stat();
    const length = size - TRAILER_BYTES;
    if (length < 0) return undefined;
    const { buffer: trailer } = await file.read(Buffer.alloc(TRAILER_BYTES), 0, TRAILER_BYTES, length);
    if (!thorough && size >= LARGE_BYTES && trailer.readUInt32LE(4) * 1000 === mtimeMs)
      return { size, verified: false };
    return trailer.readUInt32LE(0) === (await checksumOf(file, length)) ? { size, verified: true } : undefined;
  } catch {
    return undefined;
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
