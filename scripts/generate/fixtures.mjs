// Regenerates the fixtures from the real Python libraries: `npm run fixtures [-- name...]`.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cache, progress, root, run } from '../shell.mjs';
import { needPython, needReferenceLibraries, python } from '../setup/toolchain.mjs';

needPython();
// The 'pillow-12' convention needs a second Pillow beside the pinned one.
const pillow12 = join(cache, 'pillow-12');
run(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', '--target', pillow12, 'pillow==12.1.1']);
const extras = needReferenceLibraries();
// FFmpeg 6 changed how 16-bit sound is resampled, and Debian 12 has version 5.
const ffmpeg9 = join(cache, 'ffmpeg-9');
if (!existsSync(join(ffmpeg9, 'bin/ffmpeg'))) {
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', ffmpeg9, '--channel', 'conda-forge', 'ffmpeg=9.0.2']);
}
const env = { ...process.env, PILLOW_12: pillow12, PYTHONPATH: extras, FFMPEG_9: join(ffmpeg9, 'bin') };

/** TensorFlow brings its own versions of many libraries, so only its one script sees them. */
function withTensorflow() {
  const place = join(cache, 'tensorflow');
  const pins = ['tensorflow-cpu==2.22.1', 'keras==3.16.0'];
  run(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', '--target', place, ...pins]);
  return { ...env, PYTHONPATH: place };
}

const folder = join(root, 'tests/fixtures/generate');
const all = readdirSync(folder).flatMap((file) => /^make_(.+)\.py$/.exec(file)?.[1] ?? []);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  progress(`Generating ${name}`);
  run(python, [`make_${name}.py`], { cwd: folder, env: name === 'tensorflow' ? withTensorflow() : env });
}
