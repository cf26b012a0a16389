// Formats the Rust, the JavaScript and the docs.
import { run } from './shell.mjs';
import { needPackages, needRust } from './toolchain.mjs';

needPackages();
needRust();
run('cargo', ['fmt']);
run('prettier', ['--write', '--log-level', 'warn', '.']);
