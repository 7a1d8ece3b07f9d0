import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';

const root = join(import.meta.dirname, '..');
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  ...readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));
const proseOf = (page) => readFileSync(join(root, page), 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');
/** GitHub's anchor for each heading. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

t.test('every link leads to a file, and to a heading that it has', async (t) => {
  const links = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([link, path, anchor]) => ({
      where: `${page} ${link}`,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  t.ok(links.some(({ anchor }) => anchor));
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  t.same(
    broken.map(({ where }) => where),
    [],
  );
});

t.test('every source file that a page names exists', async (t) => {
  const named = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/`((?:libs|services|e2e|bench|scripts|policies|deploy)\/[\w./-]+)`/g)].map(
      ([, path]) => [page, path],
    ),
  );
  t.ok(named.length > 0);
  t.same(
    named.filter(([, path]) => !existsSync(join(root, path))),
    [],
  );
});
