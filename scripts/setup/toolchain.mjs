// Fetches the tools that are missing, and puts them on this process's PATH.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, cache, output, prependToPath, progress, root, run, stop, which } from '../shell.mjs';

export const TARGET = 'wasm32-unknown-unknown';
const [BINDGEN, TEST_RUNNER] = ['scripts/build/bindgen', 'scripts/setup/test-runner'];
export const CRATES = ['.', 'fuzz', 'bench/fast-image-resize', BINDGEN, TEST_RUNNER];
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

/** Builds one of our small programs in the cache, and gives their folder. @param {string} crate */
function buildTool(crate) {
  const folder = join(cache, 'tools');
  progress(`Building ${crate} in ${folder}, which takes a minute or two the first time`);
  run('cargo', ['build', '--quiet', '--locked', '--target-dir', folder], { cwd: join(root, crate) });
  return join(folder, 'debug');
}

/** Gives the path of the program that runs wasm-bindgen. */
export function needBindgen() {
  return join(buildTool(BINDGEN), 'tensorprep-bindgen');
}

export function needWasmTestRunner() {
  prependToPath(buildTool(TEST_RUNNER));
}

/** A Rust that is recent enough, and can build for wasm32. */
export function needRust() {
  const oldestMinor = Number(capture(/rust-version = "1\.(\d+)/, readFileSync(join(root, 'Cargo.toml'), 'utf8')));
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

const pins = () => readFileSync(join(root, 'tests/fixtures/generate/requirements.txt'), 'utf8');

/** The Python that has all the pinned libraries, once `needPython` has run. */
export const python = join(cache, 'python/bin/python');

/** The libraries that the exporter's tests and the fixtures are run with. With torch they take 7 GB. */
export function needPython() {
  needVirtualEnv(join(cache, 'python'), pins());
}

/**
 * Gives a folder for `PYTHONPATH`, with the libraries that only the fixtures and the tests of models compare with. Their
 * dependencies are named here where `needPython` lacks them, since pip's choice would bring a second OpenCV.
 */
export function needReferenceLibraries() {
  const folder = join(cache, 'fixture-libraries');
  const libraries = ['ultralytics==8.4.190', 'sahi==0.12.8', 'openai-whisper==20250625', 'rapidocr==3.10.0'];
  const ofRapidOcr = ['onnxruntime==1.32.0', 'pyclipper==1.4.0', 'omegaconf==2.4.0', 'colorlog==6.12.0'];
  run(python, [
    '-m',
    'pip',
    'install',
    '--quiet',
    '--upgrade',
    '--no-deps',
    '--target',
    folder,
    ...libraries,
    ...ofRapidOcr,
  ]);
  return folder;
}

/** Gives the path of a Python that has only Ruff, mypy, and NumPy for its types. */
export function needPythonLinters() {
  const folder = join(cache, 'python-linters');
  needVirtualEnv(folder, pins().replace(/^(?!(mypy|numpy|ruff)==).*\n/gm, ''));
  return join(folder, 'bin/python');
}

/** @param {string} folder @param {string} requirements one to a line */
function needVirtualEnv(folder, requirements) {
  const installed = join(folder, 'requirements.txt');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === requirements) return;
  progress(`Installing pinned Python packages into ${folder}`);
  if (!attempt('python3', ['-m', 'venv', folder])) {
    stop('this needs Python 3.11 or later as python3, with venv. On Debian: sudo apt-get install python3-venv');
  }
  run(join(folder, 'bin/python'), ['-m', 'pip', 'install', ...requirements.trim().split('\n')]);
  writeFileSync(installed, requirements);
}
