import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than the server takes to notice a new index. */
const NOTICE_MS = 5000;
const POLL_MS = 500;

/** Waits until the server has copied its large sources to the disk cache, as it does after a sync. */
export async function cacheFilled(url: string): Promise<void> {
  await sleep(NOTICE_MS);
  while (/^keystone_index_cache_filling\S* 1$/m.test(await (await fetch(`${url}/metrics`)).text()))
    await sleep(POLL_MS);
}
