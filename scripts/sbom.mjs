// Writes dist/sbom.cdx.json: npm's CycloneDX bill of the lock file, narrowed to what an installed Keystone holds.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
/** The flags overrule the variables of a global or production install, inside which this may run. */
const SBOM =
  'sbom --sbom-format=cyclonedx --sbom-type=application --package-lock-only --include=dev --include=optional --include=peer --global=false --location=project';

/**
 * `bundledFiles` went into dist/. Many are from development dependencies, such as React, which `npm sbom --omit=dev`
 * would leave out.
 */
export function writeSbom(root, bundledFiles) {
  const { name, packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const refOf = (folder) => `${packages[folder].name ?? PACKAGE_FOLDER.exec(folder)[1]}@${packages[folder].version}`;
  const installed = Object.keys(packages).filter(
    (folder) => PACKAGE_FOLDER.test(folder) && !packages[folder].dev && !packages[folder].link,
  );
  const bundledFolders = bundledFiles.flatMap((file) => PACKAGE_FOLDER.exec(relative(root, file))?.[0] ?? []);
  const bundled = new Set(bundledFolders.map(refOf));
  const shipped = new Set([...installed.map(refOf), ...bundled]);

  const options = { cwd: root, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'inherit'] };
  const bom = JSON.parse(execFileSync('npm', [...SBOM.split(' '), `--prefix=${root}`], options));
  const own = bom.metadata.component['bom-ref'];
  // npm names it after the checkout's folder.
  bom.metadata.component.name = name;
  // Some versions of npm list a package once for each place where it is installed.
  const byRef = new Map(bom.components.map((component) => [component['bom-ref'], component]));
  const required = new Set([...installed.filter((folder) => !packages[folder].optional).map(refOf), ...bundled]);
  bom.components = [...shipped].sort().map((ref) => {
    if (!byRef.has(ref)) throw new Error(`npm sbom does not list ${ref}.`);
    return {
      ...byRef.get(ref),
      scope: required.has(ref) ? 'required' : 'optional',
      properties: bundled.has(ref) ? [{ name: 'keystone:bundled', value: 'true' }] : [],
      // These name the registry that the builder happened to use.
      externalReferences: [],
    };
  });
  const needs = new Map(
    bom.dependencies.map(({ ref, dependsOn }) => [ref, dependsOn.filter((one) => shipped.has(one))]),
  );
  needs.set(own, [...new Set([...needs.get(own), ...bundled])]);
  bom.dependencies = [own, ...shipped].map((ref) => ({ ref, dependsOn: needs.get(ref) ?? [] }));
  writeFileSync(join(root, 'dist/sbom.cdx.json'), `${JSON.stringify(bom, null, 2)}\n`);
}
