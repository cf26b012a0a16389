// interpolate and the way back, from first principles. python.test.mjs compares them with torch and OpenCV.
import { test } from 'node:test';
import { fromSource, init, interpolate, mapFromSource, mapToSource, memoryBytes, toSource } from 'tensorprep';
import { close, equal, fails, ok, same } from '../support/check.mjs';
import { mappingOf, seededTensor } from '../support/map-cases.mjs';
import { draws } from '../support/seeded.mjs';

await init();

const size = (width, height = width) => ({ width, height });
const floats = (...dims) => seededTensor(1, 'float32', dims);
const stretched = (source) => mappingOf({ source, spec: { resize: size(16) } });
const warped = (source, transform) => mappingOf({ source, spec: { resize: size(32) }, region: { transform } });

test('150 classes become a 12 MP label map within 32 MB', async () => {
  const mapping = await stretched(size(4096, 3000));
  // Class c is largest in column c, and 128 of them have such a column.
  const data = new Float32Array(150 * 128 * 128).map((_, i) => -Math.abs((i >> 14) - (i % 128)));
  const labels = mapToSource(mapping, { data, dims: [1, 150, 128, 128] }, { reduce: 'argmax' });
  ok(memoryBytes() <= 32e6, `the memory is ${memoryBytes()} bytes`);
  const row = new Uint16Array(4096).map((_, x) => Math.floor(((x + 0.5) * 128) / 4096));
  for (let y = 0; y < 3000; y++) equal(labels.data.subarray(4096 * y, 4096 * (y + 1)), row);
});

/** The two cells around a position and their weights, with the taps kept on those that the content touches. */
function taps(position, start, length, perPixel) {
  const [first, last] = [Math.floor(start * perPixel + 1e-9), Math.ceil((start + length) * perPixel - 1e-9) - 1];
  const at = Math.min(Math.max(position * perPixel - 0.5, first), last);
  return [0, 1].map((step) => [Math.min(Math.floor(at) + step, last), step ? at % 1 : 1 - (at % 1)]);
}

test('any crop, padding and resolution is sampled at the centres of source pixels', async () => {
  const { integer, pick } = draws(1);
  for (let round = 0; round < 200; round++) {
    const [source, cells] = [size(integer(2, 50), integer(2, 50)), size(integer(1, 30), integer(1, 30))];
    const spec = pick([
      { resize: { fit: size(24) }, pad: size(24) },
      { resize: { shortestEdge: 21 }, crop: size(17, 24) },
    ]);
    const [mapping, tensor] = [await mappingOf({ source, spec }), floats(cells.height, cells.width)];
    const { content, scaleX, scaleY, offsetX, offsetY } = mapping;
    const expected = Array.from({ length: source.width * source.height }, (_, i) => {
      const x = ((i % source.width) + 0.5) * scaleX + offsetX;
      const y = (Math.floor(i / source.width) + 0.5) * scaleY + offsetY;
      const within = (at, start, length) => at + 1e-9 >= start && at + 1e-9 < start + length;
      if (!within(x, content.x, content.width) || !within(y, content.y, content.height)) return NaN;
      let sum = 0;
      for (const [row, a] of taps(y, content.y, content.height, cells.height / mapping.size.height)) {
        for (const [column, b] of taps(x, content.x, content.width, cells.width / mapping.size.width)) {
          sum += a * b * tensor.data[row * cells.width + column];
        }
      }
      return sum;
    });
    close(mapToSource(mapping, tensor, { fill: NaN }).data, expected, 2e-5, JSON.stringify([mapping, cells]));
  }
});

test('argmax and threshold equal the same steps on the floats', async () => {
  const source = size(300, 41);
  const mappings = [
    await mappingOf({ source, spec: { resize: { shortestEdge: 20 }, crop: size(90, 24) } }),
    await warped(source, [0.3, 0.1, -20, -0.1, 0.3, 15]),
  ];
  // With 300 classes the columns are made in several parts.
  for (const [mapping, classes, filter] of mappings.flatMap((mapping) => [
    [mapping, 300, 'bilinear'],
    [mapping, 3, 'bicubic'],
    [mapping, 5, 'nearest-exact'],
  ])) {
    const [tensor, area] = [floats(2, classes, 7, 9), 300 * 41];
    const { data } = mapToSource(mapping, tensor, { filter, fill: NaN });
    const labels = Array.from({ length: 2 * area }, (_, i) => {
      const values = Array.from(
        { length: classes },
        (_, c) => data[((i < area ? 0 : classes) + c) * area + (i % area)],
      );
      return Number.isNaN(values[0]) ? 999 : values.indexOf(Math.max(...values));
    });
    const found = mapToSource(mapping, tensor, { filter, fill: 999, reduce: 'argmax' });
    same([found.type, found.dims], ['uint16', [2, 41, 300]]);
    equal(found.data, labels);
    const mask = data.map((value) => (Number.isNaN(value) ? 9 : value > 0.25));
    equal(mapToSource(mapping, tensor, { filter, fill: 9, reduce: { above: 0.25 } }).data, mask);
  }
});

test('the first of ties wins an argmax, NaN wins as in torch, and the last class can be named', async () => {
  const mapping = await stretched(size(1));
  const label = (data) => mapToSource(mapping, { data, dims: [data.length, 1, 1] }, { reduce: 'argmax' }).data[0];
  const rows = [[1, 5, 5], [1, NaN, 5, NaN], Array(2).fill(-Infinity), Array.from({ length: 65_535 }, (_, i) => i)];
  same(
    rows.map((row) => label(Float32Array.from(row))),
    [1, 1, 0, 65_534],
  );
});

test('every element type is read, and the nearest filters keep its bits', async () => {
  const arrays = [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
  const tensors = arrays.map((Type) => ({ data: Type.of(0, 8) }));
  tensors.push({ data: BigInt64Array.of(0n, 8n) }, { data: Uint16Array.of(0, 0x4800), type: 'float16' });
  for (const tensor of tensors) {
    equal(interpolate({ ...tensor, dims: [1, 2] }, size(4, 1)).data, [0, 2, 6, 8]);
    const { data } = interpolate({ ...tensor, dims: [1, 2] }, size(4, 1), { filter: 'nearest' });
    same([data.constructor.name, `${data}`], [tensor.data.constructor.name, `0,0,${tensor.data[1]},${tensor.data[1]}`]);
  }
  const ids = { data: BigUint64Array.of(2n ** 64n - 1n), dims: [1, 1] };
  for (const mapping of [await stretched(size(1)), await warped(size(1), [1, 0, 0, 0, 1, 0])]) {
    ok(mapFromSource(mapping, ids).data[0] === ids.data[0], 'a 64-bit id changed');
  }
  const wider = await mappingOf({ source: size(2, 1), spec: { resize: size(4, 1) } });
  equal(mapFromSource(wider, { data: Uint8Array.of(0, 7), dims: [1, 2] }, { filter: 'bilinear' }).data, [0, 2, 5, 7]);
  same(interpolate({ data: new Float32Array(), dims: [0, 4, 4] }, size(9)).dims, [0, 9, 9]);
});

test('fromSource undoes toSource, and a transform is applied as it is given', async () => {
  const turned = await warped(size(90), [0, 0.5, 1, -0.5, 0, 40]);
  equal(fromSource(turned, [30, 20]), [11, 25]);
  const tilted = await warped(size(90), [1, 0, -5, 0.1, 1, -9, 0.002, 0.001, 1]);
  for (const mapping of [turned, tilted, await stretched(size(90, 40))]) {
    for (const format of ['xy', 'xyxy', 'cxcywh']) {
      // The box around a tilted box is larger than it.
      if (mapping === tilted && format !== 'xy') continue;
      const [coords, options] = [[4, 2, 9, 8, 0.5], { format, stride: 5, clip: false }];
      close(fromSource(mapping, toSource(mapping, coords, options), options), coords, 1e-5);
    }
  }
  equal(fromSource(await stretched(size(32)), [-4, 99]), [0, 16]);
});

test('under a transform, a box becomes the upright one around its four corners', async () => {
  // An eighth of a turn: (x, y) goes to (x - y + 16, x + y).
  const mapping = await warped(size(90), [1, -1, 16, 1, 1, 0]);
  equal(fromSource(mapping, [2, 2, 6, 4], { format: 'xyxy' }), [14, 4, 20, 10]);
  equal(toSource(mapping, [14, 4, 20, 10], { format: 'xyxy' }), [1, 0, 7, 6]);
  equal(toSource(mapping, [17, 7, 6, 6], { format: 'cxcywh' }), [1, 0, 7, 6]);
});

test("a stride above 3 needs a format, and a tensor's last axis is its stride", async () => {
  const mapping = await stretched(size(32));
  const [rows, doubled] = [
    Float32Array.of(1, 2, 3, 4, 0.5, 7, 5, 6, 7, 8, 0.25, 9),
    [2, 4, 6, 8, 0.5, 7, 10, 12, 14, 16, 0.25, 9],
  ];
  for (const dims of [
    [2, 6],
    [1, 2, 6],
  ])
    equal(toSource(mapping, { data: rows, dims }, { format: 'xyxy' }), doubled);
  equal(toSource(mapping, { data: rows, dims: [12] }, { format: 'xyxy', stride: 6 }), doubled);
  equal(fromSource(mapping, { data: BigInt64Array.of(2n, 4n, 1n, 6n, 8n, 1n), dims: [2, 3] }), [1, 2, 1, 3, 4, 1]);
  equal(toSource(mapping, [1, 2, 3, 4], { format: 'xy', stride: 4 }), [2, 4, 3, 4]);
  equal(toSource(mapping, { data: new Float32Array(), dims: [0, 6] }, { format: 'xyxy' }), []);
  for (const map of [toSource, fromSource]) {
    for (const [coords, options, pattern] of [
      [rows, { stride: 6 }, /stride of 6 need options.format/],
      [rows, { stride: 4 }, /stride of 4 need options.format/],
      [{ data: rows, dims: [2, 6] }, {}, /stride of 6 need options.format/],
      [{ data: rows, dims: [2, 6] }, { format: 'xyxy', stride: 4 }, /stride must be the last axis/],
      [{ data: rows, dims: [12] }, { format: 'xyxy' }, /one record or several; give options.stride/],
      [{ data: rows, dims: [4, 3] }, { format: 'xyxy' }, /at least 4 columns/],
    ]) {
      await fails(() => map(mapping, coords, options), 'invalid-argument', pattern);
    }
  }
});

test('labels are copied to the source, and integers that may be levels need a filter or a reduce', async () => {
  const mapping = await stretched(size(4, 1));
  for (const labels of [
    { data: Int32Array.of(0, 10) },
    { data: BigInt64Array.of(0n, 10n) },
    { data: Uint8Array.of(0, 1), type: 'bool' },
  ]) {
    const [first, second] = labels.data;
    equal(mapToSource(mapping, { ...labels, dims: [1, 2] }).data, [first, first, second, second]);
  }
  for (const Type of [Uint8Array, Int8Array, Uint16Array, Int16Array, Uint32Array]) {
    const tensor = { data: Type.of(0, 8), dims: [1, 2] };
    await fails(() => mapToSource(mapping, tensor), 'invalid-argument', /needs options.filter.*options.reduce/);
    equal(mapToSource(mapping, tensor, { filter: 'bilinear' }).data, [0, 2, 6, 8]);
    equal(mapToSource(mapping, tensor, { reduce: { above: 1 } }).data, [0, 1, 1, 1]);
  }
});

test('what the model did not see has no class', async () => {
  const cropped = await mappingOf({ source: size(4, 2), spec: { crop: size(2) } });
  const shifted = await mappingOf({
    source: size(4, 2),
    spec: { resize: size(2) },
    region: { transform: [1, 0, -1, 0, 1, 0] },
  });
  const expected = [65_535, 1, 1, 65_535, 65_535, 1, 1, 65_535];
  for (const mapping of [cropped, shifted]) {
    equal(mapToSource(mapping, { data: Float32Array.of(0, 1), dims: [2, 1, 1] }, { reduce: 'argmax' }).data, expected);
    equal(mapToSource(mapping, { data: BigInt64Array.of(1n), dims: [1, 1] }).data, expected.map(BigInt));
  }
});

test('bad input names its cause', async () => {
  const [mapping, tensor] = [await stretched(size(5, 3)), floats(2, 3, 5)];
  const refusals = [
    [() => mapFromSource(mapping, floats(5, 3)), /3x5 in its last two axes, but mapping.source is 5x3/],
    [() => mapToSource(mapping, floats(4)), /\[\.\.\., height, width\]/],
    [() => mapToSource(mapping, floats(4, 4), { reduce: 'argmax' }), /classes, height, width/],
    [() => mapToSource(mapping, floats(1, 1, 4, 4), { reduce: 'argmax' }), /one channel.*\{ above: 0 \}/],
    [() => mapToSource(mapping, floats(1, 50, 50, 21), { reduce: 'argmax' }), /looks like \[\.\.\., h, w, C\]/],
    [() => mapToSource(mapping, floats(1, 50, 50, 1)), /looks like \[\.\.\., h, w, C\]/],
    [() => toSource(mapping, floats(1, 84, 2100), { format: 'cxcywh' }), /looks transposed/],
    [() => mapToSource(mapping, tensor, { reduce: 'max' }), /'argmax' or \{ above \}/],
    [() => mapToSource(mapping, tensor, { reduce: { above: NaN } }), /above must not be NaN/],
    [() => mapToSource(mapping, tensor, { reduce: 'argmax', fill: -1 }), /fill must be a value that uint16 holds/],
    [() => mapToSource({ ...mapping, transform: [1, 2, 0, 2, 4, 0] }, tensor), /mapping.transform is singular/],
    [() => mapToSource(mapping, tensor, { out: tensor.data }), /overlap/],
    [() => interpolate(tensor, size(2), { filter: 'area', alignCorners: true }), /alignCorners is only for/],
    [() => interpolate(tensor, size(2), { like: 'opencv', antialias: true }), /antialias is only for/],
    [() => interpolate(tensor, size(2), { like: 'pillow' }), /'torch-f32', 'opencv'/],
    [() => interpolate(tensor, size(0)), /size.width/],
  ];
  for (const [call, pattern] of refusals) await fails(call, 'invalid-argument', pattern);
});

test("a transform's content decides what is seen, at any resolution of the map", async () => {
  const spec = { resize: size(9, 1), pad: { ...size(16, 1), align: 'top-left' } };
  const mapping = await mappingOf({ source: size(16, 1), spec, region: { transform: [1, 0, 0, 0, 1, 0] } });
  const expected = Array.from({ length: 16 }, (_, x) => (x < 9 ? 3 : -1));
  for (const options of [{}, { filter: 'nearest-exact' }, { alignCorners: true }]) {
    close(
      mapToSource(mapping, { data: Float32Array.of(3, 3), dims: [1, 2] }, { ...options, fill: -1 }).data,
      expected,
      1e-6,
    );
  }
  const turned = { ...(await stretched(size(16))), transform: [0, -1, 16, 1, 0, 0] };
  equal(fromSource(turned, [1, 1, 3, 5], { format: 'cxcywh' }), [13, 2, 4, 2]);
});

test('a map that would be widened far more than either side needs is refused', async () => {
  const mapping = await stretched(size(16_384, 1));
  await fails(() => mapToSource(mapping, floats(32_768, 1), { filter: 'area' }), 'too-large', /shorten it first/);
});
