// Scalers, batch norm and normalisation against PyTorch, and against what earlier releases saved.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BatchNorm2d, Scaler, denormalize, init, normalize } from 'tensorprep';
import { close, digest, equal, fixture, fixtureJson, same, unpack } from '../support/check.mjs';
import { noise, uniform } from '../support/seeded.mjs';

await init();

const TOLERANCE = 1e-5;
const cases = await fixture('scaling');
const count = (dims) => dims.reduce((product, length) => product * length, 1);
const data = (seed, dims) => ({ data: uniform(seed, count(dims)).map((value) => value * 4 + 1), dims });
const shape = (nested) => (Array.isArray(nested) ? [nested.length, ...shape(nested[0])] : []);

function ofKind(kind) {
  const found = cases.filter((item) => item.kind === kind);
  assert.ok(found.length);
  return found;
}

function sameState({ num_batches_tracked: batches, ...actual }, { num_batches_tracked: counted, ...expected }, what) {
  if (batches !== undefined) same(batches, counted, `the batches of ${what}`);
  same(Object.keys(actual), Object.keys(expected), `the keys of ${what}`);
  for (const [key, values] of Object.entries(expected)) {
    same(shape(actual[key]), shape(values), `the shape of ${key} of ${what}`);
    close(actual[key].flat(6), values.flat(6), TOLERANCE, `${key} of ${what}`);
  }
}

test('instance statistics equal PyTorch', () => {
  for (const { seed, dims, options, y } of ofKind('instance')) {
    const result = new Scaler(options).transform(data(seed, dims));
    same([result.type, result.dims], ['float32', dims]);
    close(result.data, unpack(y), TOLERANCE, JSON.stringify([dims, options]));
  }
});

test('dataset statistics equal PyTorch, fitted here or loaded from there', async () => {
  for (const { seed, dims, options, fit, state, y } of ofKind('dataset')) {
    const what = JSON.stringify([dims, options]);
    const fitted = await new Scaler(options).fit(fit.map((each) => data(each, dims)));
    sameState(fitted.stateDict(), state, what);
    const loaded = [options, { normtype: options.normtype }].map((given) => new Scaler(given).loadStateDict(state));
    for (const scaler of [fitted, ...loaded]) {
      close(scaler.transform(data(seed, dims)).data, unpack(y), TOLERANCE, what);
      close(scaler.inverse({ data: unpack(y), dims }).data, data(seed, dims).data, TOLERANCE, what);
    }
  }
});

test('batch norm equals PyTorch through both modes, their gradients and SGD', () => {
  for (const { dims, options, state, steps } of ofKind('batchNorm')) {
    const layer = new BatchNorm2d(dims.at(-3), options).loadStateDict(state);
    for (const { seed, training, y, after, ...expected } of steps) {
      const [x, what] = [data(seed, dims), `[${dims}], seed ${seed}`];
      close(layer.forward(x, { training }).data, unpack(y), TOLERANCE, `the output of ${what}`);
      const gradOutput = { data: uniform(seed + 1000, count(dims)).map((value) => value / 4), dims };
      const before = layer.toJSON();
      const grads = layer.backward(x, gradOutput, { training });
      same(layer.toJSON(), before, 'the layer after backward');
      for (const [key, values] of Object.entries({ ...grads, input: grads.input.data })) {
        close(values, unpack(expected[key]), TOLERANCE, `the ${key} gradient of ${what}`);
      }
      layer.step(grads, 0.05);
      sameState(layer.stateDict(), after, what);
    }
    layer.reset();
    same(layer.toJSON(), new BatchNorm2d(dims.at(-3), options).toJSON());
  }
});

test('layers with affine=False or momentum=None load, and train on as in PyTorch', () => {
  for (const { dims, options, state, y } of ofKind('trained')) {
    const loaded = new BatchNorm2d(3, options).loadStateDict(state);
    const reopened = BatchNorm2d.fromJSON(JSON.parse(JSON.stringify(loaded)));
    for (const layer of [reopened, new BatchNorm2d(3, options).loadStateDict(loaded.stateDict()), loaded]) {
      layer.forward(data(3, dims), { training: true });
      close(layer.forward(data(4, dims)).data, unpack(y), TOLERANCE, Object.keys(state).join());
    }
  }
});

test('dataset statistics broadcast over fewer or more axes, as in PyTorch', () => {
  for (const { fitted, axes, dims, shape: expected, y } of ofKind('broadcast')) {
    const scaler = new Scaler({ axes }).partialFit(data(1, fitted));
    const result = scaler.transform(data(2, dims));
    same(result.dims, expected);
    close(result.data, unpack(y), TOLERANCE, `[${dims}]`);
    close(scaler.inverse({ data: unpack(y), dims }).data, data(2, dims).data, TOLERANCE, `[${dims}]`);
  }
});

test("bn1 of timm/resnet18.a1_in1k loads by prefix and gives torch's output", () => {
  const [{ dims, state, x, y }] = ofKind('resnet');
  const tensor = (values) => ({ data: Float32Array.from([values].flat()), dims: shape(values) });
  const tensors = Object.fromEntries(Object.entries(state).map(([key, values]) => [key, tensor(values)]));
  const { 'bn1.weight': scale, ...others } = state;
  for (const dict of [state, tensors, { ...others, 'bn1.scale': scale }]) {
    for (const prefix of ['bn1.', 'bn1']) {
      const layer = new BatchNorm2d(64).loadStateDict(dict, { prefix });
      close(layer.forward({ data: unpack(x), dims }).data, unpack(y), TOLERANCE);
      equal(layer.stateDict().running_var, state['bn1.running_var']);
    }
  }
});

test('normalize equals torchvision, from uint8 bit for bit, and denormalize undoes it', async () => {
  const [{ dims, options, levels, floats }] = ofKind('constants');
  const bytes = noise(levels.seed, count(dims));
  const normalized = normalize({ data: bytes, dims }, options);
  same(await digest(normalized.data), levels.digest);
  equal(denormalize(normalized, options).data.map(Math.round), bytes);
  const x = { data: uniform(floats.seed, count(dims)), dims };
  close(normalize(x, options).data, unpack(floats.normalized), 2e-6);
  close(denormalize(x, { ...options, scale: 1 }).data, unpack(floats.denormalized), 2e-6);
});

test('JSON of version 1 opens whole, and is written back as version 2', async () => {
  const saved = (name) => fixtureJson(`saved/${name}-v1`);
  const names = ['scaler', 'scaler-minmax', 'batch-norm'];
  const [standard, minmax, batchNorm] = await Promise.all(names.map(saved));
  const row = (...values) => ({ data: Float32Array.from(values), dims: [values.length / 2, 2] });

  const scaler = Scaler.fromJSON(standard);
  equal(scaler.transform(row(40, NaN, NaN, -1)).data, [2, NaN, NaN, -1.5]);
  const fitted = new Scaler({ axes: [0], eps: 0, nodata: NaN }).partialFit(row(10, 0, 30, NaN, NaN, 4));
  for (const each of [scaler, fitted]) assert.deepEqual(each.toJSON(), { ...standard, version: 2 });
  equal(scaler.partialFit(row(50, NaN)).stateDict().mean[0], [30, 2]);

  equal(Scaler.fromJSON(minmax).transform(row(3, -9999)).data, [0.5, -9999]);
  assert.deepEqual(Scaler.fromJSON(minmax).toJSON(), { ...minmax, version: 2 });

  const layer = BatchNorm2d.fromJSON(batchNorm);
  equal(layer.forward({ data: Float32Array.of(5, 1), dims: [2, 1, 1] }).data, [4.5, -2]);
  assert.deepEqual(layer.toJSON(), { ...batchNorm, version: 2 });
});

test('JSON of version 2 opens, with the count of a layer that has no momentum', async () => {
  const saved = await fixtureJson('saved/batch-norm-v2');
  const layer = BatchNorm2d.fromJSON(saved);
  assert.deepEqual(layer.toJSON(), saved);
  // The fourth batch has a mean of 6 and a variance of 8, and takes a quarter.
  layer.forward({ data: Float32Array.of(4, 8), dims: [1, 1, 2] }, { training: true });
  assert.deepEqual([layer.stateDict().running_mean, layer.stateDict().running_var], [[3], [5]]);
});
