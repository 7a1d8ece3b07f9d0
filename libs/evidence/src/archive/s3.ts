import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Settings } from '@keystone/contracts';
import { operatorFetch, proxyFault } from '@keystone/remotes';
import { sha256 } from '@keystone/runtime';
import { AwsV4Signer } from 'aws4fetch';
import { type Archive, TIMEOUT_MS, unavailable } from './archive.ts';

/** S3 answers 500 or 503, or drops a connection, now and then. It expects its clients to try again. */
const RETRY_AFTER_MS = [100, 500];

interface Answer {
  status: number;
  body: Buffer;
}

/** `s3://` means Amazon's own. Its certificate does not cover a bucket with a dot, so that goes in the path. */
export function addressOf(location: string, region: string): string {
  const [, bucket, prefix = ''] = /^s3:\/\/([^/]+)(.*)/.exec(location) ?? [];
  const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  const amazon = bucket && `https://${bucket.includes('.') ? `${host}/${bucket}` : `${bucket}.${host}`}${prefix}`;
  return (amazon ?? location).replace(/\/+$/, '');
}

const errorCode = ({ body }: Answer): string | undefined => /<Code>(\w{1,60})<\/Code>/.exec(body.toString())?.[1];

const isAbsent = (answer: Answer): boolean => answer.status === 404 && errorCode(answer) === 'NoSuchKey';

/** S3 gives the status 400 to an upload that stalled. */
const isPassing = (answer: Answer): boolean =>
  answer.status >= 500 || answer.status === 429 || (answer.status === 400 && errorCode(answer) === 'RequestTimeout');

/** `fetch` reports a failure of the network as a `TypeError`. A timeout has already taken long enough. */
function unlessDropped(error: Error): undefined {
  if (!(error.cause instanceof TypeError)) throw error;
}

function accepted(answer: Answer): Buffer {
  if (answer.status >= 200 && answer.status < 300) return answer.body;
  throw unavailable(`The archive's store answered ${[answer.status, errorCode(answer) ?? []].flat().join(' ')}.`);
}

export function s3Archive(location: string, settings: Settings): Archive {
  const { archiveRegion: region, archiveAccessKeyId: accessKeyId, archiveSecretAccessKey: secretAccessKey } = settings;

  async function send(method: string, name: string, body?: Buffer): Promise<Answer> {
    if (!accessKeyId || !secretAccessKey)
      throw unavailable('KEYSTONE_ARCHIVE_ACCESS_KEY_ID and KEYSTONE_ARCHIVE_SECRET_ACCESS_KEY are not both set.');
    const { url, headers } = await new AwsV4Signer({
      ...{ service: 's3', region, accessKeyId, secretAccessKey, method },
      url: `${addressOf(location, region)}/${name}`,
      // A bucket with Object Lock refuses an upload that has no checksum.
      headers: {
        'x-amz-content-sha256': sha256(body ?? ''),
        ...(body && { 'content-md5': hash('md5', body, 'base64') }),
      },
    }).sign();
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await operatorFetch(settings)(url, { method, headers, body, signal, redirect: 'manual' });
      return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
    } catch (error) {
      const { name, cause } = error as Error & { cause?: { code?: string } };
      throw unavailable(`The archive's store did not answer (${proxyFault(error) ?? cause?.code ?? name}).`, error);
    }
  }

  async function request(method: string, name: string, body?: Buffer): Promise<Answer> {
    for (const pause of RETRY_AFTER_MS) {
      const answer = await send(method, name, body).catch(unlessDropped);
      if (answer && !isPassing(answer)) return answer;
      await setTimeout(pause);
    }
    return send(method, name, body);
  }

  return {
    async put(name, bytes) {
      accepted(await request('PUT', name, bytes));
    },
    async get(name) {
      const answer = await request('GET', name);
      return isAbsent(answer) ? undefined : accepted(answer);
    },
    async remove(name) {
      const answer = await request('DELETE', name);
      if (!isAbsent(answer)) accepted(answer);
    },
  };
}
