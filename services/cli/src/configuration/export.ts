import { Document, visit } from 'yaml';
import { type Cli, cell, printable } from '../frame/index.ts';
import { exportConnections, loadPlaces } from './connections.ts';
import { Directory } from './directory.ts';
import { exportGroups } from './groups.ts';
import { exportPolicies } from './policies.ts';
import type { Configuration } from './schema.ts';
import { type Exporting, exportSettings, exportSpaces } from './spaces.ts';

/** Prints the file that `apply` would find nothing to change in. */
export async function exportConfiguration(cli: Cli): Promise<void> {
  const { api } = cli;
  const directory = await Directory.load(api);
  const { connections, spaces } = await loadPlaces(api);
  const exporting: Exporting = { api, directory, omitted: [] };
  const configuration: Configuration = {
    version: 1,
    groups: await exportGroups(api, directory),
    policies: await exportPolicies(api, directory),
    organisation_space: await exportSettings(exporting, spaces.organisation),
    spaces: await exportSpaces(exporting, spaces),
    connections: await exportConnections(exporting, connections, spaces),
  };

  const omitted = exporting.omitted.map((what) => `Left out: ${cell(what)}.`);
  const document = new Document(configuration, { aliasDuplicateObjects: false });
  document.commentBefore = omitted.map((line) => ` ${line}`).join('\n') || null;
  // What is printed has its control characters escaped, which YAML reads back only between double quotes.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && printable(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
    },
  });
  cli.print(configuration, document.toString({ lineWidth: 0 }).trimEnd());
  for (const line of omitted) process.stderr.write(`${line}\n`);
}
