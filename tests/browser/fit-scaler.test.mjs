// The two-worker recipe, in real module workers. Import maps do not reach a worker, so it is bundled as an app's is.
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { engines } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

await build({
  entryPoints: ['fit-scaler.mjs', 'fit-scaler-worker.mjs'].map((file) => join(root, 'examples', file)),
  outdir: join(root, 'test-output/examples'),
  outExtension: { '.js': '.mjs' },
  bundle: true,
  format: 'esm',
  logLevel: 'error',
});

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(engines)) {
  test(name, (t) => runPages(t, name, engines[name], ['recipes/fit-scaler.mjs']));
}
