import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A filesystem of its own, which a test may fill. */
export interface SmallDisk {
  path: string;
  /** Takes all the free space but `leaveBytes`, as another program would. */
  fill(leaveBytes?: number): void;
  /** Gives back what `fill` took. */
  free(): void;
  unmount(): void;
}

/** Mounts a tmpfs on a new folder, or on `path`. It gives undefined where this user may not mount one. */
export function smallDisk(megabytes: number, path?: string): SmallDisk | undefined {
  const folder = path ?? mkdtempSync(join(tmpdir(), 'keystone-disk-'));
  const removeFolder = (): void => void (path ?? rmdirSync(folder));
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', folder]).status !== 0) {
    removeFolder();
    return undefined;
  }
  const fillers: string[] = [];
  return {
    path: folder,
    fill(leaveBytes = 0) {
      const filler = join(folder, `filler-${fillers.length}`);
      fillers.push(filler);
      const { bavail, bsize } = statfsSync(folder);
      const blocks = Math.max(0, bavail - Math.ceil(leaveBytes / bsize));
      // It fails if the server writes meanwhile, and the disk is then full all the same.
      spawnSync('dd', ['if=/dev/zero', `of=${filler}`, `bs=${bsize}`, `count=${blocks}`]);
    },
    free() {
      for (const filler of fillers.splice(0)) rmSync(filler, { force: true });
    },
    unmount() {
      execFileSync('umount', ['--lazy', folder]);
      removeFolder();
    },
  };
}
