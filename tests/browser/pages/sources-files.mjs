import { Preprocessor, init, presets } from 'tensorprep';
import { difference, digest, equal, fails, fixture, fixtureBytes, ok, same } from '../../support/check.mjs';
import { DIFFERENCES, ENGINES } from '../../support/decoder-differences.mjs';
import { image, photo, video, withStub } from '../../support/elements.mjs';
import { read } from '../../support/frames.mjs';

await init();

const cases = await fixture('photos');
const imagenet = new Preprocessor(presets.imagenet);

/** How a source differs from Python's pixels, as a cell of `DIFFERENCES`. */
async function measure(source, item, options) {
  const { data, width, height } = await read(source, options);
  if (width !== item.width || height !== item.height) return 'not turned';
  const { share, largest } = difference(data, await fixtureBytes(`photos/${item.pixels}`));
  return largest ? `${Math.round(share * 100)}% / ${largest}` : 'exact';
}

/** The figures of an inexact cell may move a little with a browser's version. */
function agrees(cell, expected) {
  const [figures, known] = [cell, expected].map((text) => text.match(/\d+/g));
  return figures && known ? figures.every((figure, i) => Math.abs(figure - known[i]) <= 2) : cell === expected;
}

const unusual = (kind) => cases.filter((item) => item.kind === kind && item.title);
const isAvif = (item) => item.file.endsWith('.avif');

/** Checks and prints an engine's cells for some files. The title of their rows begins with `prefix`. */
async function column(engine, items, open, prefix = '') {
  const [lines, wrong] = [[], []];
  for (const item of items) {
    const cell = await photo(item.file)
      .then(open)
      .then((source) => measure(source, item))
      .catch((error) => `\`'${error.code}'\``);
    const title = isAvif(item) ? item.title : prefix + item.title;
    const expected = DIFFERENCES[title][ENGINES.indexOf(engine)];
    lines.push(`${title}: ${cell}`);
    if (!agrees(cell, expected)) wrong.push(`${lines.at(-1)}, not ${expected}`);
  }
  ok(lines.length > 0 && wrong.length === 0, wrong.join('\n'));
  return lines.join('\n');
}

export const tests = {
  async "ordinary JPEG, PNG, WebP and GIF files give Pillow's pixels and torchvision's tensor"() {
    const ordinary = cases.filter((item) => !item.title);
    for (const item of ordinary) {
      const blob = await photo(item.file);
      for (const source of [blob, new File([blob], item.file), await image(blob), await createImageBitmap(blob)]) {
        const [{ data, width, height }, what] = [await read(source), `${item.file} as ${source}`];
        same([width, height, await digest(data)], [item.width, item.height, item.digest], what);
        same(await digest((await imagenet.run(source)).data), item.imagenet, `the tensor of ${what}`);
      }
    }
    return `${ordinary.length} files`;
  },

  async 'a batch of files equals each alone'() {
    const files = cases.filter((item) => !item.title);
    const { data } = await imagenet.runBatch(await Promise.all(files.map((item) => photo(item.file))));
    const length = 3 * 224 * 224;
    for (const [i, item] of files.entries())
      same(await digest(data.slice(i * length, (i + 1) * length)), item.imagenet);
  },

  'a file that only the browser decodes, measured against Pillow': (engine) =>
    column(engine, unusual('picture').filter(isAvif), (blob) => blob),

  'unusual pictures as <img> elements, measured against Pillow': (engine) =>
    column(engine, unusual('picture'), image, '`<img>`: '),

  'video files, measured against PyAV': (engine) => column(engine, unusual('video'), video),

  async 'a colour profile does not change the stored values'(engine) {
    const file = await photo('one-pixel-icc.png');
    same([...(await read(file)).data], [14, 44, 60]);
    // WebKitGTK applies profiles whatever it is asked, and this one exchanges red and green.
    same([...(await read(await image(file))).data], engine === 'webkit' ? [44, 14, 60] : [14, 44, 60]);
  },

  async 'a turned or stretched video has the size and the way up that it is shown with'() {
    for (const item of cases.filter((each) => /^(turned|wide)/.test(each.file))) {
      const { data, width, height } = await read(await video(await photo(item.file)));
      same([width, height], [item.width, item.height], `the size of ${item.file}`);
      // A browser's own conversion is up to 34 levels from FFmpeg's; a wrong way up is about 200.
      const { largest } = difference(data, await fixtureBytes(`photos/${item.pixels}`));
      ok(largest <= 34, `${item.file} is off by ${largest}`);
    }
  },

  async "`matrix` overrides a video's own"(engine) {
    const item = cases.find((each) => each.file === 'untagged.mp4');
    const element = await video(await photo(item.file));
    const as = (matrix) => measure(element, item, { matrix });
    // Firefox hands over frames that it has already converted.
    if (engine === 'firefox') await fails(() => as('bt601'), 'unsupported', /^options.matrix cannot be.*openVideo/);
    else same([await as('bt601'), (await as('bt709')) === 'exact'], ['exact', false]);
  },

  async '`matrix` and `fullRange` restore the tags that a browser drops'(engine) {
    for (const [file, options] of [
      ['only-matrix.mp4', { matrix: 'bt709' }],
      ['only-range.mp4', { matrix: 'bt601', fullRange: true }],
      ['full-range.mp4', { fullRange: true }],
    ]) {
      const [item, element] = [cases.find((each) => each.file === file), await video(await photo(file))];
      if (engine === 'firefox') await fails(() => measure(element, item, options), 'unsupported', /cannot be applied/);
      else same(await measure(element, item, options), 'exact', file);
    }
  },

  async 'padding to the batch holds one bitmap at a time, and equals the fixed pad'() {
    const files = await Promise.all(['lossy.avif', 'exif-6.jpg', 'lossy.avif', 'lossy.avif'].map(photo));
    const [bitmaps, open] = [[], []];
    const counting =
      (decode) =>
      async (...args) => {
        bitmaps.push(await decode(...args));
        open.push(bitmaps.filter(({ width }) => width).length);
        return bitmaps.at(-1);
      };
    const run = (pad) => new Preprocessor({ pad, dtype: 'uint8' }).runBatch(files);
    const toBatch = await withStub(globalThis, 'createImageBitmap', counting, () => run({ to: 'batch' }));
    same(Math.max(...open), 1, 'the most bitmaps open at once');
    equal(toBatch.data, (await run({ width: 75, height: 75 })).data);
  },

  async 'a file that is not a picture is a decode error, and the next call works'() {
    const jpeg = await photo('baseline-420.jpg');
    for (const [blob, cause] of [
      [new Blob(['not a picture']), /^source is not a JPEG, .* and the browser could not decode it: ./],
      [new Blob([]), /^source is an empty file/],
      [jpeg.slice(0, 40), /^source is a JPEG file that is cut off after 40 bytes/],
    ]) {
      await fails(() => imagenet.run(blob), 'decode', cause);
      await fails(() => imagenet.runBatch([jpeg, blob]), 'decode', /^sources\[1\]/);
    }
    same((await imagenet.run(jpeg)).dims, [1, 3, 224, 224]);
  },
};
