// Frames and photos to tensors, beside the other ways to do that in a browser.
import { join } from 'node:path';
import { cache, root, run as shell } from '../../scripts/shell.mjs';
import { TARGET, needBindgen, needRust } from '../../scripts/setup/toolchain.mjs';
import { fixture } from '../../tests/support/check.mjs';

needRust();
const target = join(cache, 'bench-target');
const cwd = join(root, 'bench/fast-image-resize');
const flags = ['--quiet', '--locked', '--target-dir', target];
shell('cargo', ['build', '--lib', '--release', '--target', TARGET, ...flags], { cwd });
const out = join(root, 'test-output/bench/fast-image-resize');
shell(needBindgen(), [join(target, TARGET, 'release/peer.wasm'), out, 'peer']);

export async function run({ inBrowser }) {
  return inBrowser('frames.mjs', Object.fromEntries((await fixture('bench')).map((item) => [item.name, item.digest])));
}
