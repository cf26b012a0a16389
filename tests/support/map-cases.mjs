// Runs the cases of maps.json and regions.json through the public API. For Node and browsers.
import { Preprocessor, interpolate, mapFromSource, mapToSource, similarityTransform } from 'tensorprep';
import { close, digest, same, unpack } from './check.mjs';
import { noise, noisePixels, uniform } from './seeded.mjs';

/** The mapping that a spec gives for a source of some size, or for a `roi` or a `region` of it. */
export async function mappingOf({ spec, source, roi, region }) {
  const [prep, pixels] = [new Preprocessor(spec), noisePixels(0, source.width, source.height, 1)];
  return region ? (await prep.runRegions(pixels, [region])).mappings[0] : prep.runSync(pixels, { roi }).mapping;
}

export function seededTensor(seed, type, dims) {
  const count = dims.reduce((product, length) => product * length);
  return { type, dims, data: (type === 'uint8' ? noise : uniform)(seed, count) };
}

export async function checkMapCase(item, seed) {
  const what = JSON.stringify({ ...item, values: undefined });
  const tensor = seededTensor(seed, item.tensor.type, item.tensor.dims);
  const { type, data, dims } = item.size
    ? interpolate(tensor, item.size, item.options)
    : { mapFromSource, mapToSource }[item.call](await mappingOf(item), tensor, item.options);
  same([type, dims], [tensor.type, item.dims], `the type and dims of ${what}`);
  if (item.digest) same(await digest(data), item.digest, `the digest of ${what}`);
  else close(data, unpack(item.values), 2e-4, what);
}

export async function checkRegionCase(item, seed) {
  const what = JSON.stringify({ ...item, levels: undefined });
  if (item.from) return close(similarityTransform(item.from, item.to), item.transform, 1e-9, what);
  const pixels = noisePixels(seed, item.source.width, item.source.height);
  const { data } = await new Preprocessor(item.spec).runRegions(pixels, item.regions, item.options);
  if (item.digest) same(await digest(data), item.digest, `the digest of ${what}`);
  else close(data, unpack(item.levels, Uint8Array), 1, what);
}

/** Regions of every kind for a picture of about 40 x 30, some of which overhang it. */
export const MIXED_REGIONS = [
  { x: -3, y: 5, width: 20, height: 30 },
  { x: 7, y: 3, width: 50, height: 9 },
  { box: [5.5, 3.25, 21.75, 18] },
  { transform: [0.7, 0.4, -6, -0.4, 0.7, 9] },
  { quad: [13, 7, 45, 3, 38, 27, 11, 24] },
];

/** Regions that have a size of their own, for the same picture. The quads are tilted lines of different lengths. */
export const LINE_REGIONS = [
  { quad: [2, 9, 36.5, 1.25, 38, 9, 4, 17] },
  { quad: [-5, 12, 12, 15, 11, 26.5, -7, 23] },
  { box: [20.5, 18.4, 47, 27.5] },
  { quad: [25, 20, 52, 24, 51, 33, 24, 29] },
];
