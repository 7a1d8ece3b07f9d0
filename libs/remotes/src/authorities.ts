import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import type { Settings } from '@keystone/contracts';

/** The usual certificate authorities plus the operator's, as PEM. Without `KEYSTONE_CA_FILE`, Node's defaults apply. */
export function trustedAuthorities({ caFile }: Pick<Settings, 'caFile'>): string[] | undefined {
  if (caFile === undefined) return undefined;
  // A list replaces all of Node's defaults, and `rootCertificates` lacks these. Node too passes over a missing file.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const files = extra && existsSync(extra) ? [extra, caFile] : [caFile];
  return [...rootCertificates, ...files.map((file) => readFileSync(file, 'utf8'))];
}
