// Builds the demo to static files in www/dist. With `--serve` it builds the package first, and serves them on loopback.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { progress, root, run } from '../shell.mjs';

const serve = process.argv.includes('--serve');
if (serve) run('node', ['scripts/build/package.mjs']);
// Imported late, since the build is what installs it.
const { context } = await import('esbuild');

const outdir = join(root, 'www/dist');
rmSync(outdir, { recursive: true, force: true });
const demo = await context({
  absWorkingDir: join(root, 'www'),
  entryPoints: { index: 'index.html', style: 'style.css', main: 'main.ts', worker: 'worker/index.ts', tap: 'tap.ts' },
  loader: { '.html': 'copy' },
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  outdir,
});
await demo.rebuild();
if (serve) {
  const { port } = await demo.serve({
    host: '127.0.0.1',
    port: Number(process.env.PORT) || undefined,
    servedir: outdir,
  });
  progress(`The demo is at http://127.0.0.1:${port}/`);
} else {
  await demo.dispose();
  progress(`The demo is in ${outdir}`);
}
