// Regenerates the fixtures from the real Python libraries: `npm run fixtures [-- name...]`.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cache, progress, root, run } from '../shell.mjs';
import { needPython, python } from '../setup/toolchain.mjs';

needPython();
// The 'pillow-12' convention needs a second Pillow beside the pinned one.
const pillow12 = join(cache, 'pillow-12');
run(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', '--target', pillow12, 'pillow==12.1.1']);
// Without their dependencies, which would bring a second OpenCV.
const detectors = join(cache, 'detectors');
const withoutDependencies = ['--no-deps', '--target', detectors, 'ultralytics==8.4.190', 'sahi==0.12.8'];
run(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', ...withoutDependencies]);
const env = { ...process.env, PILLOW_12: pillow12, PYTHONPATH: detectors };

const folder = join(root, 'tests/fixtures/generate');
const all = readdirSync(folder).flatMap((file) => /^make_(.+)\.py$/.exec(file)?.[1] ?? []);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  progress(`Generating ${name}`);
  run(python, [`make_${name}.py`], { cwd: folder, env });
}
