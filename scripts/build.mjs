// Builds pkg/: the wasm, its glue, the inlined copy, and the TypeScript face.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { progress, root, run } from './shell.mjs';
import { TARGET, needPackages, needRust } from './toolchain.mjs';

needPackages();
needRust();

progress('Compiling to WebAssembly');
// Panic locations would otherwise publish the builder's home folder.
const remap = `--remap-path-prefix=${join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src')}=crates`;
const flags = `target.${TARGET}.rustflags=${JSON.stringify([remap])}`;
run('cargo', ['build', '--release', '--locked', '--target', TARGET, '--config', flags]);

const pkg = join(root, 'pkg');
const compiled = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', TARGET, 'release/tensorprep.wasm');
rmSync(pkg, { recursive: true, force: true });
// With a default module path in the glue, bundlers would emit a second copy of the wasm.
const glue = ['--target', 'web', '--omit-default-module-path', '--out-name', 'glue'];
run('wasm-bindgen', [compiled, ...glue, '--out-dir', pkg]);

progress('Optimising');
// Named one by one, so that nothing newer than Safari 16.4 slips in.
const features = 'simd bulk-memory sign-ext nontrapping-float-to-int reference-types multivalue mutable-globals';
const enable = features.split(' ').map((feature) => `--enable-${feature}`);
// Function names make profiles readable: PROFILE=1 npm run build.
const names = process.env.PROFILE ? ['--debuginfo'] : ['--strip-debug', '--strip-producers'];
// Large enough for the one-instruction functions that `src/simd/wasm.rs` leaves to be inlined here.
const inline = '--always-inline-max-function-size=3';
run('wasm-opt', ['glue_bg.wasm', '-Os', inline, ...enable, ...names, '-o', 'core.wasm'], { cwd: pkg });
for (const file of ['glue_bg.wasm', 'glue_bg.wasm.d.ts']) rmSync(join(pkg, file));

// An empty custom section, named after the glue, lets `init` tell our module from any other.
const name = `tensorprep-${createHash('sha256')
  .update(readFileSync(join(pkg, 'glue.js')))
  .digest('hex')
  .slice(0, 16)}`;
appendFileSync(join(pkg, 'core.wasm'), Uint8Array.of(0, name.length + 1, name.length, ...Buffer.from(name)));
appendFileSync(join(pkg, 'glue.js'), `export const BUILD = '${name}';\n`);
appendFileSync(join(pkg, 'glue.d.ts'), 'export const BUILD: string;\n');

writeFileSync(join(pkg, 'inlined.js'), `export default '${readFileSync(join(pkg, 'core.wasm'), 'base64')}';\n`);

progress('Compiling the TypeScript');
run('tsc', ['--project', '.']);
// A few files rather than one for each module, since a page without a bundler fetches them one level at a time.
const entries = ['index', 'slim', 'webgpu/index'].map((entry) => `pkg-template/${entry}.ts`);
const { build } = await import('esbuild');
await build({
  absWorkingDir: root,
  entryPoints: entries,
  outdir: 'pkg',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  plugins: [
    {
      name: 'generated',
      setup: ({ onResolve }) =>
        onResolve({ filter: /\/(glue|inlined)\.js$/ }, ({ path }) => ({ path: join(pkg, basename(path)) })),
    },
  ],
});
for (const file of ['glue.js', 'inlined.js']) rmSync(join(pkg, file));
