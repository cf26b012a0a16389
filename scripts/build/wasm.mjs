// Builds `bindings/` into each wasm, by Cargo, wasm-bindgen and wasm-opt, and writes what the TypeScript imports of it.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { TARGET, needBindgen } from '../setup/toolchain.mjs';
import { attemptInBackground, progress, root, run, stop } from '../shell.mjs';
import { patchNarrow } from './narrow.mjs';

export const generated = join(root, 'pkg-template/generated');

/**
 * Each wasm's features of `bindings/`, and whether it has the pixel loops that `narrow.mjs` patches.
 *
 * With `gzip`, the inlined copy is compressed before it becomes base64, and so downloads a quarter smaller. That adds 8
 * to 14 ms to start-up, and needs `DecompressionStream`.
 */
export const WASMS = {
  core: { features: ['frames', 'detections', 'scaling', 'augment', 'tiles', 'batches'], narrow: true, gzip: false },
  frames: { features: ['frames'], narrow: true, gzip: true },
  audio: { features: ['audio'], narrow: false, gzip: false },
  media: { features: ['media'], narrow: true, gzip: false },
  decode: { features: ['decode'], narrow: true, gzip: true },
};

/** For each wasm, writes `NAME.wasm`, its glue `NAME.js`, the module `NAME-binary.js` that inlines it, and their types. */
export async function buildWasms() {
  const bindgen = needBindgen();
  const optimising = [];
  for (const [name, { features, narrow, gzip }] of Object.entries(WASMS)) {
    progress(`Compiling ${name}.wasm`);
    const isCodecs = name === 'decode';
    run(bindgen, [compile(features, isCodecs), generated, name, ...(isCodecs ? ['--restartable'] : [])]);
    if (narrow) await patchNarrow(join(generated, `${name}_bg.wasm`));
    // Link-time optimisation takes one core, so wasm-opt runs beside the next one.
    optimising.push(optimise(name).then(() => writeModules(name, gzip)));
  }
  await Promise.all(optimising);
}

/**
 * Gives the path of the result. The codecs' loops are not vectorised by hand, as ours are, so they are built without the
 * flags of `.cargo/config.toml` that hold LLVM back. They have a profile of their own, so that neither build undoes the
 * other.
 *
 * @param {string[]} features
 * @param {boolean} isCodecs
 */
function compile(features, isCodecs) {
  // The place of a panic would otherwise publish the builder's home folder.
  const remap = `--remap-path-prefix=${join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src')}=crates`;
  const config = ['--config', `target.${TARGET}.rustflags=${JSON.stringify([remap])}`];
  const crate = ['--package', 'tensorprep-bindings', '--no-default-features', `--features=${features.join()}`];
  const profile = isCodecs ? 'codecs' : 'release';
  const flags = isCodecs
    ? { CARGO_ENCODED_RUSTFLAGS: ['-Ctarget-feature=+simd128', '--cfg=wasm_opt_follows', remap].join('\x1f') }
    : {};
  run('cargo', ['build', '--profile', profile, '--locked', '--target', TARGET, ...crate, ...config], {
    env: { ...process.env, ...flags },
  });
  return resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', TARGET, profile, 'tensorprep_bindings.wasm');
}

/** @param {string} name */
async function optimise(name) {
  const [from, to] = ['_bg.wasm', '.wasm'].map((ending) => join(generated, name + ending));
  // Named one by one, so that nothing newer than Safari 16.4 slips in.
  const features = 'simd bulk-memory sign-ext nontrapping-float-to-int reference-types multivalue mutable-globals';
  const flags = [
    '-O3',
    // The first kilobyte is the far end of the stack. Knowing so, it folds constants into the offsets of loads.
    '--low-memory-unused',
    // Large enough for the one-instruction functions that `src/simd/wasm.rs` leaves to be inlined here.
    '--always-inline-max-function-size=3',
    // Engines compile a function when it is first called, so rarely used code should stay out of its caller.
    '--one-caller-inline-max-function-size=20',
    // Function names make profiles readable: PROFILE=1 npm run build.
    process.env.PROFILE ? '--debuginfo' : '--strip-debug',
    '--strip-producers',
    '--strip-target-features',
    ...features.split(' ').map((feature) => `--enable-${feature}`),
  ];
  const { passed, show } = await attemptInBackground('wasm-opt', [from, ...flags, '-o', to]);
  await show();
  if (!passed) stop(`wasm-opt failed on ${from}`);
  for (const file of [from, `${from}.d.ts`]) rmSync(file);
}

/** @param {string} name @param {boolean} gzip */
async function writeModules(name, gzip) {
  const file = (/** @type {string} */ ending) => join(generated, name + ending);
  writeFileSync(file('.js'), withoutLoader(readFileSync(file('.js'), 'utf8')));
  // An empty custom section, named by a hash of the glue, lets the loader tell this wasm from any other.
  const hash = createHash('sha256').update(readFileSync(file('.js')));
  const build = `tensorprep-${hash.digest('hex').slice(0, 16)}`;
  appendFileSync(file('.wasm'), Uint8Array.of(0, build.length + 1, build.length, ...Buffer.from(build)));
  appendFileSync(file('.js'), `export const NAME = '${name}', BUILD = '${build}';\n`);
  const types = checkedTypes(readFileSync(file('.d.ts'), 'utf8'));
  writeFileSync(file('.d.ts'), `${types}${INSTANTIATE_TYPE}export const NAME: '${name}', BUILD: string;\n`);

  if (gzip) writeFileSync(file('.wasm.gz'), await gzipped(readFileSync(file('.wasm'))));
  writeFileSync(file('-binary.js'), name === 'decode' ? lazyBinary(name) : inlinedBinary(name, gzip));
  writeFileSync(
    file('-binary.d.ts'),
    `declare const binary: import('../runtime/loader.js').Binary<'${name}'>;\nexport default binary;\n`,
  );
}

const INSTANTIATE_TYPE = 'export function instantiate(module: WebAssembly.Module): Promise<void>;\n';

/** The glue ends with a loader that fetches and compiles, which `runtime/loader.ts` does itself. @param {string} glue */
function withoutLoader(glue) {
  const [kept, loader] = glue.split('async function __wbg_load(');
  if (!loader) stop("wasm-bindgen's glue no longer ends with __wbg_load");
  return `${kept}export async function instantiate(module) {
    __wbg_finalize_init(await WebAssembly.instantiate(module, __wbg_get_imports()), module);
}\n`;
}

/** Zopfli's gzip is 5% smaller than zlib's, and as fast to decompress. @param {Uint8Array} bytes */
async function gzipped(bytes) {
  // Imported late, since the build is what installs it.
  const { gzipAsync } = await import('@gfx/zopfli');
  return gzipAsync(bytes, { numiterations: 5, blocksplittingmax: 0 });
}

/** The bundler inlines the wasm's file as base64. @param {string} name @param {boolean} gzip */
function inlinedBinary(name, gzip) {
  return `import { fromBase64, gunzip } from '../runtime/inlined.js';
import base64 from './${name}.wasm${gzip ? '.gz' : ''}';
export default { name: '${name}', read: () => ${gzip ? 'gunzip(fromBase64(base64))' : 'fromBase64(base64)'} };\n`;
}

/** The same, gzipped, in a chunk that is imported when it is first read. @param {string} name */
function lazyBinary(name) {
  return `import { importOrFetch } from '../runtime/inlined.js';
const read = () => importOrFetch(() => import('./${name}.wasm.gz'), () => new URL('./${name}.wasm', import.meta.url));
export default { name: '${name}', read };\n`;
}

/** The glue's types, without those of its loader. @param {string} types */
function checkedTypes(types) {
  const kept = types.slice(0, types.indexOf('export type InitInput'));
  const [untyped] = /^.*\bany\b.*$/m.exec(kept.replace(/\/\*.*?\*\//gs, '')) ?? [];
  if (untyped) stop(`a binding needs a TypeScript type in place of any: ${untyped.trim()}`);
  return kept;
}
