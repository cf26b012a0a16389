// Writes the tables of Hugging Face's classes and the manual's lists of them, from the pinned transformers, and then the
// cases that compare every row with it.
import { join } from 'node:path';
import { progress, root, run } from '../shell.mjs';
import { needPython, python } from '../setup/toolchain.mjs';

needPython();
const generators = join(root, 'tests/fixtures/generate');
progress('Reading the classes of transformers');
run(python, ['generate.py'], {
  cwd: join(root, 'scripts/generate/processors'),
  env: { ...process.env, PYTHONPATH: generators },
});
run('prettier', ['--write', '--log-level', 'warn', 'docs/processors.md']);
progress('Running each of them');
for (const script of ['make_processors.py', 'make_outer_processors.py']) run(python, [script], { cwd: generators });
