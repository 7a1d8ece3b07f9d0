// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when installing from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { writeSbom } from './sbom.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));

// `npm install -g` from git, like `npm pack` in a fresh clone, gets here with nothing installed to build with.
if (!existsSync(new URL('../node_modules/vite', import.meta.url))) {
  const local = [
    '--global=false',
    '--location=project',
    `--prefix=${root}`,
    '--install-links=false',
    '--dry-run=false',
  ];
  // Output goes to stderr: the stdout of `npm pack` is the name of the tarball.
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', ...local], { cwd: root, stdio: ['ignore', 2, 2] });
}
const server = await import('./build.mjs');
const vite = await import('vite');
const { output } = await vite.build({
  configFile: fileURLToPath(new URL('../services/console/vite.config.js', import.meta.url)),
});
writeSbom(root, [...server.inputs, ...output.flatMap(({ moduleIds = [] }) => moduleIds)]);
