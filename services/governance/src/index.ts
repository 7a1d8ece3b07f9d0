import { BundleWatcher } from './bundle/watcher.ts';
import type { Context, Service } from './context.ts';
import { deleteExpiredOriginals } from './dlp-rescans.ts';
import { Engine, type Governance } from './engine.ts';
import { deleteExpiredRequests } from './grant-requests/asking.ts';
import { announceLapses } from './mirrored-grants.ts';
import { handlers } from './routes.ts';

const LAPSE_SWEEP_MS = 5000;
const REQUESTS_SWEEP_MS = 3_600_000;
const ORIGINALS_SWEEP_MS = 60_000;

export async function createService(context: Context): Promise<Service<Governance>> {
  const engine = await Engine.load();
  const bundles = new BundleWatcher(context, engine);
  await bundles.open();
  return {
    own: { engine, bundles },
    handlers,
    start() {
      context.queue.sweep('policy-bundle', context.settings.policyPollSeconds * 1000, () => bundles.poll());
      context.queue.sweep('lapsed-grants', LAPSE_SWEEP_MS, () => announceLapses(context));
      context.queue.sweep('expired-grant-requests', REQUESTS_SWEEP_MS, () => deleteExpiredRequests(context));
      context.queue.sweep('expired-originals', ORIGINALS_SWEEP_MS, () => deleteExpiredOriginals(context));
    },
  };
}
