// Formats the Rust, the JavaScript, the Python and the docs.
import { join } from 'node:path';
import { root, run } from './shell.mjs';
import { CRATES, needPackages, needPythonLinters, needRust } from './setup/toolchain.mjs';

needPackages();
needRust();
for (const crate of CRATES) run('cargo', ['fmt', '--all'], { cwd: join(root, crate) });
run('prettier', ['--write', '--log-level', 'warn', '.']);
run(needPythonLinters(), ['-m', 'ruff', 'format', '--quiet']);
