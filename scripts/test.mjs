// Every check, or only the named stages: `npm test -- node browser`.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { locate, needBrowsers } from './browsers.mjs';
import { attemptApart, progress, root, run, stop } from './shell.mjs';
import { CRATES, TARGET, needPackages, needPeers, needPython, needRust, python } from './toolchain.mjs';

/** @type {import('./shell.mjs').Options} */
const shown = { stdio: ['ignore', 1, 2] };

/** @param {string} folder @param {string[]} flags */
function nodeTests(folder, ...flags) {
  const files = readdirSync(join(root, folder)).filter((file) => file.endsWith('.test.mjs'));
  run('node', ['--test', '--test-reporter=spec', ...flags, ...files.map((file) => join(folder, file))], shown);
}

/** A crate's features, all of which are default ones. @param {string} crate @returns {string[]} */
function featuresOf(crate) {
  const [, list] = /^default = (.*)/m.exec(readFileSync(join(root, crate, 'Cargo.toml'), 'utf8')) ?? [];
  return JSON.parse(list);
}

/** @type {Record<string, () => void>} */
const stages = {
  build() {
    run('node', ['scripts/build.mjs']);
  },
  lint() {
    for (const crate of CRATES) run('cargo', ['fmt', '--all', '--check'], { cwd: join(root, crate) });
    for (const target of [[], ['--target', TARGET]]) {
      run('cargo', ['clippy', '--locked', '--all-targets', ...target, '--', '--deny', 'warnings']);
    }
    for (const feature of ['', ...featuresOf('.')]) {
      const alone = ['--package', 'tensorprep', '--no-default-features', `--features=${feature}`];
      run('cargo', ['clippy', '--locked', ...alone, '--', '--deny', 'warnings']);
    }
    for (const feature of ['', ...featuresOf('bindings')]) {
      const alone = ['--package', 'tensorprep-bindings', '--no-default-features', `--features=${feature}`];
      run('cargo', ['clippy', '--locked', '--target', TARGET, ...alone, '--', '--deny', 'warnings']);
    }
    const env = { ...process.env, RUSTDOCFLAGS: '--deny warnings' };
    run('cargo', ['doc', '--locked', '--no-deps', '--package', 'tensorprep'], { env });
    // Without libFuzzer itself, which would need a C++ compiler.
    run('cargo', ['clippy', '--locked', '--no-default-features', '--', '--deny', 'warnings'], {
      cwd: join(root, 'fuzz'),
    });
    run('prettier', ['--check', '.']);
    run('oxlint', ['--deny-warnings']);
    needPeers();
    for (const project of ['scripts', 'www', 'examples']) run('tsc', ['--project', project]);
    needPython();
    run(python, ['-m', 'ruff', 'check']);
    run(python, ['-m', 'ruff', 'format', '--check']);
    run(python, ['-m', 'mypy'], { cwd: join(root, 'python') });
  },
  native() {
    run('cargo', ['test', '--locked', '--package', 'tensorprep'], shown);
  },
  wasm() {
    needBrowsers('chromium', 'chromedriver');
    const env = {
      ...process.env,
      CHROMEDRIVER: locate('chromedriver'),
      // The tests never yield to the page, so `webdriver.json` gives the driver as long.
      WASM_BINDGEN_TEST_TIMEOUT: '600',
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: join(root, 'tests/rust/webdriver.json'),
    };
    run('cargo', ['test', '--locked', '--package', 'tensorprep', '--target', TARGET, '--lib', '--test', 'rust'], {
      ...shown,
      env,
    });
  },
  node() {
    needPeers();
    nodeTests('tests/node');
  },
  python() {
    needPython();
    run(python, ['-m', 'pytest', '--quiet'], { ...shown, cwd: join(root, 'python') });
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

/** Runs every stage. Those after the build take two lanes, one for each of two cores. */
async function runAll() {
  // Installed beforehand, so that no two stages install the same thing.
  needPeers();
  needBrowsers('chromium', 'chromedriver', 'firefox', 'webkit', 'xvfb', 'vulkan');
  needPython();
  runStage('build');
  // Stages that run Cargo share a lane, since they would wait for each other's lock.
  const lanes = [
    ['browser', 'node'],
    ['lint', 'native', 'wasm', 'packaging'],
  ];
  const eitherLane = Object.keys(stages).filter((name) => name !== 'build' && !lanes.flat().includes(name));
  /** @type {string[]} */
  const failed = [];
  await Promise.all(
    lanes.map(async (lane) => {
      for (let name; (name = lane.shift() ?? eitherLane.shift());) {
        progress(`Starting ${name}`);
        if (!(await attemptApart('node', ['scripts/test.mjs', name]))) failed.push(name);
      }
    }),
  );
  if (failed.length > 0) stop(`these stages failed: ${failed.join(', ')}`);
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
