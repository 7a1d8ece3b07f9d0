import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES } from '@keystone/contracts';
import {
  callTool,
  eventually,
  freePort,
  operatorOf,
  outcome,
  ownDeployment,
  serverProcess,
  startRelay,
  topology,
  withoutRelay,
} from '@keystone/testkit';
import t from 'tap';

const skip = topology === 'split' ? withoutRelay : 'needs the split topology';

t.test('a replica that its peers cannot reach is given up, and left out until they can', { skip }, async (t) => {
  const deployment = await ownDeployment(t, {
    processes: [SERVICE_NAMES.filter((name) => name !== 'retrieval'), ['retrieval']],
    // So that no time-out is what ends a wait.
    env: { KEYSTONE_SERVICE_TIMEOUT_MS: '3600000' },
  });
  const owner = await operatorOf(deployment);
  const ask = () => outcome(owner.api.retrieve({ query: 'refund' }));

  // The second replica still reaches Postgres, so its heartbeats go on.
  const port = await freePort();
  const relay = await startRelay(t, port);
  const log = `${deployment.logFile}.second`;
  const env = { ...deployment.env, KEYSTONE_ADVERTISE_URL: `http://127.0.0.1:${relay.port}` };
  const second = serverProcess(port, ['retrieval'], env, log);
  t.teardown(() => second.kill());
  await second.start();
  const served = async () => (await readFile(log, 'utf8')).split('/api/v1/context/retrieve').length - 1;
  await eventually(async () => (await ask()) === 'ok' && (await served()) > 0, 'the second replica to serve');

  await relay.cut();
  // Replicas take turns, so one of each pair goes to the lost one: forwarded over REST, and called by the tool.
  const forwarded = [ask(), ask()];
  await Promise.race(forwarded);
  const called = [1, 2].map(() => callTool(owner, 'keystone_context_retrieve', { query: 'refund' }));
  t.same((await Promise.all(forwarded)).sort(), ['503 service.unavailable', 'ok']);
  t.match((await Promise.all(called)).map(({ isError }) => isError).sort(), [false]);

  // This outlasts the five seconds for which any failure keeps a replica out.
  const outcomes = new Set();
  for (const until = Date.now() + 6000; Date.now() < until; await sleep(100)) outcomes.add(await ask());
  t.same([...outcomes], ['ok']);

  const before = await served();
  relay.heal();
  await eventually(async () => (await ask()) === 'ok' && (await served()) > before + 3, 'it to serve again');
});
