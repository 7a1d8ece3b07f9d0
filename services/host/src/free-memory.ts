import { createRequire } from 'node:module';
import type Koffi from 'koffi';

export const FREE_MEMORY_MS = 10_000;

/**
 * Makes the function that gives freed memory back to the system. The GNU C library keeps it otherwise, and compiling
 * the embedded database or ending a thread frees tens of megabytes. Other C libraries need no telling, and lack the call.
 */
export function memoryReleaser(): (() => Promise<void>) | undefined {
  const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
  try {
    const trim = koffi.load('libc.so.6').func('int malloc_trim(size_t pad)');
    return () => new Promise((done) => trim.async(0, () => done()));
  } catch {
    return undefined;
  }
}
