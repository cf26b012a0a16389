// The README's example on a JPEG, from the packed tarball, in each runtime that is not a page.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { build } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { chromium } from '../support/engines.mjs';
import { fixtureBytes } from '../support/check.mjs';
import { caseNamed, pictureBytes } from '../support/picture-cases.mjs';
import { deploy } from './deploy.mjs';
import { install, pack, peers, sh } from './install.mjs';

const app = install('runtimes', 'app', pack());
// It is turned, and large enough that decoding yields.
const NAME = 'large-6.jpg';
const EXPECTED = Array(2)
  .fill(`float32 1,3,224,224 ${caseNamed(NAME).imagenet}`)
  .join();

const [, imports, body] = /^```js browser\n(import.*?;)(.*?)^```/ms.exec(readFileSync(join(root, 'README.md'), 'utf8'));
const base64 = (bytes) => `Uint8Array.from(atob('${Buffer.from(bytes).toString('base64')}'), (c) => c.charCodeAt(0))`;
// Its `file` is given as a Blob and as bytes, and its model gives a digest of the input.
writeFileSync(
  join(app, 'example.js'),
  `${imports}
  const ort = { Tensor: function (type, data, dims) { Object.assign(this, { type, data, dims }); } };
  const session = { async run({ pixel_values: { type, data, dims } }) {
    const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', data), 0, 12);
    return { logits: [type, dims, Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('')].join(' ') };
  } };
  export async function example(file) { ${body} return logits; }
  const bytes = ${base64(pictureBytes(NAME))};
  export const answer = async () => [await example(new Blob([bytes])), await example(bytes)].join();`,
);
writeFileSync(join(app, 'print.js'), "import { answer } from './example.js'; console.log(await answer());");

test('Node', () => assert.equal(sh(app, 'node', 'print.js'), EXPECTED));

test('Deno, with no permissions', () => assert.equal(sh(app, join(peers, '.bin/deno'), 'run', 'print.js'), EXPECTED));

test('Bun', () => {
  // The peers are installed without their scripts, so `.bin/bun` is not linked to the program.
  const [program] = readdirSync(join(peers, '@oven')).filter((name) => !name.includes('musl'));
  assert.equal(sh(app, join(peers, '@oven', program, 'bin/bun'), 'print.js'), EXPECTED);
});

test('workerd', async () => {
  for (const date of ['2024-01-01', '2026-04-01']) {
    const { answer } = await deploy(app, date, "import { answer } from './example.js'", 'answer()', date);
    assert.equal(answer, EXPECTED);
  }
});

test('Vitest with jsdom', () => {
  for (const name of ['vitest', 'jsdom']) symlinkSync(join(peers, name), join(app, 'node_modules', name));
  writeFileSync(
    join(app, 'example.test.js'),
    `import { expect, test } from 'vitest';
    import { answer } from './example.js';
    test('the example', async () => {
      expect(navigator.userAgent).toMatch('jsdom');
      expect(await answer()).toBe('${EXPECTED}');
    });`,
  );
  assert.match(sh(app, join(peers, '.bin/vitest'), 'run', '--environment=jsdom', '--no-color'), /Tests +1 passed/);
});

/** Each makes an extension's `background.js`, in `folder`, from the app's. */
const BUILDS = {
  'with no bundler'(folder) {
    cpSync(join(app, 'node_modules/tensorprep/pkg'), join(folder, 'pkg'), { recursive: true });
    cpSync(join(app, 'background.js'), join(folder, 'background.js'));
    const example = readFileSync(join(app, 'example.js'), 'utf8');
    writeFileSync(join(folder, 'example.js'), example.replace("'tensorprep/frames'", "'./pkg/frames.js'"));
  },
  'bundled by esbuild': (outdir) =>
    build({ entryPoints: [join(app, 'background.js')], outdir, bundle: true, format: 'esm' }),
  async 'bundled by Vite'(outDir) {
    const vite = await import(join(peers, 'vite/dist/node/index.js'));
    const rolldownOptions = { input: join(app, 'background.js'), output: { entryFileNames: '[name].js' } };
    await vite.build({ root: app, logLevel: 'error', build: { outDir, rolldownOptions } });
  },
};

for (const [index, [how, make]] of Object.entries(BUILDS).entries()) {
  test(`a Manifest V3 service worker, ${how}`, { timeout: 120_000 }, async (t) => {
    // Only the browser decodes an AVIF.
    const avif = base64(await fixtureBytes('photos/lossy.avif'));
    const script = `import { answer, example } from './example.js';
      self.results = answer().then(async (jpeg) => [jpeg, await example(${avif})]).catch((error) => [error.stack]);`;
    writeFileSync(join(app, 'background.js'), script);
    const folder = join(app, `extension-${index}`);
    mkdirSync(folder);
    await make(folder);
    const manifest = {
      manifest_version: 3,
      name: 'Example',
      version: '1',
      background: { service_worker: 'background.js', type: 'module' },
      content_security_policy: { extension_pages: "script-src 'self' 'wasm-unsafe-eval'" },
    };
    writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));

    const browser = await chromium([], { pipe: true, enableExtensions: [folder] });
    t.after(() => browser.close());
    const target = await browser.page.browser().waitForTarget((each) => each.url().endsWith('/background.js'));
    const worker = await target.worker();
    // The worker can be reached before its module has run.
    while (!(await worker.evaluate("'results' in globalThis"))) await setTimeout(20, null, { signal: t.signal });
    const [jpeg, other] = await worker.evaluate('results');
    assert.equal(jpeg, EXPECTED);
    assert.match(other, /^float32 1,3,224,224/);
  });
}
