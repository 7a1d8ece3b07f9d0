// Bundles the private workspaces into dist/. Most registry packages stay external. The root package depends on them all.
import { cp, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const { dependencies } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));

const installed = (specifier) => fileURLToPath(import.meta.resolve(specifier));

/** Files that the server reads at run time, by their name in dist/. */
const ASSETS = {
  // Its package has 145 MB of builds for browsers, so only this one is shipped.
  'onnxruntime.wasm': installed('onnxruntime-web/ort-wasm-simd-threaded.wasm'),
  // So it is with these two, of 44 MB and 40 MB.
  'tesseract.cjs': installed('tesseract.js-core/tesseract-core-simd-lstm.js'),
  'tesseract.wasm': installed('tesseract.js-core/tesseract-core-simd-lstm.wasm'),
  'tesseract.LICENSE': installed('tesseract.js-core/LICENSE'),
  cmaps: join(installed('pdfjs-dist/package.json'), '../cmaps'),
  'policy.wasm': 'policies/policy.wasm',
  samples: 'services/cli/samples',
};

/**
 * These packages are bundled too, because Node loads their many small modules slowly at each start. The MCP packages
 * are here so that they share the bundle's copy of zod.
 */
const BUNDLED = ['zod', 'kysely', 'jose', '@modelcontextprotocol/server', '@modelcontextprotocol/sdk'];

/** Every `*.worker.ts` is a thread's entry point, and `distFile('name.worker.js')` finds its bundle. */
const files = await Promise.all(
  ['libs', 'services'].map(async (folder) =>
    (await readdir(join(root, folder), { recursive: true })).map((file) => join(root, folder, file)),
  ),
);
const workers = files.flat().filter((file) => file.endsWith('.worker.ts'));

// dist/console is Vite's, which is a step of its own.
await mkdir(dist, { recursive: true });
const stale = (await readdir(dist)).filter((name) => name !== 'console');
await Promise.all(stale.map((name) => rm(join(dist, name), { recursive: true })));
const { metafile } = await build({
  entryPoints: [
    { in: join(root, 'services/cli/src/main.ts'), out: 'keystone' },
    ...workers.map((file) => ({ in: file, out: basename(file, '.ts') })),
  ],
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  logLevel: 'warning',
  absWorkingDir: root,
  metafile: true,
});
await Promise.all(
  Object.entries(ASSETS).map(([name, from]) => cp(resolve(root, from), join(dist, name), { recursive: true })),
);

/** Every file that was read to make dist/, for the bill of materials. */
export const inputs = [...Object.keys(metafile.inputs), ...Object.values(ASSETS)].map((file) => resolve(root, file));
