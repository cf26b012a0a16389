// The two-worker recipe, in real module workers. Import maps do not reach a worker, so it is bundled as an app's is.
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { engines, webkit } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

await build({
  entryPoints: ['fit-scaler.mjs', 'fit-scaler-worker.mjs'].map((file) => join(root, 'examples', file)),
  outdir: join(root, 'test-output/examples'),
  outExtension: { '.js': '.mjs' },
  bundle: true,
  format: 'esm',
  logLevel: 'error',
});

// Under Xvfb, WebKitGTK draws bitmaps with Mesa's software OpenGL. When two workers start to draw at once, that
// sometimes crashes in its shader compiler, or leaves a bitmap blank.
const launchers = { ...engines, webkit: () => webkit({ gl: false }) };

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(engines)) {
  test(name, (t) => runPages(t, name, launchers[name], ['recipes/fit-scaler.mjs']));
}
