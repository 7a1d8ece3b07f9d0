// Makes a new database. That takes twice the memory of running one, all of which is freed when this thread ends.
import { workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

// With small files, the write-ahead log takes little more room than what it holds.
const created = await PGlite.create(workerData as string, { initDbStartParams: ['--wal-segsize=1'] });
await created.close();
process.exit();
