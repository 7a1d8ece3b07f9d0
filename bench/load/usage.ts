// What processes have used, from /proc, so on Linux only.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;
const PAGE_BYTES = Number(execFileSync('getconf', ['PAGESIZE']));

interface Stat {
  pid: number;
  parent: number;
  ticks: number;
  /** Resident. */
  pages: number;
}

function statOf(pid: string): Stat[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // Its own user and system time, and those of the children that have ended.
    const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
    return [{ pid: Number(pid), parent: Number(fields[1]), ticks, pages: Number(fields[21]) }];
  } catch {
    // It ended between the listing and the read.
    return [];
  }
}

const processes = (): Stat[] => readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? statOf(name) : []));

/** The CPU time of each process with its children, which for Postgres are its connections. */
export function cpuMs(pids: readonly (number | undefined)[]): number[] {
  const all = processes();
  return pids.map((root) =>
    all.reduce((sum, { pid, parent, ticks }) => (pid === root || parent === root ? sum + ticks * TICK_MS : sum), 0),
  );
}

/** The CPU time that each process spent while `work` ran. */
export async function withCpu<Result>(
  pids: readonly (number | undefined)[],
  work: () => Promise<Result>,
): Promise<[Result, number[]]> {
  const before = cpuMs(pids);
  const result = await work();
  return [result, cpuMs(pids).map((after, index) => after - (before[index] as number))];
}

export function residentMegabytes(pid: number | undefined): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** With the processes that it has started, such as the parser of documents. */
export function residentMegabytesWithChildren(root: number | undefined): number {
  const family = processes().filter(({ pid, parent }) => pid === root || parent === root);
  return family.reduce((sum, { pages }) => sum + pages * PAGE_BYTES, 0) / 2 ** 20;
}

export function machine(): string {
  const load = loadavg().map((average) => average.toFixed(1));
  return `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${load.join(', ')}.`;
}

export function figure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function tableHead(...columns: string[]): string {
  return `${tableRow(...columns)}\n|${'---|'.repeat(columns.length)}`;
}

/** Numbers are rounded. */
export function tableRow(...cells: (string | number)[]): string {
  return `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`;
}
