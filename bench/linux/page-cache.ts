// Limits how much of the disk cache the system keeps in memory. It takes Linux, and root for another process's pages.
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import koffi from 'koffi';

/** These two numbers are the same on every architecture that Node runs on. */
const SYS_PIDFD_OPEN = 434;
const SYS_PROCESS_MADVISE = 440;
const MADV_PAGEOUT = 21;
const POSIX_FADV_DONTNEED = 4;

const libc = koffi.load(null);
const pidfdOpen = libc.func('long syscall(long number, long pid, long flags)');
const processMadvise = libc.func(
  'long syscall(long number, long pidfd, void *ranges, long count, long advice, long flags)',
);
const fadvise = libc.func('int posix_fadvise(int fd, int64_t offset, int64_t length, int advice)');

/** Takes every page of the folder's files out of memory, including those that the process has mapped. */
export function dropPages(pid: number, folder: string): void {
  const pidfd = Number(pidfdOpen(SYS_PIDFD_OPEN, pid, 0));
  try {
    for (const line of readFileSync(`/proc/${pid}/maps`, 'utf8').split('\n')) {
      if (!line.includes(folder)) continue;
      const [start = 0n, end = 0n] = line.split(/[- ]/, 2).map((address) => BigInt(`0x${address}`));
      if (processMadvise(SYS_PROCESS_MADVISE, pidfd, BigUint64Array.of(start, end - start), 1, MADV_PAGEOUT, 0) < 0)
        throw new Error(`The server's pages could not be dropped (errno ${koffi.errno()}).`);
    }
  } finally {
    closeSync(pidfd);
  }
  for (const name of readdirSync(folder)) {
    const descriptor = openSync(join(folder, name), 'r');
    fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    closeSync(descriptor);
  }
}

/** The process's own memory. Mapped pages are left out, since the system takes them back when it needs to. */
export function ownMegabytes(pid: number): number {
  return Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** What the process has had to read from the disk itself. */
export function bytesRead(pid: number): number {
  return Number(/^read_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]);
}
