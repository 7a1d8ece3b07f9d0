import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '@keystone/contracts';
import { downloadFetch, type NetworkSettings } from '@keystone/remotes';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { ModelError } from '../model-error.ts';
import {
  DEFAULT_MODEL,
  filesToUse,
  isIntact,
  MANIFEST_FILE,
  type Manifest,
  type ModelFile,
  readManifest,
} from './model-files.ts';

export interface Download {
  settings: NetworkSettings & Pick<Settings, 'modelHubUrl'>;
  /** `owner/name` on the hub. */
  name: string;
  folder: string;
  signal: AbortSignal;
  onProgress(bytes: { done: number; total: number }): void;
}

type Get = (path: string, headers?: Record<string, string>) => Promise<Response>;

const LOCK_POLL_MS = 250;
/** A connection that is silent for this long is given up, and the download resumes later. */
const SILENCE_MS = 60_000;
/** The hub answers so for a name that is unknown, private or gated. */
const NOT_SERVED = [401, 403, 404];
const PARTIAL_CONTENT = 206;

const Listing = z.array(
  z.object({ path: z.string(), size: z.int(), oid: z.string(), lfs: z.object({ oid: z.string() }).optional() }),
);

/** Makes `folder` hold the model, whole. The network is used only for files that are missing or damaged. */
export async function download(request: Download): Promise<void> {
  const { settings, name, folder, signal, onProgress } = request;
  const missingOf = async ({ files }: Manifest): Promise<ModelFile[]> => {
    const intact = await Promise.all(files.map((file) => isIntact(join(folder, file.path), file)));
    return files.filter((_, index) => !intact[index]);
  };
  const pinned = async (): Promise<Manifest | undefined> =>
    name === DEFAULT_MODEL.name ? DEFAULT_MODEL : readManifest(folder);
  // This comes before the lock, so that a folder which holds the model may be read-only.
  const known = await pinned();
  if (known && (await missingOf(known)).length === 0) return;

  await mkdir(folder, { recursive: true });
  const release = await lockFolder(request);
  const fetch = downloadFetch(settings, SILENCE_MS);
  const get: Get = async (path, headers) => {
    const response = await fetch(`${settings.modelHubUrl}/${path}`, { headers, signal });
    if (response.ok) return response;
    await response.body?.cancel();
    const reason = NOT_SERVED.includes(response.status) ? 'has no public model of that name' : 'is failing';
    throw new ModelError(`Could not download ${name}: ${settings.modelHubUrl} ${reason} (${response.status}).`);
  };
  try {
    const manifest = (await pinned()) ?? (await latestRevision(name, get));
    await writeFile(join(folder, `${MANIFEST_FILE}.part`), JSON.stringify(manifest, null, 2));
    await rename(join(folder, `${MANIFEST_FILE}.part`), join(folder, MANIFEST_FILE));
    const missing = await missingOf(manifest);
    const total = sizeOf(manifest.files);
    for (const [index, file] of missing.entries()) {
      const before = total - sizeOf(missing.slice(index));
      const address = `${name}/resolve/${manifest.revision}/${file.path}`;
      await downloadFile(get, address, join(folder, file.path), file, (bytes) =>
        onProgress({ done: before + bytes, total }),
      );
    }
  } catch (error) {
    if (error instanceof ModelError) throw error;
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new ModelError(`Could not download ${name} from ${settings.modelHubUrl} into ${folder}: ${message}.`);
  } finally {
    await release().catch(() => undefined);
  }
}

function sizeOf(files: readonly ModelFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** Services that share the folder take turns. One that waits reports how far the other has come. */
async function lockFolder({ folder, signal, onProgress }: Download): Promise<() => Promise<void>> {
  for (;;) {
    try {
      // A lost lock can spoil a file, which its checksum then shows.
      return await lock(folder, { onCompromised: () => undefined });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    }
    const files = (await readManifest(folder))?.files ?? [];
    let done = 0;
    for (const { path } of files)
      done += (await bytesIn(join(folder, `${path}.part`))) || (await bytesIn(join(folder, path)));
    onProgress({ done, total: sizeOf(files) });
    await sleep(LOCK_POLL_MS, undefined, { signal });
  }
}

async function bytesIn(file: string): Promise<number> {
  return (await stat(file).catch(() => undefined))?.size ?? 0;
}

async function latestRevision(name: string, get: Get): Promise<Manifest> {
  const { sha: revision } = z.object({ sha: z.string() }).parse(await (await get(`api/models/${name}`)).json());
  const listing = Listing.parse(await (await get(`api/models/${name}/tree/${revision}?recursive=true`)).json());
  const used = filesToUse(name, (wanted) => listing.some(({ path }) => path === wanted));
  const files = listing
    .filter(({ path }) => used.includes(path))
    .map(({ path, size, oid, lfs }) => ({ path, size, checksum: lfs?.oid ?? oid }));
  return { name, revision, files };
}

/** Goes on from what an earlier attempt left. The file gets its name only once its checksum is right. */
async function downloadFile(
  get: Get,
  address: string,
  target: string,
  file: ModelFile,
  onBytes: (bytes: number) => void,
): Promise<void> {
  const part = `${target}.part`;
  await mkdir(dirname(target), { recursive: true });
  let bytes = await bytesIn(part);
  if (bytes < file.size) {
    const response = await get(address, bytes > 0 ? { range: `bytes=${bytes}-` } : {});
    if (response.status !== PARTIAL_CONTENT) bytes = 0;
    const output = createWriteStream(part, { flags: bytes > 0 ? 'a' : 'w' });
    await pipeline(async function* () {
      for await (const piece of response.body ?? []) {
        bytes += piece.length;
        yield piece;
        if (bytes > file.size) return;
        onBytes(bytes);
      }
    }, output);
  }
  if (await isIntact(part, file)) return rename(part, target);
  await rm(part);
  throw new ModelError(`The download of ${address} is damaged: its checksum is wrong.`);
}
