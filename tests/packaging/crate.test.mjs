// The packaged crate, from a Cargo project outside the checkout.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { TARGET, needRust } from '../../scripts/toolchain.mjs';
import { close } from '../support/check.mjs';
import { scratch, sh } from './install.mjs';

needRust();
const target = join(root, 'target');
sh(root, 'cargo', 'package', '--locked', '--allow-dirty', '--package', 'tensorprep', '--target-dir', target);

// Unpacked away from the checkout, so that none of its Cargo settings apply.
const archive = readdirSync(join(target, 'package')).find((file) => file.endsWith('.crate'));
sh(scratch, 'tar', '-xzf', join(target, 'package', archive));
const crate = join(scratch, archive.replace('.crate', ''));
const project = join(scratch, 'project');
mkdirSync(join(project, 'src'), { recursive: true });
const manifest = `[package]\nname = "outside"\nedition = "2024"\n\n[dependencies]\ntensorprep = { path = "${crate}" }\n`;
writeFileSync(join(project, 'Cargo.toml'), manifest);
cpSync(join(root, 'Cargo.lock'), join(project, 'Cargo.lock'));
const [, example] = /^```rust\n(.*?)^```/ms.exec(readFileSync(join(root, 'docs/rust.md'), 'utf8'));
writeFileSync(join(project, 'src/main.rs'), example.replace('Ok(())', 'println!("{:?}", tensor.shape());\nOk(())'));
const cargo = (...args) => sh(project, 'cargo', ...args, '--quiet', '--target-dir', join(target, 'outside'));

test("the manual's first example runs", () => assert.equal(cargo('run'), '[1, 3, 224, 224]'));

test('it compiles for wasm with no flags, and brings in nothing of JavaScript', () => {
  cargo('check', '--target', TARGET);
  const tree = sh(project, 'cargo', 'tree', '--target', 'all');
  assert.match(tree, /ndarray/);
  assert.doesNotMatch(tree, /wasm-bindgen|js-sys|web-sys/);
});

test('the example program takes a photo to a tensor', () => {
  const run = ['run', '--quiet', '--locked', '--profile', 'test', '--example', 'photo_to_tensor'];
  const [shape, ...means] = sh(root, 'cargo', ...run, 'examples/classify/photos/cat.jpg').split('\n');
  assert.match(shape, /^\d+x\d+ became \[1, 3, 224, 224\]$/);
  // torchvision's means for that photo. Another JPEG decoder than Pillow's moves them by under a level, which is 0.017.
  const ours = means.map((line) => Number(line.split(': ')[1]));
  close(ours, [0.3896, -0.1842, -0.5198], 0.017);
});
