// Builds `bindings/` into a wasm, and writes what the TypeScript imports: its glue, its types and its inlined copy.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { nameByLikeness } from './function-order.mjs';
import { rewrite } from './rewrite.mjs';
import { progress, root, run, stop } from './shell.mjs';
import { shortenNames } from './short-names.mjs';
import { TARGET } from './toolchain.mjs';

export const generated = join(root, 'pkg-template/generated');

/**
 * Writes `name.wasm`, `name.js`, `name-inlined.js` and their types.
 * @param {string} name @param {{ features: string[], gzip: boolean }} build
 */
export async function buildWasm(name, { features, gzip }) {
  progress(`Compiling ${name}.wasm`);
  const file = (/** @type {string} */ ending) => join(generated, name + ending);
  // With a default module path in the glue, bundlers would emit a second copy of the wasm.
  const glue = ['--target', 'web', '--omit-default-module-path', '--out-name', name];
  run('wasm-bindgen', [compile(features), ...glue, '--out-dir', generated]);
  await rewrite(file('_bg.wasm'));
  optimise(file('_bg.wasm'), file('.wasm'));
  if (!process.env.PROFILE) shortenNames(file('.wasm'), file('.js'));
  for (const ending of ['_bg.wasm', '_bg.wasm.d.ts']) rmSync(file(ending));

  // An empty custom section, named after the glue, lets `init` tell our module from any other.
  const hash = createHash('sha256').update(readFileSync(file('.js')));
  const build = `tensorprep-${hash.digest('hex').slice(0, 16)}`;
  appendFileSync(file('.wasm'), Uint8Array.of(0, build.length + 1, build.length, ...Buffer.from(build)));
  appendFileSync(file('.js'), `export const BUILD = '${build}';\n`);
  writeFileSync(file('.d.ts'), `${publicTypes(readFileSync(file('.d.ts'), 'utf8'))}export const BUILD: string;\n`);

  const wasm = readFileSync(file('.wasm'));
  const inlined = (gzip ? gzipSync(wasm, { level: 9 }) : wasm).toString('base64');
  writeFileSync(file('-inlined.js'), `export default '${inlined}';\n`);
  writeFileSync(file('-inlined.d.ts'), 'declare const base64: string;\nexport default base64;\n');
}

/** Gives the path of the result. @param {string[]} features */
function compile(features) {
  // Panic locations would otherwise publish the builder's home folder.
  const remap = `--remap-path-prefix=${join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src')}=crates`;
  // `numbers_as_bits` is explained in `src/error.rs`.
  const flags = ['--config', `target.${TARGET}.rustflags=${JSON.stringify([remap, '--cfg=numbers_as_bits'])}`];
  const crate = ['--package', 'tensorprep-bindings', '--no-default-features', `--features=${features.join()}`];
  run('cargo', ['build', '--release', '--locked', '--target', TARGET, ...crate, ...flags]);
  return resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', TARGET, 'release/tensorprep_bindings.wasm');
}

/** @param {string} from @param {string} to */
function optimise(from, to) {
  // Named one by one, so that nothing newer than Safari 16.4 slips in.
  const features = 'simd bulk-memory sign-ext nontrapping-float-to-int reference-types multivalue mutable-globals';
  const enable = features.split(' ').map((feature) => `--enable-${feature}`);
  // Large enough for the one-instruction functions that `src/simd/wasm.rs` leaves to be inlined here.
  const inline = ['--always-inline-max-function-size=3'];
  // Inlining every function that has one caller makes the file smaller, but its gzip larger.
  inline.push('--one-caller-inline-max-function-size=20');
  // Memory starts out zeroed, and its first kilobyte is the far end of the stack.
  const facts = ['--zero-filled-memory', '--low-memory-unused'];
  // Rebuilding the control flow from a flat form takes fewer blocks than LLVM's.
  const passes = ['-Oz', '--flatten', '--rereloop', '-Oz', '--gufa', '-Oz', '--converge'];
  const optimising = [from, ...passes, ...facts, ...inline, ...enable, '-o', to];
  // Function names make profiles readable: PROFILE=1 npm run build.
  if (process.env.PROFILE) return void run('wasm-opt', [...optimising, '--debuginfo']);
  run('wasm-opt', [...optimising, '--strip-debug']);
  nameByLikeness(to);
  const strip = ['--strip-debug', '--strip-producers', '--strip-target-features'];
  run('wasm-opt', [to, '--reorder-functions-by-name', ...strip, ...enable, '-o', to]);
}

/** The glue's types without the module's raw exports, which nothing may call. @param {string} types */
function publicTypes(types) {
  const kept = types.replace(/(interface InitOutput \{).*?\n\}/s, '$1 readonly memory: WebAssembly.Memory }');
  const [untyped] = /^.*\bany\b.*$/m.exec(kept.replace(/\/\*.*?\*\//gs, '')) ?? [];
  if (untyped) stop(`a binding needs a TypeScript type in place of any: ${untyped.trim()}`);
  return kept;
}
