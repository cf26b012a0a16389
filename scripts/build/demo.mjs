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
/** @param {Record<string, string>} entryPoints */
const contextOf = (entryPoints) =>
  context({
    absWorkingDir: join(root, 'www'),
    entryPoints,
    loader: { '.html': 'copy' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    outdir,
  });
// Built apart, so that the page's script holds only the little of the package that it calls.
const page = await contextOf({ index: 'index.html', style: 'style.css', main: 'main.ts' });
const worker = await contextOf({ worker: 'worker/index.ts' });
await Promise.all([page.rebuild(), worker.rebuild()]);
if (serve) {
  await worker.watch();
  const { port } = await page.serve({
    host: '127.0.0.1',
    port: Number(process.env.PORT) || undefined,
    servedir: outdir,
  });
  progress(`The demo is at http://127.0.0.1:${port}/`);
} else {
  await Promise.all([page.dispose(), worker.dispose()]);
  progress(`The demo is in ${outdir}`);
}
