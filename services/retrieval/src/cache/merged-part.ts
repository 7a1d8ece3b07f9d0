// A `merged` part is the length of a header, the header, and one `words` part made of those of several segments.
import { mergeSegments, openSegment, type Segment } from '@keystone/search';
import { openPart, readAhead } from './open-part.ts';
import { writePartFile } from './part-file.ts';

export const MERGED_SUFFIX = '.merged';

/** One of the segments that were merged. Its files are numbered from `firstFile` on. */
export interface Member {
  readonly id: string;
  readonly firstFile: number;
  readonly fileCount: number;
}

/** Runs in a worker thread. Each of `parts` is a segment's id and the path of its `words` part. */
export function mergeWords({ path, parts }: { path: string; parts: [id: string, path: string][] }): Promise<void> {
  const members: Member[] = [];
  let firstFile = 0;
  const segments = parts.map(([id, from]) => {
    const segment = openSegment(openPart(from, { whole: true }).bytes);
    members.push({ id, firstFile, fileCount: segment.fileCount });
    firstFile += segment.fileCount;
    return segment;
  });
  const json = JSON.stringify(members);
  const header = Buffer.alloc(4 + Math.ceil(Buffer.byteLength(json) / 4) * 4, ' ');
  header.writeUInt32LE(header.length);
  header.write(json, 4);
  return writePartFile(path, header, mergeSegments(segments));
}

function headerOf({ buffer, byteOffset }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, new DataView(buffer, byteOffset).getUint32(0, true));
}

export function membersOf(merged: Uint8Array): Member[] {
  return JSON.parse(headerOf(merged).toString('utf8', 4));
}

/** The index in a cached `words` or `merged` part. The cache has a checksum of its own. */
export function openWords(path: string, bytes: Uint8Array): Segment {
  return path.endsWith(MERGED_SUFFIX)
    ? openSegment(bytes.subarray(headerOf(bytes).length), { verified: true, readAhead })
    : openSegment(bytes, { verified: true });
}
