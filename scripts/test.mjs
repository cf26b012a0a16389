// Every check but those of `test-python.mjs`, or only the named stages: `npm test -- node browser`.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { locate, needBrowsers } from './setup/browsers.mjs';
import { attemptInBackground, output, progress, root, run, stop } from './shell.mjs';
import {
  CRATES,
  TARGET,
  needPackages,
  needPeers,
  needPythonLinters,
  needRust,
  needWasmTestRunner,
} from './setup/toolchain.mjs';

/** @type {import('./shell.mjs').Options} */
const shown = { stdio: ['ignore', 1, 2] };

const CARGO_TEST = ['test', '--locked', '--all-features', '--package', 'tensorprep'];

const NODE_TEST = ['--test', '--test-reporter=spec'];

/** @param {string} folder */
function testsIn(folder) {
  return readdirSync(join(root, folder)).flatMap((file) => (file.endsWith('.test.mjs') ? `${folder}/${file}` : []));
}

/** @param {string} folder @param {string[]} flags */
function nodeTests(folder, ...flags) {
  run('node', [...NODE_TEST, ...flags, ...testsIn(folder)], shown);
}

/** Runs Clippy on a crate with no feature, and with each one alone. @param {string} crate @param {string[]} flags */
function lintEachFeature(crate, ...flags) {
  /** @type {{ packages: { name: string, features: object }[] }} */
  const { packages } = JSON.parse(output('cargo', ['metadata', '--no-deps', '--format-version=1']));
  const features = packages.flatMap(({ name, features }) => (name === crate ? Object.keys(features) : []));
  for (const feature of ['', ...features]) {
    const alone = ['--package', crate, '--no-default-features', `--features=${feature}`];
    run('cargo', ['clippy', '--locked', ...alone, ...flags, '--', '--deny', 'warnings']);
  }
}

/** @type {Record<string, () => void>} */
const stages = {
  build() {
    run('node', ['scripts/build/package.mjs']);
  },
  lint() {
    for (const crate of CRATES) run('cargo', ['fmt', '--all', '--check'], { cwd: join(root, crate) });
    for (const target of [[], ['--target', TARGET]]) {
      run('cargo', ['clippy', '--locked', '--all-targets', '--all-features', ...target, '--', '--deny', 'warnings']);
    }
    lintEachFeature('tensorprep');
    lintEachFeature('tensorprep-bindings', '--target', TARGET);
    const env = { ...process.env, RUSTDOCFLAGS: '--deny warnings' };
    run('cargo', ['doc', '--locked', '--no-deps', '--all-features', '--package', 'tensorprep'], { env });
    // Without libFuzzer itself, which would need a C++ compiler.
    run('cargo', ['clippy', '--locked', '--no-default-features', '--', '--deny', 'warnings'], {
      cwd: join(root, 'fuzz'),
    });
    run('prettier', ['--check', '--cache', '--cache-location=target/prettier-cache.json', '.']);
    run('oxlint', ['--deny-warnings']);
    needPeers();
    for (const project of ['scripts', 'www', 'examples']) run('tsc', ['--project', project]);
    const python = needPythonLinters();
    run(python, ['-m', 'ruff', 'check']);
    run(python, ['-m', 'ruff', 'format', '--check']);
    run(python, ['-m', 'mypy'], { cwd: join(root, 'python') });
  },
  native() {
    run('cargo', CARGO_TEST, shown);
  },
  wasm() {
    needWasmTestRunner();
    needBrowsers('chromium', 'chromedriver');
    const env = {
      ...process.env,
      CHROMEDRIVER: locate('chromedriver'),
      // The tests never yield to the page, so `webdriver.json` gives the driver as long.
      WASM_BINDGEN_TEST_TIMEOUT: '600',
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: join(root, 'tests/rust/webdriver.json'),
    };
    run('cargo', [...CARGO_TEST, '--target', TARGET, '--lib', '--test', 'rust'], { ...shown, env });
  },
  node() {
    needPeers();
    nodeTests('tests/node');
  },
  browser() {
    needPeers();
    needBrowsers('chromium', 'firefox', 'webkit', 'xvfb', 'vulkan');
    nodeTests('tests/browser', '--test-concurrency=1');
  },
  packaging() {
    needPeers();
    needBrowsers('chromium');
    nodeTests('tests/packaging', '--test-concurrency=1');
  },
};

/** These need no build. */
const RUST = ['native', 'wasm'];
/** These would wait for each other's lock. */
const CARGO = [...RUST, 'lint', 'tests/packaging/crate.test.mjs'];
/** Its cameras and microphones run in real time. It mostly waits, and another browser could make it miss a frame. */
const LIVE = 'tests/browser/live.test.mjs';
/** These start early, so that none is left running alone at the end. */
const LONGEST = [
  'browser/webgpu',
  'browser/engines',
  'browser/demo',
  'browser/media',
  'packaging/bundlers',
  'packaging/checkout',
  'browser/runtimes',
];

/** A job is a stage or a test file. @param {string} job @param {string[]} running */
function mayStart(job, running) {
  // One more than there are cores, since most jobs wait for part of their time.
  if (running.length > availableParallelism()) return false;
  if (running.includes('build') && !RUST.includes(job)) return false;
  if (CARGO.includes(job)) return !running.some((other) => CARGO.includes(other));
  return !running.includes(LIVE) || job.startsWith('tests/node/');
}

/** Runs everything, several jobs at a time. */
async function runAll() {
  // Installed beforehand, so that no two jobs install the same thing.
  needPeers();
  needBrowsers('chromium', 'chromedriver', 'firefox', 'webkit', 'xvfb', 'vulkan');
  const files = ['tests/browser', 'tests/packaging', 'tests/node'].flatMap(testsIn);
  const queue = new Set(['build', LIVE, ...CARGO, ...LONGEST.map((name) => `tests/${name}.test.mjs`), ...files]);
  /** @type {Map<string, Promise<void>>} */
  const running = new Map();
  /** @type {Map<string, () => Promise<unknown>>} */
  const failed = new Map();

  /** @param {string} job */
  async function runJob(job) {
    progress(`Starting ${job}`);
    const args = job in stages ? ['scripts/test.mjs', job] : [...NODE_TEST, job];
    const { passed, show } = await attemptInBackground('node', args);
    if (passed) await show();
    else failed.set(job, show);
    if (failed.has('build')) queue.clear();
    running.delete(job);
  }

  while (queue.size + running.size > 0) {
    const job = [...queue].find((each) => mayStart(each, [...running.keys()]));
    if (job) {
      queue.delete(job);
      running.set(job, runJob(job));
    } else await Promise.race(running.values());
  }
  // Last, so that the end of a log has the causes.
  for (const show of failed.values()) await show();
  if (failed.size > 0) stop(`these failed: ${[...failed.keys()].join(', ')}`);
}

/** @param {string} name */
function runStage(name) {
  if (!(name in stages)) stop(`there is no stage '${name}'; choose from ${Object.keys(stages).join(', ')}`);
  const start = Date.now();
  stages[name]();
  progress(`${name} passed in ${Math.round((Date.now() - start) / 1000)} s`);
}

needPackages();
needRust();
if (process.argv.length > 2) process.argv.slice(2).forEach(runStage);
else await runAll();
