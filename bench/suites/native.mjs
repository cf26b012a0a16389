// The crate on the host's own CPU, beside fast_image_resize with that CPU's widest vectors.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cache, root, run as shell } from '../../scripts/shell.mjs';
import { needRust } from '../../scripts/setup/toolchain.mjs';
import { scene } from '../pages/scenes.mjs';

needRust();
const target = join(cache, 'bench-target');
shell('cargo', ['build', '--bin', 'native', '--profile', 'native', '--quiet', '--locked', '--target-dir', target], {
  cwd: join(root, 'bench/fast-image-resize'),
});

function race(workload, preset, width, height) {
  const options = { input: scene(height, width, 4), encoding: 'utf8' };
  const printed = execFileSync(join(target, 'native/native'), [preset, width, height], options);
  return printed
    .trim()
    .split('\n')
    .map((line) => ({ workload, ...JSON.parse(line) }));
}

export function run({ withoutPeers }) {
  if (withoutPeers) return [];
  return [...race('1080p RGBA, imagenet', 'imagenet', 1920, 1080), ...race('12 MP RGBA, clip', 'clip', 4000, 3000)];
}
