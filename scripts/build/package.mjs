// Builds pkg/: the wasms, the declarations and the JavaScript.
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { needPackages, needRust } from '../setup/toolchain.mjs';
import { progress, root, run } from '../shell.mjs';
import { fromCacheOr } from './wasm-cache.mjs';
import { WASMS, buildWasms, generated } from './wasm.mjs';

needPackages();
needRust();

const pkg = join(root, 'pkg');
for (const folder of [generated, pkg]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
await fromCacheOr(generated, buildWasms);
for (const name of Object.keys(WASMS)) copyFileSync(join(generated, `${name}.wasm`), join(pkg, `${name}.wasm`));

progress('Compiling the TypeScript');
run('tsc', ['--project', '.']);
// Imported late, since `needPackages` is what installs the bundler.
const { bundleEntries } = await import('./bundle.mjs');
await bundleEntries();
