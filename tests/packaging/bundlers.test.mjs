// The packed tarball in each kind of app, with no configuration.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { fixture } from '../support/check.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';
import { EXPECTED, install, pack, peers, scratch, sh, start } from './install.mjs';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const tarball = pack();
const app = install('app', 'app', tarball);
const browser = await chromium([]);
after(() => browser.close());

async function works(url, expected = EXPECTED) {
  await browser.goto(url);
  await browser.page.waitForSelector('output:not(:empty)');
  assert.equal(await browser.page.$eval('output', (output) => output.textContent), expected);
}

async function worksFrom(t, folder, path = '', headers) {
  const server = await serve(folder, headers);
  t.after(() => server.close());
  await works(`${server.url}/${path}`);
}

/** A piece of each wasm as it is inlined. */
const [FULL, FRAMES, DECODERS] = ['core.wasm', 'frames.wasm.gz', 'decode.wasm.gz'].map((file) =>
  readFileSync(join(root, 'pkg-template/generated', file), 'base64').slice(4000, 4100),
);

/**
 * For each file of a build that holds the wasm, how many times it does. None may hold the WebGPU entry. The decoders'
 * file is for service workers.
 */
function copies(folder, sample = FULL) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.(m?js|wasm)$/.test(file));
  const counts = files.map((file) => {
    const text = readFileSync(join(folder, file), 'latin1');
    assert.ok(!text.includes('@workgroup_size'), `${file} holds the shaders`);
    return file.endsWith('.wasm') && !text.includes('zune-jpeg') ? 1 : text.split(sample).length - 1;
  });
  return counts.filter(Boolean);
}

test('Node', () => assert.equal(sh(app, 'node', 'node.js'), EXPECTED));

test('Vite, in development', async (t) => {
  await works(await start(t, app, (port) => [join(peers, '.bin/vite'), '--host', '127.0.0.1', '--port', port]));
});

test('Vite, built', async (t) => {
  sh(app, join(peers, '.bin/vite'), 'build');
  await worksFrom(t, join(app, 'dist'));
  // A worker is a bundle of its own.
  assert.deepEqual(copies(join(app, 'dist')), [1, 1]);
});

async function withWebpack(folder) {
  const { default: webpack } = await import(join(peers, 'webpack/lib/index.js'));
  const options = {
    mode: 'production',
    context: folder,
    entry: './main.js',
    output: { path: join(folder, 'webpack') },
  };
  const stats = await new Promise((resolve, reject) =>
    webpack(options, (error, result) => (error ? reject(error) : resolve(result))),
  );
  assert.deepEqual(stats.toJson().errors, []);
  cpSync(join(folder, 'index.html'), join(folder, 'webpack/index.html'));
}

test('webpack', async (t) => {
  await withWebpack(app);
  await worksFrom(t, join(app, 'webpack'));
  assert.deepEqual(copies(join(app, 'webpack')), [1, 1]);
});

test('esbuild', async (t) => {
  const options = { absWorkingDir: app, bundle: true, format: 'esm' };
  await build({ ...options, entryPoints: ['main.js', 'worker.js'], outdir: 'esbuild' });
  cpSync(join(app, 'index.html'), join(app, 'esbuild/index.html'));
  await worksFrom(t, join(app, 'esbuild'));
  assert.deepEqual(copies(join(app, 'esbuild')), [1, 1]);
  await build({ ...options, entryPoints: ['slim.js'], outdir: 'slim' });
  assert.deepEqual(copies(join(app, 'slim')), []);
});

test('esbuild has no warning for any entry', async () => {
  // It keeps quiet about most of what lies in node_modules, so the package is bundled as a linked one is.
  const linked = join(scratch, 'linked');
  cpSync(join(app, 'node_modules/tensorprep'), linked, { recursive: true });
  const entries = Object.keys(manifest.exports).filter((path) => !/\.(wasm|json)$/.test(path));
  assert.ok(entries.length >= 7);
  for (const entry of entries) {
    for (const conditions of [[], ['workerd']]) {
      const stdin = { contents: `export * from 'tensorprep${entry.slice(1)}';`, resolveDir: linked };
      const external = ['mediabunny', '*.wasm'];
      const { warnings } = await build({ stdin, conditions, external, bundle: true, format: 'esm', write: false });
      assert.deepEqual(warnings, [], entry);
    }
  }
});

test('source maps lead a stack trace to the TypeScript', () => {
  const script = "import { Preprocessor } from 'tensorprep'; new Preprocessor({});";
  assert.throws(
    () => sh(app, 'node', '--enable-source-maps', '--input-type=module', '--eval', script),
    /at new Preprocessor \(.*pkg-template\/frames\/preprocessor\.ts:\d+/,
  );
});

/** Makes a page for a script of the app that imports the package by its path, as one does without a bundler. */
function unbundled(name) {
  for (const script of [name, 'worker']) {
    const source = readFileSync(join(app, `${script}.js`), 'utf8')
      .replace("'tensorprep'", "'./node_modules/tensorprep/pkg/index.js'")
      .replace("'tensorprep/frames'", "'./node_modules/tensorprep/pkg/frames.js'")
      .replace("'tensorprep/slim'", "'./node_modules/tensorprep/pkg/slim.js'");
    writeFileSync(join(app, `plain-${script}.js`), source.replace('./worker.js', './plain-worker.js'));
  }
  writeFileSync(
    join(app, `${name}.html`),
    readFileSync(join(app, 'index.html'), 'utf8').replace('main.js', `plain-${name}.js`),
  );
  return `${name}.html`;
}

test('a plain module script and a module worker', (t) => worksFrom(t, app, unbundled('main')));

test('slim, under a strict content security policy', (t) =>
  worksFrom(t, app, unbundled('slim'), { 'content-security-policy': "default-src 'self' 'wasm-unsafe-eval'" }));

test('frames, as a plain module script under that policy', (t) =>
  worksFrom(t, app, unbundled('frames'), { 'content-security-policy': "default-src 'self' 'wasm-unsafe-eval'" }));

test('frames in Node, Vite and webpack, with its own wasm and not the full one', async (t) => {
  const framesApp = install('frames', 'app', tarball);
  for (const script of ['main.js', 'worker.js', 'node.js'].map((file) => join(framesApp, file))) {
    writeFileSync(script, readFileSync(script, 'utf8').replace("'tensorprep'", "'tensorprep/frames'"));
  }
  assert.equal(sh(framesApp, 'node', 'node.js'), EXPECTED);
  sh(framesApp, join(peers, '.bin/vite'), 'build');
  await withWebpack(framesApp);
  for (const folder of ['dist', 'webpack'].map((name) => join(framesApp, name))) {
    await worksFrom(t, folder);
    assert.deepEqual([copies(folder, FRAMES), copies(folder, FULL)], [[1, 1], []]);
  }
});

test('media is the one entry that needs mediabunny, and works in Vite and webpack once that is installed', async (t) => {
  assert.ok(!existsSync(join(app, 'node_modules/mediabunny')));
  const contents = ['', '/slim', '/frames', '/webgpu', '/transformers', '/audio'].map(
    (entry, index) => `export * as entry${index} from 'tensorprep${entry}';`,
  );
  await build({ stdin: { contents: contents.join(''), resolveDir: app }, bundle: true, format: 'esm', write: false });

  const mediaApp = install('media', 'app', tarball);
  sh(mediaApp, 'npm', 'install', 'mediabunny');
  cpSync(join(mediaApp, 'media.js'), join(mediaApp, 'main.js'));
  sh(mediaApp, join(peers, '.bin/vite'), 'build');
  await withWebpack(mediaApp);
  // Its odd height needs the entry's own wasm.
  const { file, frames } = (await fixture('media')).find((item) => item.file === 'odd-65x49.webm');
  for (const folder of ['dist', 'webpack'].map((name) => join(mediaApp, name))) {
    cpSync(join(root, 'tests/fixtures/media', file), join(folder, 'video.webm'));
    const server = await serve(folder, { 'content-security-policy': "default-src 'self' 'wasm-unsafe-eval'" });
    t.after(() => server.close());
    await works(`${server.url}/`, frames[9]);
  }
});

test("the README's example is at most 140 kB gzipped from frames, and the decoders 320 kB", async (t) => {
  const [, example] = /^```js browser\n(.*?)^```/ms.exec(readFileSync(join(root, 'README.md'), 'utf8'));
  const sizes = {};
  for (const entry of ['tensorprep/frames', 'tensorprep']) {
    const stdin = { contents: example.replace(/'tensorprep.*?'/, `'${entry}'`), resolveDir: app };
    const options = { stdin, bundle: true, minify: true, format: 'esm', splitting: true, outdir: app, write: false };
    const [main, decoders, ...others] = (await build(options)).outputFiles;
    [sizes[entry], sizes.decoders] = [main, decoders].map((file) => gzipSync(file.contents).length);
    assert.deepEqual([main.text.includes(FRAMES), decoders.text.includes(DECODERS)], [entry !== 'tensorprep', true]);
    assert.deepEqual(others, []);
  }
  t.diagnostic(JSON.stringify(sizes));
  assert.ok(sizes['tensorprep/frames'] <= 140_000 && sizes.decoders <= 320_000);
});

test('audio works in Node, Vite and webpack, and a bundle of all of it is at most 150 kB gzipped', async (t) => {
  const audioApp = install('audio', 'app', tarball);
  cpSync(join(audioApp, 'audio.js'), join(audioApp, 'main.js'));
  // Silence is at Whisper's floor: (log10(1e-10) + 4) / 4.
  const expected = '1,80,3000: -1.5';
  assert.equal(sh(audioApp, 'node', 'main.js'), expected);
  sh(audioApp, join(peers, '.bin/vite'), 'build');
  await withWebpack(audioApp);
  for (const folder of ['dist', 'webpack'].map((name) => join(audioApp, name))) {
    const server = await serve(folder, { 'content-security-policy': "default-src 'self' 'wasm-unsafe-eval'" });
    t.after(() => server.close());
    await works(`${server.url}/`, expected);
    assert.deepEqual([copies(folder, FRAMES), copies(folder, FULL)], [[], []]);
  }
  const stdin = { contents: "export * from 'tensorprep/audio';", resolveDir: audioApp };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  const size = gzipSync(outputFiles[0].contents).length;
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 150_000);
});

test('attach keeps the audio wasm in a chunk that a page does not load at its start', async () => {
  const stdin = { contents: "export * from 'tensorprep/transformers';", resolveDir: app };
  const options = { stdin, bundle: true, minify: true, format: 'esm', splitting: true, metafile: true, write: false };
  const { outputFiles, metafile } = await build({ ...options, absWorkingDir: app, outdir: 'split' });
  const atStart = new Set(['split/stdin.js']);
  for (const path of atStart) {
    for (const next of metafile.outputs[path].imports) if (next.kind !== 'dynamic-import') atStart.add(next.path);
  }
  const audio = readFileSync(join(root, 'pkg-template/generated/audio.wasm'), 'base64').slice(4000, 4100);
  const holders = outputFiles.filter(({ text }) => text.includes(audio)).map(({ path }) => relative(app, path));
  assert.deepEqual(
    holders.map((path) => atStart.has(path)),
    [false],
  );
});

test('Next.js, on the server and in the client', async (t) => {
  const next = install('next', 'next', tarball);
  // Its bundler follows no link out of the app, so its packages are copied in.
  for (const name of 'next @next @swc react react-dom scheduler styled-jsx client-only postcss nanoid picocolors source-map-js caniuse-lite baseline-browser-mapping'.split(
    ' ',
  )) {
    cpSync(join(peers, name), join(next, 'node_modules', name), { recursive: true });
  }
  const cli = 'node_modules/next/dist/bin/next';
  sh(next, 'node', cli, 'build');
  const url = await start(t, next, (port) => ['node', cli, 'start', '--hostname', '127.0.0.1', '--port', port]);
  assert.ok((await (await fetch(url)).text()).includes(`<p>${EXPECTED}</p>`));
  await works(url);
  assert.deepEqual(copies(join(next, '.next/static')), [1]);
});

test('the types serve natural uses under strict, in TypeScript 5.9 and in the latest', () => {
  symlinkSync(join(peers, 'onnxruntime-web'), join(app, 'node_modules/onnxruntime-web'));
  const check = (modules, file, ...flags) =>
    sh(app, join(modules, 'typescript/bin/tsc'), file, '--strict', '--noEmit', '--target', 'es2022', ...flags);
  for (const module of ['nodenext', 'preserve']) {
    check(join(root, 'node_modules'), 'types.ts', '--module', module);
    // That version has no WebGPU types, so it compiles only what needs none of the caller's.
    for (const modules of [peers, join(root, 'node_modules')]) check(modules, 'types-alone.ts', '--module', module);
  }
});

test("the manual's links lead to files that the package has", () => {
  const installed = join(app, 'node_modules/tensorprep');
  const pages = readdirSync(installed, { recursive: true }).filter((file) => file.endsWith('.md'));
  const links = pages.flatMap((page) =>
    Array.from(readFileSync(join(installed, page), 'utf8').matchAll(/\]\((?!http)([^)#]+)/g), ([, path]) =>
      join(dirname(page), path),
    ),
  );
  assert.ok(links.some((link) => link.startsWith('examples')));
  assert.deepEqual(
    links.filter((link) => !existsSync(join(installed, link))),
    [],
  );
});

test('publint and attw find nothing', () => {
  sh(app, join(peers, '.bin/publint'), 'run', tarball, '--strict');
  sh(
    app,
    join(peers, '.bin/attw'),
    tarball,
    '--profile',
    'esm-only',
    '--no-definitely-typed',
    '--exclude-entrypoints',
    ...Object.keys(manifest.exports).filter((path) => path.endsWith('.wasm')),
  );
});
