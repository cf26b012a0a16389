import { Preprocessor, init, presets } from 'tensorprep';
import { difference, digest, fails, fixture, fixtureBytes, ok, same } from '../../support/check.mjs';
import { image, photo, video } from '../../support/elements.mjs';
import { read } from '../../support/frames.mjs';

await init();

const cases = await fixture('photos');
const imagenet = new Preprocessor(presets.imagenet);

/** A cell of the table in docs/sources.md. */
async function measure(source, item, options) {
  const { data, width, height } = await read(source, options);
  if (width !== item.width || height !== item.height) return 'not turned';
  const { share, largest } = difference(data, await fixtureBytes(`photos/${item.pixels}`));
  return largest ? `${Math.round(share * 100)}% / ${largest}` : 'exact';
}

async function documented(engine, title) {
  const page = await (await fetch('/docs/sources.md')).text();
  const row = page
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .find((cells) => cells[1] === title);
  return row?.[2 + ['chromium', 'firefox', 'webkit'].indexOf(engine)];
}

/** Prints a column of the table. The figures may move with a browser's version, but what is exact must stay so. */
async function column(engine, kind, open) {
  const lines = [];
  for (const item of cases.filter((each) => each.kind === kind && each.title)) {
    const [cell, promised] = [
      await measure(await open(await photo(item.file)), item),
      await documented(engine, item.title),
    ];
    ok(promised, `docs/sources.md has no row for ${item.title}`);
    if (promised === 'exact') same(cell, promised, item.title);
    lines.push(`${item.title}: ${cell}`);
  }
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

  'unusual pictures, measured against Pillow': (engine) => column(engine, 'picture', (blob) => blob),

  'video files, measured against PyAV': (engine) => column(engine, 'video', video),

  async 'a colour profile does not change the stored values'(engine) {
    const { data } = await read(await photo('one-pixel-icc.png'));
    // WebKitGTK applies profiles whatever it is asked, and this one exchanges red and green.
    same([...data], engine === 'webkit' ? [44, 14, 60] : [14, 44, 60]);
  },

  async 'a turned or stretched video has the size and the way up that it is shown with'(engine) {
    // Nothing in WebKitGTK tells a half turn, short of comparing pixels.
    const known = (item) => engine === 'webkit' && item.file === 'turned-180.mp4';
    for (const item of cases.filter((each) => /^(turned|wide)/.test(each.file) && !known(each))) {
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
    const [as601, as709] = [
      await measure(element, item, { matrix: 'bt601' }),
      await measure(element, item, { matrix: 'bt709' }),
    ];
    // Firefox hands over frames that it has already converted.
    if (engine === 'firefox') same(as601, as709);
    else same([as601, as709 === 'exact'], ['exact', false]);
  },

  async 'a file that is not a picture is a decode error, and the next call works'() {
    const jpeg = await photo('baseline-420.jpg');
    for (const blob of [new Blob(['not a picture']), new Blob([]), jpeg.slice(0, 40)]) {
      const error = await fails(() => imagenet.run(blob), 'decode', /^source could not be decoded/);
      ok(error.cause, "the browser's error is missing");
      await fails(() => imagenet.runBatch([jpeg, blob]), 'decode', /^sources\[1\]/);
    }
    same((await imagenet.run(jpeg)).dims, [1, 3, 224, 224]);
  },
};
