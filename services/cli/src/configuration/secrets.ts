import { dirname, resolve } from 'node:path';
import { readText } from '../frame/index.ts';
import type { Change, Credentials } from './plan.ts';
import type { ConfigurationFile, Fault } from './read-file.ts';
import type { Secret } from './schema.ts';

/** Where an exported file says that a secret is, such as GIT_EXAMPLE_COM_ACME_TOKEN. */
export function variableFor(owner: string, field: string): Secret {
  return {
    env: `${owner} ${field}`
      .toUpperCase()
      .replace(/[^A-Z\d]+/g, '_')
      .replace(/^(?=\d)/, '_'),
  };
}

export const hasAny = (credentials: Credentials): boolean => Object.values(credentials).some(Boolean);

/** A plan says what it would read from this machine, since someone else may have written the file. */
export function origins(credentials: Credentials = {}): string[] {
  return Object.entries(credentials).flatMap(([name, given]) =>
    typeof given === 'object'
      ? `${name}: from the ${'env' in given ? `variable ${given.env}` : `file ${given.file}`}`
      : [],
  );
}

/** The credentials of each change. One that is missing stops the run before anything is changed. */
export async function readCredentials(file: ConfigurationFile, changes: Change[]): Promise<Map<Change, object>> {
  const faults: Fault[] = [];
  const read = new Map<Change, object>();
  for (const change of changes) {
    const { at = [], fields = {} } = change.credentials ?? {};
    const values: Record<string, unknown> = {};
    for (const [name, given] of Object.entries(fields)) {
      values[name] = given;
      if (typeof given !== 'object') continue;
      const text = 'env' in given ? process.env[given.env] : await readText(resolve(dirname(file.path), given.file));
      values[name] = text?.trim();
      const why = 'env' in given ? `the variable ${given.env} is not set` : `${given.file} is empty`;
      if (!values[name]) faults.push({ at: [...at, name], text: why });
    }
    read.set(change, values);
  }
  if (faults.length > 0) throw file.refusal(faults);
  return read;
}
