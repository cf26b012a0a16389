// What a fresh clone and a git URL give, and what the package weighs.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { root } from '../../scripts/shell.mjs';
import { TARGET, needRust } from '../../scripts/toolchain.mjs';
import { chromium } from '../support/engines.mjs';
import { EXPECTED, install, scratch, sh, start } from './install.mjs';

/** The working tree as a new repository, so that uncommitted changes are tested too. */
const clone = join(scratch, 'clone');
for (const file of sh(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
  if (file && existsSync(join(root, file))) cpSync(join(root, file), join(clone, file));
}
sh(clone, 'git', 'init');
sh(clone, 'git', 'add', '.');
sh(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--message', 'Test');

test('a git URL installs', () => {
  assert.equal(sh(install('from-git', 'app', `git+file://${clone}`), 'node', 'node.js'), EXPECTED);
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

test('the wasm is at most 175 kB gzipped, and the one runtime dependency is an optional peer', (t) => {
  const size = gzipSync(readFileSync(join(root, 'pkg/core.wasm')), { level: 9 }).length;
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 175_000);
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies$/i.test(key)),
    ['peerDependencies', 'devDependencies'],
  );
  assert.deepEqual(Object.keys(manifest.peerDependencies), ['mediabunny']);
  assert.equal(manifest.peerDependenciesMeta.mediabunny.optional, true);
});
