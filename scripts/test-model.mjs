// Runs real models in Chromium, against Python: `npm run test:model [-- name...]`. It needs the network, to fetch them.
import { needBrowsers } from './setup/browsers.mjs';
import { needPhotos } from './setup/photos.mjs';
import { progress, run, stop } from './shell.mjs';
import { needPeers, needPython, needReferenceLibraries, python } from './setup/toolchain.mjs';

/**
 * For each test, the scripts that export its models and record Python's results.
 *
 * @type {Record<string, string[]>}
 */
const SCRIPTS = {
  classify: ['examples/classify/export.py'],
  whisper: ['tests/model/whisper.py'],
  detr: ['tests/model/detr.py'],
  ocr: ['examples/ocr/export.py', 'tests/model/ocr.py'],
  canvas: ['examples/classify/export.py'],
};
// `canvas` takes its photos from Debian 12, so it runs only when it is named.
const usual = Object.keys(SCRIPTS).filter((name) => name !== 'canvas');
const names = process.argv.length > 2 ? process.argv.slice(2) : usual;
if (!names.every((name) => name in SCRIPTS)) stop(`the tests of models are ${Object.keys(SCRIPTS).join(', ')}`);

if (names.includes('canvas')) needPhotos();
needPeers();
needPython();
needBrowsers('chromium');
if (names.includes('whisper')) needBrowsers('espeak', 'ffmpeg');
const env = { ...process.env, PYTHONPATH: needReferenceLibraries() };
run('node', ['scripts/build/package.mjs']);

progress('Exporting the models to ONNX');
for (const script of new Set(names.flatMap((name) => SCRIPTS[name]))) run(python, [script], { env });
const files = names.map((name) => `tests/model/${name}.test.mjs`);
run('node', ['--test', '--test-reporter=spec', '--test-concurrency=1', ...files], { stdio: ['ignore', 1, 2] });
