// Runs the cases of configs.json, which make_configs.py describes. For Node and browsers.
import { Preprocessor, fromHuggingFace, fromTimm, pixelMask } from 'tensorprep';
import { digest, fixture, mapFewValues, same, unpack } from './check.mjs';
import { noisePixels } from './seeded.mjs';

const TOLERANCE = 1e-5;
const tables = (await fixture('config-tables')).map((channels) => channels.map((values) => unpack(values)));

export const specOf = ({ config, options }) => (options ? fromHuggingFace(config, options) : fromTimm(config));

/** The entries rise almost evenly, so a straight line lands within a step or two. */
function nearest(values, value) {
  const last = values.length - 1;
  let index = Math.max(0, Math.min(last, Math.round(((value - values[0]) / (values[last] - values[0])) * last)));
  while (index < last && 2 * value > values[index] + values[index + 1]) index++;
  while (index > 0 && 2 * value < values[index] + values[index - 1]) index--;
  return index;
}

/** Checks every element against Python's, and returns the largest difference. */
export async function checkConfig(item) {
  const prep = new Preprocessor(specOf(item));
  let largest = 0;
  for (const run of item.runs) {
    const what = JSON.stringify([item.config, item.options, run.sizes]);
    const sources = run.sizes.map(([width, height]) => noisePixels(width, width, height, item.channels));
    const { data, dims, mappings } = await prep.runBatch(sources);
    same(dims, run.dims, `the dims of ${what}`);
    const [indices, area] = [new Uint16Array(data.length), dims[2] * dims[3]];
    for (let plane = 0; plane < dims[0] * dims[1]; plane++) {
      const values = tables[item.table][plane % dims[1]];
      const start = plane * area;
      const indexOf = (value, i) => {
        const index = nearest(values, value);
        const gap = Math.abs(value - values[index]);
        if (!(gap <= TOLERANCE)) throw new Error(`element ${start + i} of ${what} is ${value}, not ${values[index]}`);
        largest = Math.max(largest, gap);
        return index;
      };
      indices.set(mapFewValues(data.subarray(start, start + area), indexOf), start);
    }
    same(await digest(indices), run.digest, `the levels of ${what}`);
    if (run.mask) same(await digest(pixelMask(mappings).data), run.mask, `the mask of ${what}`);
  }
  return largest;
}
