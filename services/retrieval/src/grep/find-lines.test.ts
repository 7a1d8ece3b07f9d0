import { join } from 'node:path';
import t from 'tap';
import { findLines } from './find-lines.ts';
import { scanFiles } from './scan-files.ts';

t.test('a segment that is deleted while its scan waits for a thread has the request start again', async (t) => {
  const removed = join(t.testdir(), 'segment.text');
  const call = {
    settings: { exploreTimeoutSeconds: 3600 },
    threads: { run: async (_name, scan) => scanFiles(scan) },
  };
  const scope = { partPaths: async () => [removed] };
  const files = [{ origin: {}, number: 0, path: 'a.md' }];
  const pattern = { pattern: 'refund', regex: false, ignoreCase: false, word: false };
  await t.rejects(findLines(call, scope, files, { pattern, contextLines: 0, unit: 'lines', limit: 10 }), {
    code: 'context.index.changed',
  });
});

t.test('a grep goes on when the disk cache cannot be written, for whatever reason', async (t) => {
  const call = {
    settings: { exploreTimeoutSeconds: 3600 },
    threads: { run: async (_name, scan) => scanFiles(scan) },
  };
  const scope = {
    partPaths: () => Promise.reject(Object.assign(new Error('read-only file system'), { code: 'EROFS' })),
    storedTexts: async () => [{ text: 'pay\nrefund\n' }],
  };
  const files = [{ origin: {}, number: 0, path: 'a.md' }];
  const pattern = { pattern: 'refund', regex: false, ignoreCase: false, word: false };
  const found = await findLines(call, scope, files, { pattern, contextLines: 0, unit: 'lines', limit: 10 });
  t.has(found, { counted: 1, files: [{ shown: [{ line: 2, text: 'refund' }] }] });
});
