// Each size limit at its default, against input so far past it that reading it all would exhaust the heap or never end.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { truncate } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileOutcomes, gitRepo, operatorOf, outcome, ownDeployment, settled, tempFolder } from '@keystone/testkit';
import t from 'tap';

const [MB, GB] = [2 ** 20, 2 ** 30];
const RETRIEVE = '/api/v1/context/retrieve';

// A busy machine cannot send the default rate's 1,200 requests within their minute.
const env = { NODE_OPTIONS: '--max-old-space-size=256', KEYSTONE_RATE_LIMIT_PER_MINUTE: '10' };
const deployment = await ownDeployment(t, { env });
const operator = await operatorOf(deployment);
const { api } = operator;
const { id: space_id } = await api.createSpace({ name: 'limits' });
const uploads = `/api/v1/spaces/${space_id}/uploads`;

async function refusal(path, body) {
  const response = await operator.fetch('POST', path, body);
  return `${response.status} ${(await response.json()).code}`;
}

/** The answer to a request whose body never ends, so it came before the server had read it all. */
async function refusalMidway(path, sent, headers) {
  const sending = request(deployment.url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${operator.token}`, 'content-type': 'application/json', ...headers },
  });
  sending.write(Buffer.alloc(sent, ' '));
  const [response] = await once(sending, 'response');
  const body = JSON.stringify(await json(response));
  sending.on('error', () => undefined).destroy();
  return `${response.statusCode} ${/limit\.\w+/.exec(body)}`;
}

t.test('a body or an upload is refused by its declared length, or at the byte that passes the limit', async (t) => {
  const declared = { 'content-length': `${100 * GB}` };
  for (const path of [RETRIEVE, '/mcp/v1/context']) {
    t.equal(await refusalMidway(path, 1, declared), '413 limit.request_body', path);
    t.equal(await refusalMidway(path, MB + 1), '413 limit.request_body', path);
  }
  t.equal(await refusalMidway(`${uploads}?filename=a.pdf`, 1, declared), '413 limit.upload');
  t.equal(await refusalMidway(`${uploads}?filename=a.pdf`, 50 * MB + 1), '413 limit.upload');
});

t.test('large uploads at once all arrive whole, and a stranger is refused unread', async (t) => {
  const anonymous = { authorization: '', 'content-length': `${40 * MB}` };
  t.match(await refusalMidway(`${uploads}?filename=a.pdf`, 1, anonymous), /^401/);
  const padded = (text) => Buffer.from(JSON.stringify({ metadata: ' '.repeat(3 * MB), cells: [{ source: text }] }));
  const sent = ['one', 'two', 'three'].map(async (name) => {
    const { id } = await api.uploadDocument({ space_id, filename: `${name}.ipynb`, content: padded(name) });
    return (await api.getDocument({ document_id: id })).body;
  });
  t.same(await Promise.all(sent), ['one', 'two', 'three']);
});

t.test('a query and the nesting of JSON', async (t) => {
  const query = (bytes) => 'a '.repeat(bytes).slice(0, bytes);
  t.equal(await outcome(api.retrieve({ query: query(32_768) })), 'ok');
  for (const bytes of [32_769, MB - 100])
    t.equal(await outcome(api.retrieve({ query: query(bytes) })), '400 limit.query');

  const nested = (depth) => `{"query":"a","more":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
  t.notMatch(await refusal(RETRIEVE, nested(64)), 'limit.');
  for (const depth of [65, 500_000]) t.equal(await refusal(RETRIEVE, nested(depth)), '400 limit.json_depth');
});

t.test('a file that is too large is refused, or skipped unread', async (t) => {
  const upload = api.uploadDocument({ space_id, filename: 'a.txt', content: Buffer.alloc(50 * MB, 'a') });
  t.equal(await outcome(upload), '413 limit.text_file');

  const sizes = { 'a.txt': 5 * MB + 1, 'b.txt': 8 * GB, 'c.pdf': 50 * MB + 1, 'd.pdf': 8 * GB, 'e.docx': 8 * GB };
  const names = Object.keys(sizes);
  const url = await tempFolder(t, { 'small.txt': 'kept', ...Object.fromEntries(names.map((name) => [name, ''])) });
  // Sparse, so they take no room on disk.
  for (const name of names) await truncate(join(url, name), sizes[name]);
  const { id } = await api.createSource({ space_id, kind: 'folder', url });
  await settled(operator, id);
  const skipped = Object.fromEntries(names.map((name) => [name, 'too_large']));
  t.same(await fileOutcomes(operator, id), { ...skipped, 'small.txt': 'indexed' });
});

t.test('a source of a thousand million files is refused', async (t) => {
  const repo = await gitRepo(t, { 'a.txt': 'a' });
  let [kind, object] = ['100644 blob', await repo.git('rev-parse', 'HEAD:a.txt')];
  for (let level = 0; level < 3; level++) {
    const input = Array.from({ length: 1000 }, (_, name) => `${kind} ${object}\t${name}\n`).join('');
    [kind, object] = [
      '040000 tree',
      execFileSync('git', ['mktree'], { cwd: repo.path, input, encoding: 'utf8' }).trim(),
    ];
  }
  await repo.git('update-ref', 'HEAD', await repo.git('commit-tree', '-m', 'Many files', object));
  // As in a clone. Git would open a loose object afresh for each of its names.
  await repo.git('repack', '-adq');
  const { id } = await api.createSource({ space_id, kind: 'git', url: repo.url });
  t.match(await settled(operator, id), { status: 'failed', error: /500000 files/ });
  await api.deleteSource({ source_id: id });
});

t.test('the rate of retrievals', async (t) => {
  // Over twice the rate, in case a minute ends among them.
  const outcomes = await Promise.all(Array.from({ length: 25 }, () => outcome(api.retrieve({ query: 'a' }))));
  t.ok(outcomes.includes('429 limit.rate'));
  t.ok(
    deployment.processes.every((one) => one.pid()),
    'and no process has run out of memory',
  );
});
