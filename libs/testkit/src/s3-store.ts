import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { binary, freePort, type RealService, supervise } from './real-services.ts';
import type { Env } from './server-process.ts';

export interface S3Store extends RealService {
  /** The settings that make it a deployment's archive. */
  env: Env;
  /** The folder in which it keeps that archive's objects, as files. */
  files: string;
}

/** rclone's S3 server, which checks each request's signature. */
export async function startS3Store(): Promise<S3Store> {
  const folder = await mkdtemp(join(tmpdir(), 'keystone-s3-'));
  await mkdir(join(folder, 'buckets', 'audit'), { recursive: true });
  const [port, id, secret] = [await freePort(), randomBytes(8).toString('hex'), randomBytes(24).toString('base64')];
  const url = `http://127.0.0.1:${port}`;
  const flags = ['--addr', `127.0.0.1:${port}`, '--auth-key', `${id},${secret}`, '--dir-cache-time', '0s'];
  const server = await supervise({
    url,
    port,
    folder,
    command: binary('rclone'),
    args: ['serve', 's3', join(folder, 'buckets'), ...flags],
    options: { env: { HOME: folder } },
    readyLine: 'Starting s3 server',
    stopSignal: 'SIGKILL',
  });
  const env = {
    KEYSTONE_ARCHIVE: `${url}/audit/old records/`,
    KEYSTONE_ARCHIVE_ACCESS_KEY_ID: id,
    KEYSTONE_ARCHIVE_SECRET_ACCESS_KEY: secret,
  };
  return { ...server, env, files: join(folder, 'buckets', 'audit', 'old records') };
}
