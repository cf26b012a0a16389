import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init, stack, unstack } from 'tensorprep';
import { fails } from '../support/check.mjs';

await init();

const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
const floats = (values, ...dims) => ({ type: 'float32', data: Float32Array.from(values), dims });
const [a, b, both] = [floats([1, 2], 2), floats([3, 4], 2), floats([1, 2, 3, 4], 2, 2)];

test('tensors gain a first axis, and other values become arrays', () => {
  assert.deepEqual(stack([a, b]), both);
  const samples = [
    { image: a, label: 0, window: { x: 1 } },
    { label: 1, window: { x: 2 }, image: b },
  ];
  assert.deepEqual(stack(samples), { image: both, label: [0, 1], window: [{ x: 1 }, { x: 2 }] });
  assert.deepEqual(
    stack([
      [a, 'cat'],
      [b, 'dog'],
    ]),
    [both, ['cat', 'dog']],
  );
  for (const values of [
    [1, 2],
    [null, 'x'],
    [new Blob([]), new Blob([])],
  ])
    assert.deepEqual(stack(values), values);
});

test('stacking keeps the element type, and reads views at their offsets', () => {
  const scalars = [1, 2].map((i) => ({ data: BigInt64Array.of(7n, 8n, 9n).subarray(i, i + 1), dims: [] }));
  assert.deepEqual(stack(scalars), { type: 'int64', data: BigInt64Array.of(8n, 9n), dims: [2] });
  const half = { type: 'float16', data: Uint16Array.of(0x3c00), dims: [1] };
  assert.deepEqual(unstack(stack([half, half])), [half, half]);
});

test('unstack gives views', () => {
  const whole = { data: Float32Array.of(0, 1, 2, 3, 4).subarray(1), dims: [2, 2] };
  const parts = unstack(whole);
  assert.deepEqual(parts, [a, b]);
  parts[1].data[0] = 9;
  assert.equal(whole.data[2], 9);
  assert.deepEqual(unstack(floats([], 0, 3)), []);
});

test('samples that disagree are refused', async () => {
  await invalid(() => stack([]), /^samples must be an array of at least 1/);
  const image = (tensor) => ({ image: tensor });
  await invalid(() => stack([a, both].map(image)), /^samples\[1\]\.image must be float32 \[2\] .* is float32 \[2, 2\]/);
  await invalid(() => stack([a, { data: Uint8Array.of(1, 2), dims: [2] }]), /but is uint8 \[2\]/);
  await invalid(() => stack([undefined, a].map(image)), /^samples\[0\]\.image must be a tensor/);
  await invalid(() => stack([image(a), { image: a, mask: a }]), /^samples\[1\] must have the keys \[image\]/);
  await invalid(() => stack([image(a), null]), /^samples\[1\] must be a sample like samples\[0\]/);
  await invalid(() => stack([floats([1], 2)]), /^samples\[0\]\.data has 1 elements/);
  await invalid(() => unstack(floats([1])), /^tensor\.dims must be an array of at least 1/);
  await fails(() => unstack(floats([], 1e8, 0)), 'too-large', /past the limit/);
});
