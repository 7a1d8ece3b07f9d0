import { statfs } from 'node:fs/promises';
import { totalmem } from 'node:os';
import type { Settings } from '@keystone/contracts';

const MB = 1024 * 1024;
/** The rest of the memory is left to the system, which keeps the index's pages in it. Node's heap sets the upper bound. */
const MEMORY = { share: 1 / 8, least: 64 * MB, most: 1024 * MB };
const DISK_SHARE = 1 / 4;
/** For a process with no data folder yet, whose volume is unknown. */
const USUAL_DISK_BYTES = 8192 * MB;

export interface CacheSizes {
  readonly memoryBytes: number;
  readonly diskBytes: number;
}

/** The container's limit, or else the machine's memory. Without a limit, Node gives 0, nothing or a huge number. */
function availableMemory(): number {
  return Math.min(process.constrainedMemory() || Infinity, totalmem());
}

/** As set, or else in proportion to the machine. */
export async function cacheSizes(settings: Settings, memory = availableMemory()): Promise<CacheSizes> {
  const ofVolume = await statfs(settings.dataDir).then(
    ({ blocks, bsize }) => Math.ceil(blocks * bsize * DISK_SHARE),
    () => 0,
  );
  const ofMemory = Math.min(MEMORY.most, Math.max(MEMORY.least, Math.ceil(memory * MEMORY.share)));
  return {
    memoryBytes: settings.retrievalCacheBytes ?? ofMemory,
    diskBytes: settings.retrievalDiskCacheBytes ?? (ofVolume || USUAL_DISK_BYTES),
  };
}
