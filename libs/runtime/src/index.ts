export { withDeadline } from './deadline.ts';
export { distFile } from './dist-file.ts';
export { decryptEnvelope, encryptEnvelope } from './envelope.ts';
export { exitProcess } from './exit.ts';
export { FairQueue } from './fair-queue.ts';
export { newId, newToken, sha256 } from './ids.ts';
export { isWithin } from './paths.ts';
export { isReachable, watchPeer } from './reachable.ts';
export { type Encrypted, Vault } from './vault.ts';
