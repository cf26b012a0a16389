// Seeded properties of scalers and batch norm, and both against their definitions written out plainly.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BatchNorm2d, Preprocessor, Scaler, denormalize, init, memoryBytes, normalize } from 'tensorprep';
import { close, equal, same } from '../support/check.mjs';
import { draws, noise, noisePixels, uniform } from '../support/seeded.mjs';

await init();

const NORM_TYPES = ['standard', 'mean', 'minmax'];
const ARRAYS = [Float32Array, Float32Array, Float32Array, Float64Array, Int8Array, Int16Array, Int32Array];
ARRAYS.push(Uint8Array, Uint8ClampedArray, Uint16Array, Uint32Array, BigInt64Array);
const count = (dims) => dims.reduce((product, length) => product * length, 1);
const floats = (seed, dims) => ({ data: uniform(seed, count(dims)), dims });
const row = (Type, ...values) => ({ data: Type.from(values), dims: [values.length] });
const viaJson = (object) => object.constructor.fromJSON(JSON.parse(JSON.stringify(object)));

/** Ranks 1 to 6, with axes on both sides of the lengths at which runs and tiles change. */
function drawShape(draw) {
  const dims = Array.from({ length: draw.integer(1, 6) }, () => draw.pick([1, 2, 2, 3, 5]));
  for (const longest of [40, 1100, 9000]) {
    const [axis, length] = [draw.integer(0, dims.length - 1), draw.integer(longest / 4, longest)];
    if (draw.chance() && count(dims.with(axis, length)) < 40_000) dims[axis] = length;
  }
  const kept = dims.map(() => draw.chance()).with(draw.integer(0, dims.length - 1), false);
  const axes = [...dims.keys()].filter((axis) => !kept[axis]);
  return { dims, axes: axes.map((axis) => (draw.chance() ? axis : axis - dims.length)) };
}

/** The indices of the elements of each group. */
function groups(dims, axes) {
  const [reduced, found] = [axes.map((axis) => (axis + dims.length) % dims.length), []];
  for (let index = 0; index < count(dims); index++) {
    let [rest, group] = [index, 0];
    for (let axis = dims.length - 1; axis >= 0; rest = Math.floor(rest / dims[axis--])) {
      if (!reduced.includes(axis)) group = group * dims[axis] + (rest % dims[axis]);
    }
    (found[group] ??= []).push(index);
  }
  return found;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function byDefinition({ data, dims }, { statistic, normtype, axes, nodata }) {
  const result = Float64Array.from(data, Number);
  for (const group of groups(dims, statistic === 'dataset' ? [0, ...axes] : axes)) {
    const indices = group.filter((index) => !Object.is(result[index], nodata));
    const values = indices.map((index) => result[index]);
    const [middle, low, high] = [mean(values), Math.min(...values), Math.max(...values)];
    const correction = statistic === 'dataset' ? 1 : values.length / Math.max(values.length - 1, 1);
    const std = Math.sqrt(mean(values.map((value) => (value - middle) ** 2)) * correction);
    const choices = { standard: [middle, std || 1], mean: [middle, 1], minmax: [low, high - low || 1] };
    for (const index of indices) result[index] = (result[index] - choices[normtype][0]) / choices[normtype][1];
  }
  return result;
}

test('any axes, rank, type and nodata give the definition, and inverse undoes transform', () => {
  for (let seed = 0; seed < 400; seed++) {
    const draw = draws(seed);
    const [{ dims, axes }, Type] = [drawShape(draw), draw.pick(ARRAYS)];
    const isFloat = Type.name.startsWith('Float');
    const nodata = draw.pick([undefined, undefined, 7, isFloat ? NaN : 0]);
    const convert = (level) => (isFloat ? level / 16 : Type === BigInt64Array ? BigInt(level >> 4) : level >> 4);
    const data = Type.from(noise(seed, count(dims)), convert);
    if (isFloat && nodata !== undefined) data.forEach((_, index) => draw.chance(0.2) && (data[index] = nodata));
    const statistic = draw.pick(['dataset', 'instance']);
    const options = { statistic, normtype: draw.pick(NORM_TYPES), axes, nodata };
    const [x, what] = [{ data, dims }, `seed ${seed}`];
    const scaler = new Scaler(options).partialFit(x);
    const y = scaler.transform(x);
    close(y.data, byDefinition(x, options), 2e-6, what);
    equal(viaJson(scaler).transform(x).data, y.data, what);
    if (statistic === 'dataset') close(scaler.inverse(y).data, Array.from(data, Number), 1e-5, what);
    if (Type === Float32Array) {
      assert.equal(scaler.transform(x, { out: data }).data, data);
      equal(data, y.data, `${what}, in place`);
    }
  }
});

test('any split and merge of a fit equals the whole fit', async () => {
  for (let seed = 0; seed < 100; seed++) {
    const draw = draws(seed);
    const { dims, axes } = drawShape(draw);
    dims[0] = draw.integer(2, 12);
    const options = { normtype: draw.pick(NORM_TYPES), axes, nodata: draw.pick([undefined, 1000]) };
    const data = uniform(seed, count(dims)).map((value) => (value > 0.8 ? 1000 : value + 1001));
    const [step, pieces] = [count(dims) / dims[0], []];
    for (let start = 0, end; start < dims[0]; start = end) {
      end = draw.integer(start + 1, dims[0]);
      pieces.push({ data: data.subarray(start * step, end * step), dims: dims.with(0, end - start) });
    }
    const workers = [0, 1, 2].map(() => new Scaler(options));
    for (const piece of pieces) draw.pick(workers).partialFit(piece);
    const merged = workers.map(viaJson).reduce((all, one) => (draw.chance() ? all.merge(one) : one.merge(all)));
    const whole = new Scaler(options).partialFit({ data, dims }).toJSON().state;
    for (const scaler of [merged, await new Scaler(options).fit(pieces)]) {
      const { state } = scaler.toJSON();
      for (const key of Object.keys(whole)) close(state[key], whole[key], 1e-10, `${key}, seed ${seed}`);
    }
  }
});

test('backward agrees with finite differences', () => {
  const shapes = [
    [2, 3, 2, 2],
    [3, 5, 5],
    [4, 2, 1, 1],
    [2, 2, 4, 5],
  ];
  for (let seed = 0; seed < 16; seed++) {
    const [dims, training] = [shapes[seed % 4], seed % 8 < 4];
    const [weight, bias, running_mean] = [1, 2, 3].map((n) => Float64Array.from(uniform(seed + n, dims.at(-3))));
    const state = { weight, bias, running_mean, running_var: weight.map((value) => value + 2) };
    const layer = () => new BatchNorm2d(dims.at(-3)).loadStateDict(state);
    const x = { data: Float64Array.from(uniform(seed, count(dims)), (value) => 4 * value), dims };
    const g = floats(seed + 9, dims);
    const loss = () =>
      layer()
        .forward(x, { training })
        .data.reduce((sum, y, index) => sum + y * g.data[index], 0);
    const slopes = (values) =>
      values.slice().map((value, index) => {
        const [up, down] = [0.01, -0.01, 0].map((step) => ((values[index] = value + step), loss()));
        return (up - down) / 0.02;
      });
    const grads = layer().backward(x, g, { training });
    // The loss is made of float32 outputs, whose rounding the division by the step magnifies.
    close(grads.input.data, slopes(x.data), 2e-4, `input, seed ${seed}`);
    close(grads.weight, slopes(weight), 2e-4, `weight, seed ${seed}`);
    close(grads.bias, slopes(bias), 2e-4, `bias, seed ${seed}`);
  }
});

test('batch norm gives the definition on tensors of many tiles', () => {
  for (const dims of [
    [3, 5, 41, 43],
    [2, 2, 95, 97],
    [7, 1500, 1, 1],
    [301, 3, 1, 3],
    [3, 700, 5, 5],
  ]) {
    const [x, g, layer] = [floats(1, dims), floats(2, dims), new BatchNorm2d(dims[1], { eps: 0.1 })];
    const [y, input, weight, bias] = [[], [], [], []];
    for (const indices of groups(dims, [0, 2, 3])) {
      const over = (f) => mean(indices.map(f));
      const middle = over((i) => x.data[i]);
      const std = Math.sqrt(over((i) => (x.data[i] - middle) ** 2) + 0.1);
      for (const i of indices) y[i] = (x.data[i] - middle) / std;
      const [meanG, meanGy] = [over((i) => g.data[i]), over((i) => g.data[i] * y[i])];
      for (const i of indices) input[i] = (g.data[i] - meanG - y[i] * meanGy) / std;
      weight.push(meanGy * indices.length);
      bias.push(meanG * indices.length);
    }
    const grads = layer.backward(x, g, { training: true });
    close(grads.input.data, input, 1e-6);
    close([...grads.weight, ...grads.bias], [...weight, ...bias], 1e-5);
    close(layer.forward(x, { training: true, out: x.data }).data, y, 1e-6);
  }
});

test('the fused pass equals the two steps', () => {
  for (let seed = 0; seed < 120; seed++) {
    const draw = draws(seed);
    const [color, layout] = [draw.pick(['rgb', 'bgr', 'gray']), draw.pick(['nchw', 'nhwc'])];
    const channels = color === 'gray' ? 1 : 3;
    const each = (values) => Array.from({ length: channels }, () => draw.pick(values));
    const first = draw.pick([undefined, {}, { mean: each([0.4, 0.5]), std: each([0.25, -0.5]) }]);
    const spec = { color, layout, normalize: first, pad: { multipleOf: 8, value: 114 } };
    const pixels = noisePixels(seed, 21, 13);
    const x = new Preprocessor(spec).runSync(pixels);
    const check = (object, y) => {
      const fused = new Preprocessor({ ...spec, normalize: object.toNormalize(spec) }).runSync(pixels);
      close(fused.data, y.data, 1e-5, `seed ${seed}`);
    };
    const axes = draw.pick([layout === 'nchw' ? [0, 2, 3] : [0, 1, 2], [1, 2, 3]]);
    const scaler = new Scaler({ normtype: draw.pick([...NORM_TYPES, null]), axes }).partialFit(x);
    check(scaler, scaler.transform(x));
    if (layout === 'nchw') {
      const layer = new BatchNorm2d(channels, { momentum: 1 });
      layer.forward(x, { training: true });
      const weight = each([1.5, -0.7, 0, 1e-9, -1e-30]);
      layer.loadStateDict({ ...layer.stateDict(), weight, bias: each([0, 0.3, -2]) });
      check(layer, layer.forward(x));
    }
    if (first) {
      const levels = new Preprocessor({ ...spec, normalize: undefined, dtype: 'uint8' }).runSync(pixels);
      const options = { ...first, axis: layout === 'nchw' ? 1 : -1 };
      equal(normalize(levels, options).data, x.data);
      equal(denormalize(x, options).data.map(Math.round), levels.data);
    }
  }
});

test('nodata is left out of the statistics and passes through', () => {
  for (const [Type, nodata] of [
    [Int16Array, -9999],
    [Float32Array, -9999],
    [Float32Array, NaN],
    [Float64Array, NaN],
    [Float32Array, -3.4e38],
    [Float32Array, -Infinity],
  ]) {
    const [x, kept] = [row(Type, 10, nodata, 30, nodata), Math.fround(nodata)];
    const scaler = viaJson(new Scaler({ axes: [0], nodata }).partialFit(x));
    same(scaler.toJSON().state, { dims: [1], count: [2], mean: [20], variance: [100] });
    equal(scaler.transform(x).data, [-1, kept, 1, kept]);
    equal(scaler.inverse(scaler.transform(x)).data, [10, kept, 30, kept]);
  }
});

test('a large offset costs no precision, and constant input gives zeros', () => {
  for (const [Type, offset] of [
    [Float32Array, 2 ** 23],
    [Int32Array, 2 ** 30],
    [Float64Array, 1e9 + 0.25],
  ]) {
    for (const axes of [[0], [0, 1]]) {
      const signs = Array.from({ length: 20_000 }, (_, index) => (index & 2 ? 1 : -1));
      const x = { data: Type.from(signs, (sign) => offset + 0.5 + sign / 2), dims: [10_000, 2] };
      close(new Scaler({ axes }).partialFit(x).transform(x).data, signs, 1e-6);
    }
  }
  for (const dims of [
    [2, 3, 7],
    [2, 1, 1],
    [1, 100, 100],
  ]) {
    for (const data of [Float32Array, Float64Array].map((Type) => new Type(count(dims)).fill(1234.567))) {
      const [x, zeros] = [{ data, dims }, new Float32Array(data.length)];
      for (const normtype of NORM_TYPES) {
        for (const options of [{}, { eps: 0 }, { statistic: 'instance' }, { statistic: 'instance', eps: 0 }]) {
          equal(new Scaler({ normtype, ...options }).partialFit(x).transform(x).data, zeros);
        }
      }
      if (count(dims) > 2) equal(new BatchNorm2d(dims[0], { eps: 0 }).forward(x, { training: true }).data, zeros);
    }
  }
});

test('null passes any tensor through as float32', () => {
  const halves = { type: 'float16', ...row(Uint16Array, 0x3c00, 0xc100, 0x7e00) };
  for (const scaler of [new Scaler({ statistic: null }), new Scaler({ normtype: null })]) {
    equal(scaler.transform(halves).data, [1, -2.5, NaN]);
    assert.deepEqual(scaler.inverse(row(Float32Array, -0, Infinity, 3)).data, Float32Array.of(-0, Infinity, 3));
    same(scaler.stateDict(), {});
  }
});

test('large tensors pass through without growing the memory', () => {
  const [before, x] = [memoryBytes(), { data: new Float32Array(3 << 21), dims: [1, 3, 2048, 1024] }];
  const out = x.data;
  new Scaler({ statistic: 'instance', axes: [1] }).transform(x, { out });
  new Scaler({ axes: [0, 2, 3] }).partialFit(x).transform(x, { out });
  new BatchNorm2d(3).forward(x, { training: true, out });
  same(memoryBytes(), before);
});

test("a scaler that has been used gives a new one's bits, whatever it was used for and however it has changed", () => {
  const dims = [2, 3, 37, 41];
  const [first, second, other] = [1, 2, 3].map((seed) => floats(seed, dims));
  const inputs = [other, { data: Float64Array.from(other.data), dims }, floats(4, dims.with(0, 1))];
  // Its last statistic is too large to be applied in float32.
  const huge = { data: first.data.with(-1, 1e30), dims };
  for (const normtype of NORM_TYPES) {
    for (const axes of [[0], [0, 2, 3], [0, 1, 2]]) {
      const used = new Scaler({ normtype, axes });
      const changes = [
        () => used.partialFit(first),
        () => used.merge(new Scaler({ normtype, axes }).partialFit(second)),
        () => used.partialFit(huge),
        () => used.loadStateDict(new Scaler({ normtype, axes }).partialFit(second).stateDict()),
      ];
      for (const change of changes) {
        change();
        for (const input of [...inputs, ...inputs.toReversed()]) {
          for (const method of ['transform', 'inverse', 'transform']) {
            equal(used[method](input).data, viaJson(used)[method](input).data);
          }
        }
      }
    }
  }
});

test('a scaler works the same where there is no memory for what it would keep between calls', (t) => {
  const input = floats(1, [2, 1000]);
  const scaler = new Scaler({ axes: [0] }).partialFit(input);
  const expected = viaJson(scaler).transform(input).data;
  const [real, refused] = [Uint8Array, []];
  const construct = (Type, args) => {
    if (typeof args[0] !== 'number') return new Type(...args);
    refused.push(args[0]);
    throw new RangeError('Array buffer allocation failed');
  };
  globalThis.Uint8Array = new Proxy(real, { construct });
  t.after(() => (globalThis.Uint8Array = real));
  equal(scaler.transform(input).data, expected);
  assert.equal(refused.length, 1);
});
