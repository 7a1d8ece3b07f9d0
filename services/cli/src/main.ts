#!/usr/bin/env node
import { reportFailure } from './frame/failure.ts';
import { createProgram } from './program.ts';

const given = process.argv.slice(2);

// A reader such as `head` has seen enough.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // A server whose output goes to a full disk must still start, so that content can be deleted.
    if (error.code === 'ENOSPC' && given[0] === 'serve') return;
    if (error.code !== 'EPIPE') throw error;
    process.exit();
  });
}

const flags = given.includes('--') ? given.slice(0, given.indexOf('--')) : given;
await createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    const code = reportFailure(error, flags.includes('--json'));
    // A command that failed half way may have left something open.
    process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
  });
