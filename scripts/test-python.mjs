// The exporter's tests. They run the real Python libraries, torch among them, and compare with the built package.
import { join } from 'node:path';
import { needPython, python } from './setup/toolchain.mjs';
import { root, run } from './shell.mjs';

needPython();
run('node', ['scripts/build/package.mjs']);
const pytest = ['-m', 'pytest', '--quiet', ...process.argv.slice(2)];
run(python, pytest, { stdio: ['ignore', 1, 2], cwd: join(root, 'python') });
