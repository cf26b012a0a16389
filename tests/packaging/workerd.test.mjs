// The packed tarball in workerd, Cloudflare's runtime, which compiles no wasm from bytes.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { equal } from '../support/check.mjs';
import { EXPECTED, install, pack, peers } from './install.mjs';

const { Miniflare } = createRequire(peers)(join(peers, 'miniflare'));
const app = install('workerd', 'app', pack());

/** Bundles a worker as wrangler does, and gives its answer to one request and the wasms that it was deployed with. */
async function deploy(name, imports, answer) {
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
    compatibilityDate: '2026-04-01',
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

for (const [entry, wasm] of [
  ['tensorprep', 'core'],
  ['tensorprep/frames', 'frames'],
]) {
  test(`frames from ${entry}, and sound, are the same as in Node`, async () => {
    const file = join(app, `results-${wasm}.js`);
    writeFileSync(file, readFileSync(join(app, 'results.js'), 'utf8').replace("'tensorprep'", `'${entry}'`));
    const { answer, wasms } = await deploy(wasm, `import { results } from './results-${wasm}.js'`, 'results()');
    assert.deepEqual(wasms.sort(), ['audio.wasm', `${wasm}.wasm`]);
    assert.deepEqual(
      answer.map(({ dims }) => dims.join('x')),
      ['1x3x224x224', '1x80x3000'],
    );
    const { results } = await import(pathToFileURL(file));
    for (const [index, { data }] of (await results()).entries()) equal(answer[index].data, data);
  });
}

test('slim takes the imported wasm, and shares one runtime with the other entries', async () => {
  const imports = `
    import wasm from 'tensorprep/core.wasm';
    import { init } from 'tensorprep/slim';
    import { Preprocessor } from 'tensorprep/frames';
    import { tensorText } from './tensor.js'`;
  const { answer } = await deploy('slim', imports, 'tensorText({ init, Preprocessor }, wasm)');
  assert.equal(answer, EXPECTED);
});
