import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init, padTo } from 'tensorprep';
import { digest, equal, fails, fixture } from '../support/check.mjs';
import { noise } from '../support/seeded.mjs';

await init();

function arrayOf(type) {
  const name = { float16: 'Uint16', int64: 'BigInt64' }[type] ?? type[0].toUpperCase() + type.slice(1);
  return globalThis[`${name}Array`];
}

const zeros = (type, ...dims) => ({ type, data: new (arrayOf(type))(dims.reduce((a, b) => a * b)), dims });

test('images and masks of every type equal numpy.pad in every mode', async () => {
  const cases = (await fixture('tiles')).filter(({ kind }) => kind === 'pad');
  assert.equal(cases.length, 180);
  for (const { seed, type, dims, bytes, size, options, digest: expected } of cases) {
    const image = { type, dims, data: new (arrayOf(type))(noise(seed, bytes).buffer) };
    const padded = padTo({ image, mask: image }, size, { ...options, maskValue: options.imageValue });
    for (const tensor of [padded.image, padded.mask]) {
      assert.deepEqual([tensor.type, tensor.dims], [type, [dims[0], size.height, size.width]]);
      assert.ok(tensor.data instanceof arrayOf(type) && tensor.data.buffer !== image.data.buffer);
      assert.equal(await digest(tensor.data), expected, `${type} ${dims} ${options.mode}`);
    }
  }
});

test('a mask of another type and rank stays aligned with its image', () => {
  const levels = noise(1, 35);
  const sample = {
    image: { data: Float32Array.from(levels), dims: [1, 5, 7] },
    mask: { data: BigInt64Array.from(levels, BigInt), dims: [5, 7] },
    name: 'kept',
  };
  for (const mode of ['constant', 'edge', 'reflect']) {
    const { image, mask, name } = padTo(sample, 20, { mode, imageValue: -100, maskValue: -100n });
    assert.deepEqual([mask.type, mask.dims, name], ['int64', [20, 20], 'kept']);
    equal(mask.data, image.data);
  }
});

test('the defaults are 512 and zeros, and a sample without a mask gains none', () => {
  const expected = new Uint8Array(512 * 512);
  expected[0] = 9;
  const padded = padTo({ image: { data: Uint8ClampedArray.of(9), dims: [1, 1, 1] } });
  assert.deepEqual(padded, { image: { type: 'uint8', data: expected, dims: [1, 512, 512] } });
  assert.deepEqual(padTo(padded), padded);
});

test('a row longer than a picture may be is padded', () => {
  const size = { width: 100_000, height: 2 };
  const { image } = padTo({ image: { data: Int16Array.of(1, 2, 3), dims: [1, 1, 3] } }, size, { mode: 'reflect' });
  equal(
    image.data,
    Array.from({ length: 200_000 }, (_, i) => [1, 2, 3, 2][i % 4]),
  );
});

test('a fill value must fit the element type', async () => {
  const refused = { uint8: [256, -1, 0.5, NaN, '0', null], int8: [128, -129], uint32: [2 ** 32], int64: [2 ** 63] };
  for (const [type, values] of Object.entries({ ...refused, float16: [65_520], float32: [1e39] })) {
    for (const maskValue of values) {
      const pad = () => padTo({ image: zeros('uint8', 1, 1, 1), mask: zeros(type, 1, 1) }, 2, { maskValue });
      await fails(pad, 'invalid-argument', new RegExp(`^options.maskValue must be a number that ${type} can hold`));
    }
  }
  const last = (type, imageValue) => padTo({ image: zeros(type, 1, 1, 1) }, 2, { imageValue }).image.data[3];
  assert.deepEqual([last('float32', NaN), last('float16', -Infinity), last('float16', 65_504)], [NaN, 0xfc00, 0x7bff]);
});

test('bad samples are refused', async () => {
  const image = zeros('uint8', 3, 4, 5);
  const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
  await invalid(
    () => padTo({ image, mask: zeros('uint8', 5, 4) }),
    /^sample\.mask must be 5x4 like its image, but is 4x5/,
  );
  await invalid(() => padTo({ image }, 4), /^sample\.image must fit in the size 4x4, but is 5x4/);
  await invalid(() => padTo({ image }, 0), /^size must be/);
  await invalid(() => padTo({ image }, { width: 8 }), /^size\.height must be/);
  await invalid(() => padTo({ image: zeros('uint8', 4, 5) }), /^sample\.image\.dims must be \[C, H, W\]/);
  await invalid(() => padTo({ image: zeros('uint8', 1, 0, 5) }), /no empty axis, but are \[1, 0, 5\]/);
  await invalid(() => padTo({ image: { ...image, dims: [3, 4, 4] } }), /has 60 elements/);
  await invalid(() => padTo({ image }, 8, { mode: 'wrap' }), /^options\.mode must be one of/);
  await invalid(() => padTo({ image }, 8, { value: 1 }), /unknown key 'value'/);
  await invalid(() => padTo(image), /^sample\.image must be a tensor/);
  await invalid(() => padTo(null), /^sample must be an object/);
  await fails(() => padTo({ image }, 100_000), 'too-large', /\[3, 100000, 100000\] is past the limit/);
});

test('masks are padded too, also in a target, and another tensor of the same size is refused', async () => {
  const [image, size] = [
    { data: Uint8Array.of(1, 2), dims: [1, 1, 2] },
    { width: 3, height: 1 },
  ];
  const none = { data: new Uint8Array(), dims: [0, 1, 2] };
  const padded = padTo({ image, masks: none, target: { masks: image, boxes: [0, 0, 1, 1] } }, size, { maskValue: 9 });
  assert.deepEqual(
    [padded.masks.dims, [...padded.target.masks.data], padded.target.boxes],
    [
      [0, 1, 3],
      [1, 2, 9],
      [0, 0, 1, 1],
    ],
  );
  await fails(() => padTo({ image, depth: image }, size), 'invalid-argument', /^depth would be left behind/);
});

test('a photo with its channels last is refused, and a narrow tile of many bands is not', async () => {
  const padded = (...dims) => padTo({ image: { data: new Uint8Array(dims[0] * dims[1] * dims[2]), dims } }, 64);
  await fails(() => padded(48, 64, 3), 'invalid-argument', /looks like \[H, W, C\]/);
  assert.deepEqual(padded(13, 64, 3).image.dims, [13, 64, 64]);
});
