import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startForwardProxy, withoutRealServices } from '@keystone/testkit';
import t from 'tap';
import { download } from './download.ts';
import { openEncoder } from './encoder.ts';
import serve from './encoder.worker.ts';
import { checkFolder } from './model-files.ts';

const files = {
  'model.safetensors': randomBytes(300_000),
  'config.json': Buffer.from('{}'),
  'tokenizer.json': Buffer.from('{"a":1}'),
  'tokenizer_config.json': Buffer.from('{"b":2}'),
  'README.md': Buffer.from('Unused'),
};
const hash = (algorithm, ...parts) => createHash(algorithm).update(Buffer.concat(parts)).digest('hex');

/** Hugging Face on loopback. `hub.send` may spoil the weights on their way out. */
async function startHub(t, host = '127.0.0.1', network = {}) {
  const hub = { requests: [], revision: 'one', send: (response, bytes) => response.end(bytes) };
  const server = createServer(({ url, headers }, response) => {
    hub.requests.push([url, headers.range].filter(Boolean).join(' '));
    if (url === '/api/models/acme/tiny') return response.end(JSON.stringify({ sha: hub.revision }));
    if (url.startsWith('/api/models/acme/tiny/tree/')) {
      const listing = Object.entries(files).map(([path, bytes]) => ({
        path,
        size: bytes.length,
        oid: hash('sha1', Buffer.from(`blob ${bytes.length}\0`), bytes),
        ...(path.endsWith('.safetensors') && { oid: 'pointer', lfs: { oid: hash('sha256', bytes) } }),
      }));
      return response.end(JSON.stringify(listing));
    }
    const path = /^\/acme\/tiny\/resolve\/one\/(.+)/.exec(url)?.[1];
    if (!files[path]) return response.writeHead(404).end();
    const from = Number(/\d+/.exec(headers.range ?? '0'));
    response.writeHead(from ? 206 : 200, { 'content-length': files[path].length - from });
    return path === 'model.safetensors' ? hub.send(response, files[path].subarray(from)) : response.end(files[path]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const folder = join(t.testdir(), 'model');
  const progress = [];
  const fetch = (name = 'acme/tiny') =>
    download({
      settings: { ...network, modelHubUrl: `http://${host}:${server.address().port}` },
      name,
      folder,
      signal: new AbortController().signal,
      onProgress: (bytes) => progress.push(bytes),
    });
  return { hub, folder, progress, fetch, weights: join(folder, 'model.safetensors') };
}

t.test('a download goes through the proxy', { skip: withoutRealServices }, async (t) => {
  const proxy = await startForwardProxy(t, { names: ['hub.outside.test'] });
  const { fetch, weights } = await startHub(t, 'hub.outside.test', { httpProxy: proxy.url });
  await fetch();
  t.same(readFileSync(weights), files['model.safetensors']);
});

t.test('a download that breaks goes on where it stopped, at the same revision', async (t) => {
  const { hub, fetch, weights, progress, folder } = await startHub(t);
  const whole = hub.send;
  hub.send = async (response, bytes) => {
    response.write(bytes.subarray(0, 200_000));
    while (!statSync(`${weights}.part`, { throwIfNoEntry: false })?.size && !response.destroyed) await sleep(10);
    response.destroy();
  };
  await t.rejects(fetch(), /Could not download acme\/tiny from http:\/\/127/);
  t.notOk(existsSync(weights));
  const kept = readFileSync(`${weights}.part`).length;
  t.ok(kept > 0);

  Object.assign(hub, { send: whole, revision: 'two', requests: [] });
  await Promise.all([fetch(), fetch()]);
  t.same(
    hub.requests.filter((request) => !request.endsWith('.json')),
    [`/acme/tiny/resolve/one/model.safetensors bytes=${kept}-`],
    'two services that share the folder fetch it once',
  );
  t.ok(readFileSync(weights).equals(files['model.safetensors']));
  t.ok(progress.some(({ done, total }) => done === total && total === 300_016));
  t.notOk(existsSync(join(folder, 'README.md')));

  hub.requests = [];
  await fetch();
  t.same(hub.requests, [], 'a model that is there needs no network');
});

t.test('a damaged file is never used', async (t) => {
  const { hub, fetch, weights, folder } = await startHub(t);
  const whole = hub.send;
  hub.send = (response, bytes) => response.end(Buffer.from(bytes).reverse());
  await t.rejects(fetch(), /model.safetensors is damaged: its checksum is wrong/);
  t.same([existsSync(weights), existsSync(`${weights}.part`)], [false, false]);

  hub.send = whole;
  await fetch();
  await checkFolder(folder);
  writeFileSync(join(folder, 'tokenizer.json'), '{"a":2}');
  await t.rejects(checkFolder(folder), /tokenizer.json is damaged or missing/, 'a copied folder is checked too');
  await fetch();
  await t.resolves(checkFolder(folder), 'a download mends it');
});

t.test('what is not a model says why', async (t) => {
  const { fetch, folder, weights } = await startHub(t);
  await t.rejects(checkFolder(folder), /does not exist/);
  await t.rejects(fetch('acme/none'), /has no public model of that name \(404\)/);
  await fetch();
  rmSync(weights);
  await t.rejects(openEncoder(folder), /is not an embedding model: it has no model.safetensors or model.onnx/);
});

t.test('a thread that could not load the model looks at the folder again', async (t) => {
  const folder = t.testdir();
  const encode = () => serve({ name: 'encode', input: { folder, texts: [''] } });
  await t.rejects(encode(), /it has no config.json/);
  writeFileSync(join(folder, 'config.json'), '{}');
  await t.rejects(encode(), /it has no tokenizer/);
});
