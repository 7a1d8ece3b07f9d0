import { setTimeout as sleep } from 'node:timers/promises';

const CHECK_MS = 20;
const CHECKS = 100;

/**
 * `process.exit` waits for every file operation, and one on a network volume that is down may never return. So if one
 * is still pending after two seconds, the process kills itself.
 */
export async function exitProcess(code: number): Promise<never> {
  for (let checks = 0; process.getActiveResourcesInfo().some((name) => name.startsWith('FSReq')); checks++) {
    if (checks < CHECKS) await sleep(CHECK_MS);
    else {
      process.kill(process.pid, 'SIGKILL');
      break;
    }
  }
  process.exit(code);
}
