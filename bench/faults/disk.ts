import { type SmallDisk, smallDisk, type Teardown, tempFolder } from '@keystone/testkit';
import { inSandbox } from './sandbox.ts';

/** Room for what a long run stores, and for the reserve that Keystone keeps. A tmpfs takes memory only as it fills. */
const MEGABYTES = 512;

/** A small filesystem, or outside a sandbox a plain folder. */
export type Disk = SmallDisk | Pick<SmallDisk, 'path'>;

export async function addDisk(t: Teardown): Promise<Disk> {
  const path = await tempFolder(t);
  return (inSandbox && smallDisk(MEGABYTES, path)) || { path };
}

/** Takes all but `leftBytes` of a disk, as another program might. Gives the way to free it. */
export function fill(disk: Disk, leftBytes = 0): () => void {
  if (!('fill' in disk)) throw new Error(`${disk.path} is not a filesystem of its own.`);
  disk.fill(leftBytes);
  return disk.free;
}
