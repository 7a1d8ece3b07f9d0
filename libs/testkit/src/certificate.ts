import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Teardown } from './deployment.ts';
import { tempFolder } from './sources.ts';

/** A certificate for these names, which is its own authority. `file` holds it, for KEYSTONE_CA_FILE. It needs openssl. */
export async function selfSigned(
  t: Teardown,
  ...names: string[]
): Promise<{ key: string; cert: string; file: string }> {
  const folder = await tempFolder(t);
  const [keyFile, file] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
  const subject = ['-subj', `/CN=${names[0]}`, '-addext', `subjectAltName=${names.map((name) => `DNS:${name}`)}`];
  execFileSync('openssl', [...request, ...subject, '-keyout', keyFile, '-out', file], { stdio: 'ignore' });
  return { key: readFileSync(keyFile, 'utf8'), cert: readFileSync(file, 'utf8'), file };
}
