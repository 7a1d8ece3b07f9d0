// Compares the bill of materials with what a built package itself shows that it holds.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Their files are copied into dist/, and carry no package's name. */
const COPIED = ['tesseract.js-core', 'pdfjs-dist', 'onnxruntime-web'];
const BUILD_TOOLS = ['tap', 'typescript', 'nx', '@biomejs/biome'];

/** Throws if the bill in the package at `folder` is wrong, and returns how many packages it lists. */
export function checkSbom(folder, registry) {
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const text = read('dist/sbom.cdx.json');
  const { bomFormat, metadata, components, dependencies } = JSON.parse(text);
  const manifest = JSON.parse(read('package.json'));
  const refs = components.map((component) => component['bom-ref']);
  const listed = new Set([
    ...refs,
    ...refs.map((ref) => ref.slice(0, ref.lastIndexOf('@'))),
    metadata.component['bom-ref'],
  ]);

  const scripts = readdirSync(join(folder, 'dist')).filter((name) => name.endsWith('.js'));
  const held = {
    'a dependency': Object.entries(manifest.dependencies).map((pair) => pair.join('@')),
    // esbuild heads each module with its path, and Vite lists its packages with their licences.
    'in the server': scripts.flatMap((name) =>
      [...read(`dist/${name}`).matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm)].map(([, one]) => one),
    ),
    'in the console': [...read('dist/console/licences.md').matchAll(/^## (?!@keystone\/)(\S+) - (\d\S+)/gm)].map(
      ([, name, version]) => `${name}@${version}`,
    ),
    copied: COPIED,
    'in its own graph': dependencies.flatMap(({ ref, dependsOn }) => [ref, ...dependsOn]),
  };
  const faults = [
    bomFormat !== 'CycloneDX' && 'is not CycloneDX',
    metadata.component.purl !== `pkg:npm/${manifest.name}@${manifest.version}` && 'is of another release',
    ...Object.entries(held).flatMap(([where, names]) => [
      names.length === 0 && `was compared with nothing ${where}`,
      ...[...new Set(names)].filter((name) => !listed.has(name)).map((name) => `lacks ${name}, which is ${where}`),
    ]),
    ...BUILD_TOOLS.filter((name) => listed.has(name)).map((name) => `lists ${name}, which is not shipped`),
    (text.includes(new URL(registry).host) || text.includes('.tgz')) && 'names a registry',
  ].filter(Boolean);
  if (faults.length > 0) throw new Error(faults.map((fault) => `The SBOM ${fault}.`).join('\n'));
  return components.length;
}
