// Writes the table of Hugging Face's classes and the manual's list of them, from the pinned transformers, and then the
// cases that compare every row with it.
import { join } from 'node:path';
import { progress, root, run } from './shell.mjs';
import { needPython, python } from './toolchain.mjs';

needPython();
progress('Reading the classes of transformers');
run(python, ['generate.py'], { cwd: join(root, 'scripts/processors') });
progress('Running each of them');
run(python, ['make_processors.py'], { cwd: join(root, 'tests/fixtures/generate') });
