// Formats the Rust, the JavaScript, the Python and the docs.
import { join } from 'node:path';
import { root, run } from './shell.mjs';
import { CRATES, needPackages, needPython, needRust, python } from './toolchain.mjs';

needPackages();
needRust();
for (const crate of CRATES) run('cargo', ['fmt', '--all'], { cwd: join(root, crate) });
run('prettier', ['--write', '--log-level', 'warn', '.']);
needPython();
run(python, ['-m', 'ruff', 'format', '--quiet']);
