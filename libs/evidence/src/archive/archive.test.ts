import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { mock } from 'node:test';
import { Settings } from '@keystone/contracts';
import { startS3Store, tempFolder, withoutRealServices } from '@keystone/testkit';
import t from 'tap';
import { TIMEOUT_MS } from './archive.ts';
import { openArchive } from './index.ts';
import { addressOf } from './s3.ts';

const open = (settings) => openArchive(Settings.parse(settings));
const unavailable = (message) => ({ code: 'evidence.archive.unavailable', message });

async function keepsFiles(t, archive) {
  const bytes = randomBytes(100_000);
  t.equal(await archive.get('a/b.gz'), undefined);
  await Promise.all([archive.put('a/b.gz', bytes), archive.put('a/c.gz', bytes)]);
  await archive.put('a/b.gz', bytes);
  t.ok(bytes.equals(await archive.get('a/b.gz')));
  await archive.remove('a/b.gz');
  await archive.remove('a/b.gz');
  t.equal(await archive.get('a/b.gz'), undefined);
}

t.test('a folder keeps files, and is never created', async (t) => {
  const folder = await tempFolder(t);
  await keepsFiles(t, open({ archive: folder }));
  const unmounted = open({ archive: join(folder, 'unmounted') });
  await t.rejects(unmounted.put('a/b', Buffer.from('x')), unavailable(/does not exist/));
  await t.rejects(unmounted.get('a/b'), unavailable(/does not exist/));
  t.same(await readdir(folder, { recursive: true }), ['a', 'a/c.gz']);
});

t.test('a folder that hangs is an error, and holds up no other use of files', async (t) => {
  const folder = await tempFolder(t);
  const archive = open({ archive: folder });
  // Opening a named pipe blocks until it has a writer, as opening a file does while its server is down.
  execFileSync('mkfifo', [join(folder, 'hung')]);
  mock.timers.enable({ apis: ['setTimeout'] });
  const reads = Promise.allSettled(Array.from({ length: 8 }, () => archive.get('hung')));
  for (let count = 0; count < 3; count++) t.same(await readdir(folder), ['hung']);
  mock.timers.tick(TIMEOUT_MS);
  mock.timers.reset();
  for (const { reason } of await reads) t.match(reason, unavailable(/does not answer/));

  await writeFile(join(folder, 'hung'), '');
  await rm(join(folder, 'hung'));
  await keepsFiles(t, archive);
});

t.test('an S3 server keeps files, and its refusals are named', { skip: withoutRealServices }, async (t) => {
  const store = await startS3Store();
  t.teardown(() => store.stop());
  const settings = {
    archive: store.env.KEYSTONE_ARCHIVE,
    archiveAccessKeyId: store.env.KEYSTONE_ARCHIVE_ACCESS_KEY_ID,
    archiveSecretAccessKey: store.env.KEYSTONE_ARCHIVE_SECRET_ACCESS_KEY,
  };
  await keepsFiles(t, open(settings));
  const reading = (change) => open({ ...settings, ...change }).get('a/c.gz');
  await t.rejects(reading({ archiveSecretAccessKey: 'wrong' }), unavailable(/403 SignatureDoesNotMatch/));
  await t.rejects(reading({ archive: `${store.url}/mistyped` }), unavailable(/404 NoSuchBucket/));
  await t.rejects(reading({ archiveAccessKeyId: undefined }), unavailable(/KEYSTONE_ARCHIVE_ACCESS_KEY_ID/));
  await store.halt();
  await t.rejects(reading({}), unavailable(/did not answer/));
});

t.test('a busy store is asked again, and a page that is not S3 is never taken for a missing file', async (t) => {
  const statuses = [503, 500, 200, 'dropped', 400, 200, 404, 301];
  const server = createServer(({ socket }, response) => {
    const status = statuses.shift();
    if (status === 'dropped') socket.destroy();
    else response.writeHead(status, { location: '/' }).end(status === 400 ? '<Code>RequestTimeout</Code>' : 'text');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  const archive = open({
    archive: `http://127.0.0.1:${server.address().port}/audit`,
    archiveAccessKeyId: 'id',
    archiveSecretAccessKey: randomBytes(8).toString('hex'),
  });
  t.equal(`${await archive.get('a')}`, 'text');
  t.equal(`${await archive.get('a')}`, 'text', 'after a dropped connection and a stalled request');
  await t.rejects(archive.get('a'), unavailable(/answered 404/));
  await t.rejects(archive.get('a'), unavailable(/answered 301/));
});

t.test('a location is a folder or a bucket', async (t) => {
  t.throws(() => open({}), unavailable(/KEYSTONE_ARCHIVE is not set/));
  t.equal(addressOf('s3://audit/a/', 'eu-west-1'), 'https://audit.s3.eu-west-1.amazonaws.com/a');
  t.equal(addressOf('s3://audit.example', 'eu-west-1'), 'https://s3.eu-west-1.amazonaws.com/audit.example');
  for (const archive of ['archive', '~/archive', 'gs://audit', 'https://id:key@store.example/audit', 's3://'])
    t.notOk(Settings.safeParse({ archive }).success, archive);
});
