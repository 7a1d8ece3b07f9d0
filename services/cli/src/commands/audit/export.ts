import { type Commands, cell, EXIT } from '../../frame/index.ts';

const LACKS_RECORDS = '{"fault":"evidence.archive.';

/** Passes an export on unchanged, and reports each place where it lacks archived records. */
async function* watched(
  parts: AsyncIterable<string> | string[],
  onGap: (fault: string) => void,
): AsyncGenerator<string> {
  let rest = '';
  for await (const part of parts) {
    const lines = (rest + part).split('\n');
    rest = lines.pop() as string;
    for (const line of lines) if (line.startsWith(LACKS_RECORDS)) onGap(JSON.parse(line).fault);
    yield part;
  }
}

export function addExport(audit: Commands): void {
  audit.route('export', 'exportEvidence', {
    async send(cli) {
      const { body, ...answer } = await cli.api.exportEvidence();
      function onGap(fault: string): void {
        cli.note(`The export lacks records. ${cell(fault)}`);
        process.exitCode = EXIT.failed;
      }
      return { ...answer, body: watched(typeof body === 'string' ? [body] : body, onGap) };
    },
  });
}
