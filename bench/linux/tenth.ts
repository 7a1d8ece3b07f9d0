import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';

/** Copies every tenth file of `folder` to `target`, unless an earlier run has. */
export async function copyTenth(folder: string, target: string): Promise<void> {
  if (existsSync(target)) return;
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.flatMap((entry) =>
    entry.isFile() ? relative(folder, join(entry.parentPath, entry.name)) : [],
  );
  const partial = `${target}.partial`;
  for (const path of paths.sort().filter((_, place) => place % 10 === 9)) {
    await mkdir(dirname(join(partial, path)), { recursive: true });
    await copyFile(join(folder, path), join(partial, path));
  }
  await rename(partial, target);
}
