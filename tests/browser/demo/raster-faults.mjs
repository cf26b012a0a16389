// How the values and the bands of GeoTIFFs are shown. The expected pictures are worked out here, by sorting.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { close } from '../../support/check.mjs';
import { noise, uniform } from '../../support/seeded.mjs';
import { open } from './browser.mjs';
import { file, tiff } from './files.mjs';

const [WIDTH, AREA] = [60, 60 * 40];
const filled = (Type, value) => Type.from(uniform(5, AREA), (x, i) => value((x + 1) / 2, i));
const CLEAR = [0, 0, 0, 0];
const grey = (level) => [level, level, level, 255];

/** The colour of a value, between `numpy.percentile` of those that are there. */
function stretch(values, { nodata, photometric }) {
  const isThere = (value) => Number.isFinite(value) && value !== Math.fround(nodata);
  const sorted = values.filter(isThere).sort();
  const [low, high] = [0.02, 0.98].map((share) => {
    const [rank, below] = [share * (sorted.length - 1), Math.floor(share * (sorted.length - 1))];
    return sorted[below] + (rank - below) * (sorted[below + 1] - sorted[below]);
  });
  return (value) => {
    const level = 255 * Math.min(1, Math.max(0, (value - low) / (high - low)));
    return isThere(value) ? grey(photometric === 0 ? 255 - level : level) : CLEAR;
  };
}

const colours = noise(6, 768);
const palette = Uint16Array.from(colours, (level) => 257 * level);
const fromPalette = () => (index) => (index ? [0, 256, 512].map((start) => colours[start + index]).concat(255) : CLEAR);
const asMask =
  (_, { nodata }) =>
  (value) =>
    value === nodata ? CLEAR : grey(255 * value);

/** Each has its values, its tags, and what gives the colour of a value. */
const RASTERS = {
  'a palette': [filled(Uint8Array, (x) => 9 * x), { photometric: 3, palette, nodata: 0 }, fromPalette],
  'nodata of 65535': [filled(Uint16Array, (x, i) => (i % 3 ? 3000 * x : 65535)), { nodata: 65535 }, stretch],
  'negative decibels': [filled(Float32Array, (x) => -5 - 20 * x), {}, stretch],
  'decibels with holes': [filled(Float32Array, (x, i) => [NaN, -Infinity][i % 9] ?? -5 - 20 * x), {}, stretch],
  'heights of 2000 to 2150': [filled(Int16Array, (x) => 2000 + 151 * x), {}, stretch],
  "float32's lowest as nodata": [
    filled(Float32Array, (x, i) => (i % 4 ? 2000 + x : -3.4028235e38)),
    { nodata: -3.4028235e38 },
    stretch,
  ],
  'nodata that its type cannot hold': [filled(Uint8Array, (x) => 20 * x), { nodata: -9999 }, stretch],
  'min-is-white': [filled(Uint8Array, (x) => 256 * x), { photometric: 0 }, stretch],
  'a mask of 0 and 1': [filled(Uint8Array, Math.round), {}, asMask],
  'a mask of nearly all 0': [filled(Uint8Array, (x) => x < 0.005), {}, asMask],
  'a mask of nearly all 1': [filled(Uint8Array, (x) => x > 0.005), {}, asMask],
  'a mask whose 0 is nodata': [filled(Uint8Array, (x) => x < 0.5), { nodata: 0 }, asMask],
};

async function showsPixels(demo, expected) {
  await demo.done();
  close(await demo.inside(({ picture }) => [...picture('source').data]), expected.flat(), 0.51, 'the picture');
}

test('ordinary GeoTIFFs are neither black nor white', async (t) => {
  const demo = await open(t, 'tiles');
  for (const [name, [values, tags, colouring]] of Object.entries(RASTERS)) {
    await t.test(name, async () => {
      await demo.choose(file(`${name}.tif`, tiff(values, WIDTH, tags)));
      await showsPixels(demo, Array.from(values, colouring(values, tags)));
    });
  }
});

describe('GeoTIFFs of several bands', () => {
  const band = (Type, seed, top) => Type.from(uniform(seed, AREA), (x) => ((x + 1) / 2) * top);
  const pixelsOf = (bands) => Array.from({ length: AREA }, (_, i) => bands.map((values) => values[i]));
  const choose = (demo, bands, tags) => {
    const values = bands[0].constructor.from(pixelsOf(bands).flat());
    return demo.choose(file('bands.tif', tiff(values, WIDTH, { bands: bands.length, ...tags })));
  };
  /** Each band as the levels that it is stretched to. */
  const stretched = (bands, tags = {}) =>
    bands.map((values) => Array.from(values, stretch(values, tags)).map(([level]) => level));

  test('8-bit RGB keeps its levels, and is clear only where all three are nodata, or its alpha is 0', async (t) => {
    const demo = await open(t, 'tiles');
    const rgb = [1, 2, 3].map((seed) => band(Uint8Array, seed, 100));
    rgb[2].fill(255, 0, 300);
    for (const values of rgb) values.fill(255, 200, 400);
    await choose(demo, rgb, { photometric: 2, nodata: 255 });
    await showsPixels(
      demo,
      pixelsOf(rgb).map((pixel, i) => (i >= 200 && i < 400 ? CLEAR : [...pixel, 255])),
    );

    const alpha = new Uint8Array(AREA).fill(255, 500);
    await choose(demo, [...rgb, alpha], { photometric: 2, nodata: 255, hasAlpha: true });
    await showsPixels(
      demo,
      pixelsOf(rgb).map((pixel, i) => (alpha[i] ? [...pixel, 255] : CLEAR)),
    );
  });

  test('a stretch leaves out what is transparent, and keeps a saturated band bright', async (t) => {
    const demo = await open(t, 'tiles');
    const grey16 = band(Uint16Array, 4, 3000).fill(60_000, 0, 500);
    const alpha = new Uint16Array(AREA).fill(65535, 500);
    await choose(demo, [grey16, alpha], { hasAlpha: true });
    await showsPixels(demo, Array.from(grey16, stretch(grey16, { nodata: 60_000 })));

    const bands = [1, 2, 3].map((seed) => band(Uint8Array, seed, 200));
    bands[2].fill(255, 0, 300);
    await choose(demo, bands, { nodata: 255 });
    const levels = stretched(bands, { nodata: 255 });
    levels[2].fill(255, 0, 300);
    await showsPixels(
      demo,
      pixelsOf(levels).map((pixel) => [...pixel, 255]),
    );
  });

  test('empty bands are passed over, any can be chosen, and the caption names them', async (t) => {
    const demo = await open(t, 'tiles');
    const bands = [1, 2, 3, 4, 5, 6].map((seed) => band(Uint16Array, seed, 3000));
    bands[0].fill(0);
    bands[2].fill(9999);
    await choose(demo, bands, { nodata: 9999 });
    for (const [typed, shown, caption] of [
      ['', [2, 4, 5], /Bands 2, 4, 5 of 6, as red, green and blue\./],
      ['6,5 2', [6, 5, 2], /Bands 6, 5, 2 of 6/],
      ['4', [4, 4, 4], /Band 4 of 6\./],
    ]) {
      await demo.set('bands', typed);
      const levels = stretched(shown.map((number) => bands[number - 1]));
      await showsPixels(
        demo,
        pixelsOf(levels).map((pixel) => [...pixel, 255]),
      );
      assert.match(await demo.text('caption'), caption);
    }
    for (const typed of ['7', '0', '1, 2', 'red', ',']) {
      await demo.set('bands', typed);
      await demo.shows('error', /^Give one band for grey, or three .* from 1 to 6\.$/);
      assert.deepEqual(await demo.marked(), ['bands']);
    }
  });
});
