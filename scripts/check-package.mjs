// Installs the committed HEAD outside the checkout in each way that a user might, runs the demo and the console, and
// checks the bill of materials.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { checkSbom } from './check-sbom.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'keystone-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// `npm run` describes this checkout in variables that a user's shell would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|KEYSTONE_)/.test(name),
  ),
);
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const install = (cwd, ...args) => run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args);

/**
 * Each installs into a folder and returns the path of the command. A global install from git goes through a tarball,
 * `npm install -g "$(npm pack git+URL)"`: given the URL itself, npm starts a second global install inside its
 * temporary clone, and the two race for one folder.
 */
const WAYS = {
  tarball(folder) {
    run(scratch, 'git', 'clone', '--quiet', root, 'clone');
    run(join(scratch, 'clone'), 'npm', 'pack', '--prefer-offline', '--pack-destination', folder);
    install(folder, '--global', '--prefix', folder, join(folder, readdirSync(folder)[0]));
    return join(folder, 'bin/keystone');
  },
  git(folder) {
    writeFileSync(join(folder, 'package.json'), '{}');
    install(folder, `git+${pathToFileURL(root)}`);
    return join(folder, 'node_modules/.bin/keystone');
  },
};

/** Fetches the console's page from the installed server, then every file that it loads, now or on demand. */
async function checkConsole(folder, keystone) {
  const flags = ['--port', '0', '--data-dir', join(folder, 'data')];
  const server = spawn(keystone, ['serve', ...flags], {
    cwd: folder,
    env: { ...env, KEYSTONE_LOG_LEVEL: 'warn' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  try {
    let url;
    for await (const line of createInterface({ input: server.stdout })) {
      url = /Keystone is listening.*?(http:\/\/[\w.:]*\d)/.exec(line)?.[1];
      if (url) break;
    }
    if (!url) throw new Error('The installed server did not start.');
    server.stdout.resume();
    const addresses = new Set([url]);
    for (const address of addresses) {
      const response = await fetch(address);
      if (!response.ok) throw new Error(`${address} answered ${response.status}.`);
      for (const [file] of (await response.text()).matchAll(/assets\/[\w.-]+\.(?:js|css|svg)/g))
        addresses.add(`${url}/dashboard/${file}`);
    }
    if (![...addresses].some((address) => address.endsWith('.js'))) throw new Error('The console has no script.');
    return addresses.size;
  } finally {
    server.kill();
    await ended;
  }
}

for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
  const started = performance.now();
  const folder = join(scratch, way);
  mkdirSync(folder);
  const keystone = WAYS[way](folder);
  const output = run(folder, keystone, 'demo');
  // A redacted passage takes the database, the indexer, the policy bundle and the bundled samples.
  if (!output.includes('[REDACTED:'))
    throw new Error(`Installed from ${way}, the demo released no passage:\n${output}`);
  const files = await checkConsole(folder, keystone);
  const registry = run(folder, 'npm', 'config', 'get', 'registry').trim();
  const components = checkSbom(join(realpathSync(keystone), '../..'), registry);
  console.log(
    `${way}: installed, ran the demo, served the console's ${files} files and checked the SBOM's ${components} packages in ${Math.round((performance.now() - started) / 1000)} s`,
  );
}
