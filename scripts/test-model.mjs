// Runs examples/classify on the real ResNet-18 in Chromium, against Python. It needs the network, to fetch the model.
import { needBrowsers } from './browsers.mjs';
import { progress, run } from './shell.mjs';
import { needPeers, needPython, python } from './toolchain.mjs';

needPeers();
needPython();
needBrowsers('chromium');
run('node', ['scripts/build.mjs']);

progress('Exporting the model to ONNX');
run(python, ['examples/classify/export.py']);
run('node', ['--test', '--test-reporter=spec', 'tests/model/classify.test.mjs'], { stdio: ['ignore', 1, 2] });
