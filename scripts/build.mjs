// Builds pkg/: a wasm for each entry, and the TypeScript face over them.
import { copyFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { progress, root, run } from './shell.mjs';
import { needPackages, needRust } from './toolchain.mjs';
import { fromCacheOr } from './wasm-cache.mjs';
import { buildWasm, generated } from './wasm.mjs';

/** Each wasm's features of `bindings/`, and whether it is gzipped for `runtime/inlined.ts`. */
const BUILDS = {
  core: { features: ['frames', 'scaling', 'augment', 'tiles', 'batches'], gzip: false },
  frames: { features: ['frames'], gzip: true },
  media: { features: ['media'], gzip: false },
  audio: { features: ['audio'], gzip: false },
};
const ENTRIES = ['index', 'slim', 'frames', 'webgpu/index', 'transformers/index', 'media/index', 'audio/index'];

needPackages();
needRust();

const pkg = join(root, 'pkg');
for (const folder of [generated, pkg]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
await fromCacheOr(generated, async () => {
  for (const [name, wasm] of Object.entries(BUILDS)) await buildWasm(name, wasm);
});
copyFileSync(join(generated, 'core.wasm'), join(pkg, 'core.wasm'));

progress('Compiling the TypeScript');
run('tsc', ['--project', '.']);
/**
 * esbuild makes a chunk for each set of entries that share code. With these imports every entry reaches all that any
 * two share, but for the full ones, which spares a page without a bundler some requests at start-up.
 * @type {import('esbuild').Plugin}
 */
const oneSharedChunk = {
  name: 'one shared chunk',
  setup({ onLoad }) {
    const shared = ['runtime/index', 'frames/index', 'configs/index'];
    const imports = shared.map((file) => `import ${JSON.stringify(join(root, `pkg-template/${file}.ts`))};`).join('');
    onLoad({ filter: /pkg-template.(frames|(webgpu|transformers|media|audio).index)\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: readFileSync(path, 'utf8') + imports,
    }));
  },
};
// A few files rather than one for each module, since a page without a bundler fetches them one level at a time.
const { build } = await import('esbuild');
await build({
  absWorkingDir: root,
  entryPoints: ENTRIES.map((entry) => `pkg-template/${entry}.ts`),
  outdir: 'pkg',
  bundle: true,
  splitting: true,
  format: 'esm',
  external: ['mediabunny'],
  target: 'es2022',
  // Comments and indentation are a quarter of the JavaScript. Names stay, for stack traces.
  minifyWhitespace: true,
  plugins: [oneSharedChunk],
  logOverride: { 'ignored-bare-import': 'silent' },
});
