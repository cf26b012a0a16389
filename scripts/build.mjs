// Builds pkg/: a wasm for each entry, and the TypeScript face over them.
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { progress, root, run } from './shell.mjs';
import { needPackages, needRust } from './toolchain.mjs';
import { buildWasm, generated } from './wasm.mjs';

/** Each wasm's features of `bindings/` besides frames, and whether it is gzipped for `runtime/inlined.ts`. */
const BUILDS = {
  core: { features: ['scaling', 'augment', 'tiles', 'batches'], gzip: false },
  frames: { features: [], gzip: true },
};
const ENTRIES = ['index', 'slim', 'frames', 'webgpu/index'];

needPackages();
needRust();

const pkg = join(root, 'pkg');
for (const folder of [generated, pkg]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
for (const [name, wasm] of Object.entries(BUILDS)) await buildWasm(name, wasm);
copyFileSync(join(generated, 'core.wasm'), join(pkg, 'core.wasm'));

progress('Compiling the TypeScript');
run('tsc', ['--project', '.']);
// A few files rather than one for each module, since a page without a bundler fetches them one level at a time.
const { build } = await import('esbuild');
await build({
  absWorkingDir: root,
  entryPoints: ENTRIES.map((entry) => `pkg-template/${entry}.ts`),
  outdir: 'pkg',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
});
