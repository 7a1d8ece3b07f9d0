import { chmod, lstat, readdir, readFile, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from '@keystone/testkit';
import t from 'tap';
import { addToSettings } from './client-settings.ts';

const servers = { context_servers: { keystone: { url: 'https://k.example' } } };
const ENTRY = '    "keystone": {\n      "url": "https://k.example"\n    }';
const SETTINGS = `// Zoë's settings
{
  "theme": "One", // the dark one
  "context_servers": {
    /* Ours. */
    "wiki": { "command": "wiki" }, // slow
  },
}
`;
const ADDED = SETTINGS.replace('    /* Ours', `${ENTRY},\n    /* Ours`);

async function saved(content) {
  return join(await tempFolder(t, { 'settings.json': content }), 'settings.json');
}

t.test('the rest of the file stays as it was saved, and a second time changes nothing', async (t) => {
  const forms = {
    plain: (text) => text,
    Windows: (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    tabs: (text) => text.replaceAll('  ', '\t'),
  };
  for (const [name, form] of Object.entries(forms)) {
    const file = await saved(form(SETTINGS));
    t.same(await addToSettings(file, servers, false), { changed: true, backup: undefined });
    t.equal(await readFile(file, 'utf8'), form(ADDED), name);
    t.same(await addToSettings(file, servers, false), { changed: false });
  }
});

t.test('a file that is missing, empty or only comments gets an object', async (t) => {
  const whole = `{\n  "context_servers": {\n${ENTRY}\n  }\n}\n`;
  const missing = join(await tempFolder(t), 'zed/settings.json');
  for (const [file, expected] of [
    [missing, whole],
    [await saved(''), whole],
    [await saved('// None.'), `// None.\n${whole}`],
  ]) {
    await addToSettings(file, servers, false);
    t.equal(await readFile(file, 'utf8'), expected);
  }
});

t.test('an earlier entry is backed up, a link stays a link, and a token makes the file private', async (t) => {
  const before = ADDED.replace('"url"', '"timeout": 5, "url"');
  const file = await saved(before);
  await chmod(file, 0o644);
  await symlink(file, `${file}.link`);
  const { backup } = await addToSettings(`${file}.link`, servers, false);
  t.same([await readFile(backup, 'utf8'), await readFile(file, 'utf8')], [before, ADDED]);
  t.ok((await lstat(`${file}.link`)).isSymbolicLink());
  t.equal((await stat(file)).mode & 0o777, 0o644);
  await addToSettings(file, { context_servers: { other: {} } }, true);
  t.equal((await stat(file)).mode & 0o777, 0o600);
});

t.test('a file that cannot be edited safely is left, and the cause is named', async (t) => {
  const cases = [
    [SETTINGS.replace('"One",', '"One"'), /line 4 is not valid JSON/],
    ['[]', /no JSON object/],
    ['{ "context_servers": null }', /"context_servers" is not an object/],
    ['{ "context_servers": {}, "context_servers": {} }', /twice/],
    [Buffer.from(SETTINGS, 'latin1'), /not saved as UTF-8/],
    [Buffer.from('{}', 'utf16le'), /not saved as UTF-8/],
  ];
  for (const [content, cause] of cases) {
    const file = await saved(content);
    await t.rejects(addToSettings(file, servers, false), cause);
    t.same([await readFile(file), await readdir(join(file, '..'))], [Buffer.from(content), ['settings.json']]);
  }
});
