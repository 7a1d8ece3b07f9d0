import { chmod, mkdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { KeystoneError } from '@keystone/contracts';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';

/** Servers by name, under the key where one client lists them. */
type Servers = Record<string, Record<string, unknown>>;

const PRIVATE = 0o600;

function refused(file: string, why: string): KeystoneError {
  return new KeystoneError('cli.usage', `${file} was left as it is: ${why}. Mend it, or leave out --write.`);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Editors' settings are JSON with comments and trailing commas. */
function entryIn(file: string, text: string, key: string, name: string): unknown {
  const faults: ParseError[] = [];
  const settings: unknown = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = faults;
  if (fault) {
    const line = text.slice(0, fault.offset).split(/\r\n?|\n/).length;
    throw refused(file, `line ${line} is not valid JSON (${printParseErrorCode(fault.error)})`);
  }
  if (settings === undefined) return undefined;
  if (!isObject(settings)) throw refused(file, 'it holds no JSON object');
  const servers = settings[key];
  if (servers !== undefined && !isObject(servers)) throw refused(file, `its "${key}" is not an object`);
  return servers?.[name];
}

function withEntry(text: string, path: string[], entry: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const insertSpaces = indent.startsWith(' ');
  const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  // At the end, it would come between the last entry and the comment on that entry's line.
  const options = { formattingOptions, getInsertionIndex: () => 0 };
  // A file of comments alone gets its object after them.
  const start = parse(text) === undefined ? `${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n` : text;
  return applyEdits(start, modify(start, path, entry, options));
}

async function replace(file: string, text: string, mode: number): Promise<void> {
  const draft = `${file}.${crypto.randomUUID()}`;
  await writeFile(draft, text, { mode: PRIVATE, flag: 'wx' });
  await chmod(draft, mode);
  await rename(draft, file);
}

/**
 * Puts one server in a client's settings file, and keeps the rest of its text. If that replaces an entry, `backup` is a
 * copy of the file as it was.
 */
export async function addToSettings(
  path: string,
  servers: Servers,
  holdsToken: boolean,
): Promise<{ changed: boolean; backup?: string }> {
  const [key = '', byName = {}] = Object.entries(servers)[0] ?? [];
  const [name = '', entry] = Object.entries(byName)[0] ?? [];
  await mkdir(dirname(path), { recursive: true });
  // Appending nothing makes a missing file, at the far end of a link too, and fails on one that is read-only.
  await writeFile(path, '', { flag: 'a', mode: PRIVATE });
  const file = await realpath(path);
  const bytes = await readFile(file);
  const original = bytes.toString();
  if (!Buffer.from(original).equals(bytes) || bytes.includes(0)) throw refused(path, 'it is not saved as UTF-8');
  const mark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = original.slice(mark.length);

  const earlier = entryIn(path, text, key, name);
  if (isDeepStrictEqual(earlier, entry)) return { changed: false };
  const edited = withEntry(text, [key, name], entry);
  // Of two equal keys the first is edited, and a client reads the last.
  if (!isDeepStrictEqual(entryIn(path, edited, key, name), entry))
    throw refused(path, `it has "${key}" or "${name}" twice`);

  const backup = earlier === undefined ? undefined : `${path}.${Date.now()}.bak`;
  if (backup) await writeFile(backup, bytes, { mode: PRIVATE, flag: 'wx' });
  await replace(file, mark + edited, holdsToken ? PRIVATE : (await stat(file)).mode);
  return { changed: true, backup };
}
