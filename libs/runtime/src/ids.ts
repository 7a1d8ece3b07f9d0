import { hash, randomBytes, randomUUID } from 'node:crypto';

/** An opaque, unguessable id. It holds no underscore, so it can stand between underscores in a token. */
export function newId(): string {
  return randomUUID();
}

/** A bearer secret: a prefix that scanners can recognise, then 256 random bits. */
export function newToken(prefix: string): string {
  return `${prefix}${randomBytes(32).toString('base64url')}`;
}

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}
