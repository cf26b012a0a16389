// Runs the cases of samples.json through the public API. For Node and browsers.
import { SampleTransform } from 'tensorprep';
import { close, difference, digest, ok, same, unpack } from './check.mjs';
import { noise, skewed, uniform } from './seeded.mjs';

const count = (dims) => dims.reduce((product, length) => product * length);
const MASKS = {
  uint8: (bytes) => bytes,
  int32: (bytes) => Int32Array.from(bytes),
  int64: (bytes) => BigInt64Array.from(bytes, BigInt),
};

function seededImage(seed, type, dims) {
  if (type === 'uint8') return { data: noise(seed, count(dims)), dims };
  return type === 'float32' ? { data: uniform(seed, count(dims)).map(Math.abs), dims } : skewed(seed, type, ...dims);
}

export function checkSampleCase(item) {
  return item.kind === 'draws' ? checkDraws(item) : checkApplied(item);
}

async function checkApplied({ seed, params, given, image, mask, boxes, points }) {
  const what = JSON.stringify({ seed, params, given });
  const { type, dims, maskType, maskDims } = given;
  const sample = {
    image: seededImage(seed, type, dims),
    mask: { data: MASKS[maskType](noise(seed + 1, count(maskDims))), dims: maskDims },
    boxes: unpack(boxes[0]),
    points: unpack(points[0]),
  };
  const result = new SampleTransform().apply(sample, params);
  same([result.image.type, result.image.dims], [type, image.dims], `the image of ${what}`);
  if (image.digest) same(await digest(result.image.data), image.digest, `the image of ${what}`);
  else if (type === 'float32') close(result.image.data, unpack(image.values), 1e-5, `the image of ${what}`);
  else closeAsWhole(result.image.data, unpack(image.values), `the image of ${what}`);
  const found = [result.mask.type, result.mask.dims, await digest(result.mask.data)];
  same(found, [maskType, mask.dims, mask.digest], `the mask of ${what}`);
  close(result.boxes, unpack(boxes[1]), 1e-4, `the boxes of ${what}`);
  close(result.points, unpack(points[1]), 1e-4, `the points of ${what}`);
}

/** They are resized as float32, whose last bit decides the few that lie just between two whole numbers. */
function closeAsWhole(actual, expected, what) {
  close(actual, expected, 1, what);
  const { share } = difference(actual, expected);
  ok(share <= 0.05, `${share} of ${what} differs`);
}

function checkDraws({ options, size, row, keyed }) {
  const transform = new SampleTransform(options);
  row.forEach((expected, epoch) => {
    same(transform.sample(size), expected, 'the next draw');
    same(transform.sample(size, { epoch, index: 5 }), keyed[epoch], 'the draw of a key');
  });
}
