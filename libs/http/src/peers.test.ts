import { once } from 'node:events';
import { createServer } from 'node:http';
import { systemCaller } from '@keystone/contracts';
import t from 'tap';
import { Dispatcher } from './dispatcher.ts';

/** The replicas that were put last, once `interrupt` has ended a call that a replica was working on. */
async function putLast(t, interrupt) {
  const caller = new AbortController();
  const server = createServer((request) => interrupt(caller, request.socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const failed = [];
  const urlsOf = async () => [`http://127.0.0.1:${server.address().port}`];
  const dispatcher = new Dispatcher({ fetch, urlsOf, failed: (url) => failed.push(url) }, { sign: () => '' }, 60_000);
  await t.rejects(dispatcher.apiAs(systemCaller()).exportEvidence({}, { signal: caller.signal }), {
    code: 'service.unavailable',
  });
  return failed.length;
}

t.test('a replica is put last when it drops a call or is too slow, and not when the caller leaves', async (t) => {
  t.equal(await putLast(t, (caller) => caller.abort()), 0);
  t.equal(await putLast(t, (caller) => caller.abort(new DOMException('Too slow.', 'TimeoutError'))), 1);
  t.equal(await putLast(t, (_, socket) => socket.destroy()), 1);
});
