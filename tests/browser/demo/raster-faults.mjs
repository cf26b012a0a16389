// GeoTIFFs whose values are not levels from 0 to 255. The expected pictures are worked out here, by sorting.
import { test } from 'node:test';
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

test('ordinary GeoTIFFs are neither black nor white', async (t) => {
  const demo = await open(t, 'tiles');
  for (const [name, [values, tags, colouring]] of Object.entries(RASTERS)) {
    await t.test(name, async () => {
      await demo.choose(file(`${name}.tif`, tiff(values, WIDTH, tags)));
      await demo.done();
      const shown = await demo.inside(({ picture }) => [...picture('source').data]);
      close(shown, Array.from(values, colouring(values, tags)).flat(), 0.51, 'the picture');
    });
  }
});
