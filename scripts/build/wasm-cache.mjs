// Compiling the wasms takes minutes, so they are cached under a hash of their inputs. Every checkout shares the cache,
// such as the clones that the packaging tests install.
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { cache, output, progress, root } from '../shell.mjs';

const SCRIPTS = ['wasm.mjs', 'narrow.mjs', 'bindgen'].map((name) => `scripts/build/${name}`);
const INPUTS = ['src', 'bindings', ...SCRIPTS, '.cargo', 'Cargo.toml', 'Cargo.lock', 'package-lock.json'];
/** The variables that change what Cargo or `wasm.mjs` makes. */
const SETTINGS = /^(PROFILE|RUSTC|RUSTFLAGS|CARGO_(INCREMENTAL|PROFILE_|\w*RUSTFLAGS))/;
const BUILDS_KEPT = 8;

const store = join(cache, 'wasm');

/** The files at or under a path of the checkout, in order. @param {string} path @returns {string[]} */
function filesOf(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path];
  const names = readdirSync(join(root, path)).sort();
  return names.flatMap((name) => (name === 'target' ? [] : filesOf(`${path}/${name}`)));
}

function digestOfInputs() {
  const settings = Object.entries(process.env).filter(([name]) => SETTINGS.test(name));
  const files = INPUTS.flatMap(filesOf).map((file) => [file, readFileSync(join(root, file), 'base64')]);
  const inputs = [output('rustc', ['--version']), process.version, settings.sort(), files];
  return createHash('sha256').update(JSON.stringify(inputs)).digest('hex');
}

/** Fills `folder` from the cache, or else by `build`. @param {string} folder @param {() => Promise<void>} build */
export async function fromCacheOr(folder, build) {
  const digest = digestOfInputs();
  const kept = join(store, digest);
  if (existsSync(kept)) {
    progress(`The Rust has not changed, so the wasms come from ${store}`);
    // Marks it as recently used, since the least recently used are evicted.
    utimesSync(kept, new Date(), new Date());
    return cpSync(kept, folder, { recursive: true });
  }
  await build();
  // What was edited during the build may or may not be in it.
  if (digestOfInputs() === digest) keep(folder, kept);
}

/** @param {string} folder @param {string} kept */
function keep(folder, kept) {
  mkdirSync(store, { recursive: true });
  const age = (/** @type {string} */ path) => -statSync(path).mtimeMs;
  const earlier = readdirSync(store).map((name) => join(store, name));
  for (const old of earlier.sort((a, b) => age(a) - age(b)).slice(BUILDS_KEPT - 1))
    rmSync(old, { recursive: true, force: true });
  // The rename is atomic, and another checkout may have been faster.
  const partial = `${kept}-${process.pid}`;
  cpSync(folder, partial, { recursive: true });
  if (existsSync(kept)) rmSync(partial, { recursive: true });
  else renameSync(partial, kept);
}
