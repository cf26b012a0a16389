// Runs the cases of samples.json through the public API. For Node and browsers.
import { SampleTransform } from 'tensorprep';
import { close, digest, same, unpack } from './check.mjs';
import { noise, uniform } from './seeded.mjs';

const count = (dims) => dims.reduce((product, length) => product * length);
const MASKS = {
  uint8: (bytes) => bytes,
  int32: (bytes) => Int32Array.from(bytes),
  int64: (bytes) => BigInt64Array.from(bytes, BigInt),
};

export function checkSampleCase(item) {
  return item.kind === 'draws' ? checkDraws(item) : checkApplied(item);
}

async function checkApplied({ seed, params, given, image, mask, boxes, points }) {
  const what = JSON.stringify({ seed, params, given });
  const { type, dims, maskType, maskDims } = given;
  const sample = {
    image: { data: type === 'uint8' ? noise(seed, count(dims)) : uniform(seed, count(dims)).map(Math.abs), dims },
    mask: { data: MASKS[maskType](noise(seed + 1, count(maskDims))), dims: maskDims },
    boxes: unpack(boxes[0]),
    points: unpack(points[0]),
  };
  const result = new SampleTransform().apply(sample, params);
  same([result.image.type, result.image.dims], [type, image.dims], `the image of ${what}`);
  if (image.digest) same(await digest(result.image.data), image.digest, `the image of ${what}`);
  else close(result.image.data, unpack(image.values), 1e-5, `the image of ${what}`);
  const found = [result.mask.type, result.mask.dims, await digest(result.mask.data)];
  same(found, [maskType, mask.dims, mask.digest], `the mask of ${what}`);
  close(result.boxes, unpack(boxes[1]), 1e-4, `the boxes of ${what}`);
  close(result.points, unpack(points[1]), 1e-4, `the points of ${what}`);
}

function checkDraws({ options, size, row, keyed }) {
  const transform = new SampleTransform(options);
  row.forEach((expected, epoch) => {
    same(transform.sample(size), expected, 'the next draw');
    same(transform.sample(size, { epoch, index: 5 }), keyed[epoch], 'the draw of a key');
  });
}
