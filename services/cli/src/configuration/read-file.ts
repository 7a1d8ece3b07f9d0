import { KeystoneError } from '@keystone/contracts';
import { isNode, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { cell, readText } from '../frame/index.ts';
import { Configuration } from './schema.ts';

/** The keys and indexes that lead to a value in the file. */
export type Path = readonly PropertyKey[];

export interface Fault {
  at: Path;
  text: string;
}

export interface ConfigurationFile {
  path: string;
  wanted: Configuration;
  /** The error that lists these faults, each by its line. */
  refusal(faults: readonly Fault[]): KeystoneError;
}

/** Room for 10,000 spaces, each with its sources and grants. */
const MAX_CHARACTERS = 10_000_000;
/** A block may be shared by that many spaces, but aliases of aliases may not multiply without end. */
const MAX_ALIASES = 20_000;
const FAULTS_SHOWN = 30;

function invalid(path: string, lines: string[]): KeystoneError {
  const more = lines.length > FAULTS_SHOWN ? [`and ${lines.length - FAULTS_SHOWN} more`] : [];
  const error = new KeystoneError('cli.configuration.invalid', `${path} cannot be applied.`);
  error.message += [...lines.slice(0, FAULTS_SHOWN), ...more].map((line) => `\n  ${cell(line)}`).join('');
  return error;
}

/** What looks right in an editor, and makes the parser complain of something else. */
const UNSEEN: [RegExp, string][] = [
  [/^ *\t/, 'it is indented with a tab, and YAML takes only spaces'],
  [/^ *\u00a0|[:-]\u00a0/, 'it has a no-break space, and YAML takes only plain spaces'],
  [/^```/, 'it is a Markdown fence, which is not YAML'],
];

function unseenCauses(text: string): string[] {
  const lines = text.split('\n');
  return UNSEEN.flatMap(([pattern, cause]) => {
    const at = lines.findIndex((line) => pattern.test(line));
    return at < 0 ? [] : `line ${at + 1}: ${cause}`;
  });
}

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ at: [...issue.path, key], text: 'there is no such field' }));
  const text = issue.message.replace(/^Invalid (input|option): /, '');
  const hint = /expected string, received (number|boolean)/.test(text) ? '. Put it in quotes' : '';
  return [{ at: issue.path, text: text.replace(/(expected .*), received undefined/, 'it is missing') + hint }];
}

export async function readConfiguration(path: string): Promise<ConfigurationFile> {
  const text = (await readText(path)).replace(/\r\n?/g, '\n');
  if (text.length > MAX_CHARACTERS) throw invalid(path, [`It is over the limit of ${MAX_CHARACTERS} characters.`]);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, stringKeys: true, prettyErrors: false });
  const onLine = (offset: number): string => `line ${lineCounter.linePos(offset).line}`;
  // The messages quote none of the text, in which someone may have put a secret.
  const unparsed = [...document.errors, ...document.warnings].map(
    ({ pos, message }) => `${onLine(pos[0])}: ${message}`,
  );
  if (unparsed.length > 0) throw invalid(path, [...unseenCauses(text), ...unparsed]);
  if (!document.contents) throw invalid(path, ['It is empty.']);

  function place(at: Path): string {
    const node: unknown = document.getIn(at, true);
    return isNode(node) && node.range ? onLine(node.range[0]) : at.length > 0 ? place(at.slice(0, -1)) : onLine(0);
  }
  function refusal(faults: readonly Fault[]): KeystoneError {
    const field = (at: Path): string => at.findLast((key) => typeof key === 'string')?.concat(': ') ?? '';
    return invalid(path, [...new Set(faults.map(({ at, text }) => `${place(at)}: ${field(at)}${text}`))]);
  }

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw invalid(path, [(error as Error).message]);
  }
  const { data, error } = Configuration.safeParse(value);
  if (!data) throw refusal(error.issues.flatMap(faultsOf));
  return { path, wanted: data, refusal };
}
