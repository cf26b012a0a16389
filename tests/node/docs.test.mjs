// The manual's snippets for Node run as they are written, and its links lead somewhere. Those marked for a browser run
// in tests/browser/runtimes.test.mjs and tests/browser/gpu/onnx.mjs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { Preprocessor, VideoTransform, init, presets } from 'tensorprep';
import { AudioPreprocessor } from 'tensorprep/audio';
import { root } from '../../scripts/shell.mjs';
import { fixture } from '../support/check.mjs';
import { DIFFERENCES } from '../support/decoder-differences.mjs';
import { noisePixels, uniform } from '../support/seeded.mjs';
import { withChecks } from '../support/snippets.mjs';

const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];
const read = (page) => readFileSync(join(root, page), 'utf8');

// The snippets name files of the reader's own.
const readersFolder = join(root, 'test-output/manual');
for (const [name, file] of Object.entries({
  'photo.jpg': 'examples/classify/photos/cat.jpg',
  'labels.png': 'tests/fixtures/photos/palette.png',
  'speech.wav': 'tests/fixtures/event.wav',
  'sound.wav': 'tests/fixtures/event.wav',
  'preprocess.json': 'tests/fixtures/saved/export-v1.json',
  'scaler.safetensors': 'tests/fixtures/scaler.safetensors',
})) {
  cpSync(join(root, file), join(readersFolder, name));
}

for (const page of pages) {
  for (const [index, [, snippet]] of [...read(page).matchAll(/^```js\n(.*?)^```/gms)].entries()) {
    test(`snippet ${index + 1} of ${page} runs, and gives the results that it shows`, () => {
      const printed = snippet.split('\n').filter((line) => line.includes('console.log('));
      assert.ok(printed.length > 0, 'it shows no result');
      const input = `${withChecks(snippet)}\nconsole.log(checks);`;
      const output = execFileSync('node', ['--input-type=module'], {
        cwd: readersFolder,
        input,
        encoding: 'utf8',
        stdio: 'pipe',
      });
      assert.equal(output, `${printed.length}\n`, 'each line that prints must show its result');
    });
  }
}

test('every spec and option object in the guide from Python is accepted', async () => {
  await init();
  const cells = [...read('docs/from-python.md').matchAll(/\| `(\{ .*? \}|new VideoTransform.*?)` +\|$/gm)];
  assert.ok(cells.length >= 20);
  for (const [, code] of cells) {
    const value = new Function('presets', 'VideoTransform', `return ${code}`)(presets, VideoTransform);
    const pixels = noisePixels(1, 64, 48);
    const { data } = await (value instanceof VideoTransform
      ? value.run([pixels])
      : new Preprocessor(value).run(pixels));
    assert.ok(data.length > 0 && data.every(Number.isFinite), code);
  }
});

test("the specs for Keras are those that were compared with TensorFlow's results", async () => {
  const [table] = /^## Keras.*?^## /ms.exec(read('docs/from-python.md'));
  const specs = [...table.matchAll(/\| `(\{ .*? \})` +\|$/gm)].map(([, code]) => new Function(`return ${code}`)());
  const proved = (await fixture('tensorflow-exports')).map(({ file }) => file.spec);
  assert.ok(specs.length > 10);
  for (const spec of specs) {
    assert.ok(
      proved.some((other) => isDeepStrictEqual(other, { ...spec, layout: 'nhwc' })),
      JSON.stringify(spec),
    );
  }
});

test('every spec in the table of sound is accepted', async () => {
  const cells = [...read('docs/audio.md').matchAll(/\| `(\{ sampleRate.*? \})` +\|$/gm)];
  assert.ok(cells.length >= 4);
  for (const [, code] of cells) {
    const prep = await AudioPreprocessor.create(new Function(`return ${code}`)());
    const { data } = await prep.run({ data: uniform(1, 8000), sampleRate: 48_000 });
    assert.ok(data.length > 0 && data.every(Number.isFinite), code);
  }
});

test('the table of what is exact is the one that the browser tests check', () => {
  const rows = read('docs/sources.md')
    .match(/^\| Case .*?\n\n/ms)[0]
    .trim()
    .split('\n')
    .slice(2);
  const cells = rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  assert.deepEqual(
    cells,
    Object.entries(DIFFERENCES).map((row) => row.flat()),
  );
});

test('links lead to files and headings', () => {
  for (const page of pages) {
    for (const [, path, heading] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(root, target)), `${page} links to ${path}`);
      const headings = heading ? read(target).match(/^#+ .*/gm) : [];
      const slugs = headings.map((line) =>
        line
          .replace(/^#+ /, '')
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
      assert.ok(!heading || slugs.includes(heading), `${page} links to ${path}#${heading}`);
    }
  }
});
