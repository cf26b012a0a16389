// What a fresh clone and a git URL give, and what the package weighs.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { root } from '../../scripts/shell.mjs';
import { TARGET, needRust } from '../../scripts/setup/toolchain.mjs';
import { chromium } from '../support/engines.mjs';
import { EXPECTED, install, pack, scratch, sh, start } from './install.mjs';

/**
 * The working tree as a new repository, so that uncommitted changes are tested too. It reuses the wasms of the build
 * stage if it has every file that they were made from, and compiles its own otherwise.
 */
const clone = join(scratch, 'clone');
for (const file of sh(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
  if (file && existsSync(join(root, file))) cpSync(join(root, file), join(clone, file));
}
sh(clone, 'git', 'init');
sh(clone, 'git', 'add', '.');
sh(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--message', 'Test');

function digestsIn(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
  const digest = (file) =>
    createHash('sha256')
      .update(readFileSync(join(folder, file)))
      .digest('hex');
  return Object.fromEntries(files.map((file) => [file, digest(file)]));
}

test('a git URL installs the very files of the tarball, so each entry passes the same tests', () => {
  const [fromGit, fromTarball] = [install('git', 'app', `git+file://${clone}`), install('tarball', 'app', pack())];
  assert.equal(sh(fromGit, 'node', 'node.js'), EXPECTED);
  const [ours, theirs] = [fromGit, fromTarball].map((app) => digestsIn(join(app, 'node_modules/tensorprep')));
  assert.ok('pkg/audio/index.js' in theirs);
  assert.deepEqual(ours, theirs);
});

test('npm start serves the demo from a fresh clone', async (t) => {
  const url = await start(t, clone, () => ['npm', 'start'], 600);
  const browser = await chromium();
  t.after(() => browser.close());
  await browser.goto(url);
  await browser.page.waitForFunction(() => /\[1, 3, 224, 224\]/.test(document.body.innerText));
});

test('the build fails without SIMD', () => {
  needRust();
  const check = ['check', '--quiet', '--target', TARGET, '--target-dir', 'target/no-simd'];
  assert.throws(
    () => sh(root, 'env', 'RUSTFLAGS=-Ctarget-feature=-simd128', 'cargo', ...check),
    /needs `-C target-feature=\+simd128`/,
  );
});

test('the wasm is at most 260 kB gzipped, and the one runtime dependency is an optional peer', (t) => {
  const size = gzipSync(readFileSync(join(root, 'pkg/core.wasm')), { level: 9 }).length;
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 260_000);
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies$/i.test(key)),
    ['peerDependencies', 'devDependencies'],
  );
  assert.deepEqual(Object.keys(manifest.peerDependencies), ['mediabunny']);
  assert.equal(manifest.peerDependenciesMeta.mediabunny.optional, true);
});
