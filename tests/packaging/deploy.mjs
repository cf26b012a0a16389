// Running a worker in workerd, Cloudflare's runtime, on loopback.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { peers } from './install.mjs';

const { Miniflare } = createRequire(peers)(join(peers, 'miniflare'));

/** Bundles a worker as wrangler does, and gives its answer to one request and the wasms that it was deployed with. */
export async function deploy(app, name, imports, answer, compatibilityDate = '2026-04-01') {
  const outdir = join(app, name);
  const contents = `${imports}; export default { fetch: async () => Response.json(await ${answer}) };`;
  const { warnings } = await build({
    stdin: { contents, resolveDir: app },
    outfile: join(outdir, 'worker.js'),
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    loader: { '.wasm': 'copy' },
    assetNames: '[name]',
  });
  assert.deepEqual(warnings, []);
  const wasms = readdirSync(outdir).filter((file) => file.endsWith('.wasm'));
  const workerd = new Miniflare({
    modulesRoot: outdir,
    modules: [
      { type: 'ESModule', path: join(outdir, 'worker.js') },
      ...wasms.map((file) => ({ type: 'CompiledWasm', path: join(outdir, file) })),
    ],
    compatibilityDate,
    host: '127.0.0.1',
    // Miniflare would otherwise fetch a request's metadata from Cloudflare.
    cf: false,
  });
  try {
    const response = await workerd.dispatchFetch(await workerd.ready);
    const body = await response.text();
    assert.equal(response.status, 200, body);
    return { answer: JSON.parse(body), wasms };
  } finally {
    await workerd.dispose();
  }
}
