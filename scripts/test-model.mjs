// Runs the real ResNet-18 and Whisper's encoder in Chromium, against Python. It needs the network, to fetch the models.
import { needBrowsers } from './setup/browsers.mjs';
import { progress, run } from './shell.mjs';
import { needPeers, needPython, python } from './setup/toolchain.mjs';

needPeers();
needPython();
needBrowsers('chromium', 'espeak', 'ffmpeg');
run('node', ['scripts/build/package.mjs']);

progress('Exporting the models to ONNX');
run(python, ['examples/classify/export.py']);
run(python, ['tests/model/whisper.py']);
const files = ['classify', 'whisper'].map((name) => `tests/model/${name}.test.mjs`);
run('node', ['--test', '--test-reporter=spec', '--test-concurrency=1', ...files], { stdio: ['ignore', 1, 2] });
