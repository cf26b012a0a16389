// Fetches the tools that are missing, and puts them on this process's PATH.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, cache, output, prependToPath, progress, root, run, stop, which } from './shell.mjs';

export const TARGET = 'wasm32-unknown-unknown';
export const CRATES = ['.', 'fuzz', 'tests/bench/fast-image-resize'];
const CONDA_RUST = '1.96.0';

/** @param {string} folder */
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Installs the npm packages of a folder, unless they are there in their pinned versions. @param {string} folder */
export function needPackages(folder = root) {
  const installed = Object.entries(manifestOf(folder).devDependencies).every(([name, version]) => {
    const place = join(folder, 'node_modules', name);
    return existsSync(join(place, 'package.json')) && manifestOf(place).version === version.replace(/^npm:.*@/, '');
  });
  if (!installed) {
    progress(`Installing the npm packages of ${folder}`);
    run('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-dry-run'], { cwd: folder });
  }
  prependToPath(join(folder, 'node_modules/.bin'));
}

/** The large packages that only tests and benchmarks use. */
export function needPeers() {
  needPackages(join(root, 'tests/peers'));
  // The peers have an older `tsc`, so ours goes back in front.
  needPackages();
}

/** @param {RegExp} pattern @param {string} text */
const capture = (pattern, text) => pattern.exec(text)?.[1] ?? '';

/** A Rust that can build for wasm32, and the wasm-bindgen CLI that matches the crate. */
export function needRust() {
  const manifest = (/** @type {string} */ crate) => readFileSync(join(root, crate, 'Cargo.toml'), 'utf8');
  needTarget(Number(capture(/rust-version = "1\.(\d+)/, manifest('.'))));

  const version = capture(/wasm-bindgen = "=(.+)"/, manifest('bindings'));
  const folder = join(cache, `wasm-bindgen-${version}`);
  prependToPath(join(folder, 'bin'));
  if (output('wasm-bindgen', ['--version']) !== `wasm-bindgen ${version}`) {
    progress(`Building the wasm-bindgen CLI ${version} into ${folder}. This happens once and takes a few minutes.`);
    run('cargo', ['install', 'wasm-bindgen-cli', '--version', version, '--root', folder, '--force']);
  }
}

/** @param {number} oldestMinor */
function needTarget(oldestMinor) {
  const recent = Number(capture(/rustc 1\.(\d+)/, output('rustc', ['--version']))) >= oldestMinor;
  if (recent && existsSync(output('rustc', ['--print', 'target-libdir', '--target', TARGET]))) return;

  const folder = join(cache, `rust-${CONDA_RUST}`);
  const complete = join(folder, 'complete');
  if (!existsSync(complete)) {
    if (recent && which('rustup')) {
      progress(`Adding the ${TARGET} target with rustup`);
      if (attempt('rustup', ['target', 'add', TARGET], { timeout: 300_000 })) return;
    }
    if (!which('micromamba')) {
      stop(
        `tensorprep needs Rust 1.${oldestMinor} or later with the ${TARGET} target. ` +
          'Install or update rustup (https://rustup.rs), or install micromamba, and run this again.',
      );
    }
    progress(`Installing Rust ${CONDA_RUST} with micromamba into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
    run('micromamba', ['create', '--yes', '--prefix', folder, '--channel', 'conda-forge', ...packages]);
    writeFileSync(complete, '');
  }
  prependToPath(join(folder, 'bin'));
}

/** Where the Python with the pinned libraries lives, once `needPython` has run. */
export const python = join(cache, 'python/bin/python');

/** The pinned Python libraries and tools. With torch they take 7 GB. */
export function needPython() {
  const requirements = join(root, 'tests/fixtures/generate/requirements.txt');
  const [stamp, pins] = [join(cache, 'python/requirements.txt'), readFileSync(requirements, 'utf8')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === pins) return;
  progress(`Installing the pinned Python libraries into ${join(cache, 'python')}`);
  if (!which('python3')) stop("tensorprep's tests need Python 3.11 or later, as python3.");
  run('python3', ['-m', 'venv', join(cache, 'python')]);
  run(python, ['-m', 'pip', 'install', '--requirement', requirements]);
  writeFileSync(stamp, pins);
}
