// What scalers and batch norm refuse, that a refusal changes nothing, and how a fit runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatchNorm2d, Scaler, denormalize, init, normalize } from 'tensorprep';
import { equal, fails, same } from '../support/check.mjs';
import { uniform } from '../support/seeded.mjs';

await init();

const INVALID = 'invalid-argument';
const tensor = (...dims) => ({
  data: uniform(
    1,
    dims.reduce((product, length) => product * length, 1),
  ),
  dims,
});
const rows = (...values) => ({ data: Float64Array.from(values.flat()), dims: [values.length, values[0].length] });
const spoilt = (value, ...dims) => ({ data: tensor(...dims).data.with(-2, value), dims });
const perChannel = (options) => new Scaler({ axes: [0, 2, 3], ...options }).partialFit(tensor(2, 3, 4, 5));

/** Each `[action, pattern, code]` fails and leaves `object` as it was. */
async function refuses(object, cases) {
  const before = JSON.stringify(object);
  for (const [action, pattern, code = INVALID] of cases) {
    await fails(() => action(object), code, pattern);
    assert.equal(JSON.stringify(object), before);
  }
}

test('bad options are refused', () =>
  refuses(null, [
    [() => new Scaler({ dims: [1] }), /unknown key 'dims'/],
    [() => new Scaler({ normtype: 'max' }), /options.normtype must be one of .* but is 'max'/],
    [() => new Scaler({ axes: [1, 1] }), /names axis 1 twice/],
    [() => new Scaler({ axes: [6] }), /options.axes\[0\] must be a whole number from -6 to 5/],
    [() => new Scaler({ axes: [], statistic: 'instance' }), /at least one axis/],
    [() => new Scaler({ eps: -1 }), /options.eps .* but is -1/],
    [() => new Scaler({ nodata: 'NaN' }), /options.nodata must be a number/],
    [() => new BatchNorm2d(0), /channels must be a whole number of at least 1/],
    [() => new BatchNorm2d(2 ** 31), /past the limit/, 'too-large'],
    [() => new BatchNorm2d(3, { momentum: 2 }), /options.momentum must be from 0 to 1/],
    [() => normalize(tensor(3, 2, 2), { std: [1, 0, 1] }), /options.std\[1\] must not be 0/],
    [() => normalize(tensor(3, 2, 2), { mean: [1, 2] }), /options.mean must be .* array of 3/],
    [() => denormalize(tensor(3, 2), { mean: [1, 2, 3] }), /axis -3, which is out of range for dims \[3, 2\]/],
    [() => normalize(tensor(3), { means: 1 }), /unknown key 'means'/],
  ]));

test('an unfitted scaler says so, and refuses a fit that it cannot make', () =>
  refuses(new Scaler(), [
    [(s) => s.transform(tensor(1, 2, 3)), /not fitted/, 'not-fitted'],
    [(s) => s.inverse(tensor(1, 2, 3)), /not fitted/, 'not-fitted'],
    [(s) => s.stateDict(), /not fitted/, 'not-fitted'],
    [(s) => s.toNormalize({}), /not fitted/, 'not-fitted'],
    [(s) => s.partialFit(tensor(2, 3)), /options.axes is required .* \[2, 3\]/],
    [(s) => s.partialFit(tensor(0, 2, 3)), /is empty/],
    [(s) => s.partialFit(tensor()), /at least one axis/],
    [(s) => s.fit([tensor(0, 2, 3)]), /is empty/],
    [() => new Scaler({ axes: [2] }).partialFit(tensor(2, 3)), /axis 2, which is out of range/],
    [() => new Scaler({ axes: [1, -1] }).partialFit(tensor(2, 3)), /names axis 1 of \[2, 3\] twice/],
    [() => new Scaler({ axes: [0], nodata: 5 }).fit([rows([5])]), /all nodata/],
    [() => new Scaler({ axes: [] }).partialFit({ data: new Uint8Array(1e7), dims: [1, 1e7] }), /limit/, 'too-large'],
  ]));

test('a fitted scaler refuses bad data', async () => {
  const shared = new Float32Array(8);
  for (const options of [{}, { normtype: 'minmax' }, { nodata: -1 }]) {
    await refuses(perChannel(options), [
      [(s) => s.fit([]), /batches must hold at least one value/],
      [(s) => s.fit(tensor(2, 3, 4, 5)), /batches must be an iterable/],
      [(s) => s.fit([tensor(1, 3, 2, 2), tensor(1, 4, 2, 2)]), /\[1, 4, 2, 2\], which disagree .* \[1, 3, 1, 1\]/],
      [(s) => s.fit([7]), /batch must be a tensor .* but is 7/],
      [(s) => s.fit([{ pixel_values: tensor(1, 3, 2, 2) }]), /where `select` says, but is an object/],
      [(s) => s.fit([], { select: 1 }), /options.select must be a function/],
      [(s) => s.partialFit(spoilt(NaN, 2, 3, 4, 5)), /batch.data\[118\] must be finite, but is NaN/],
      [(s) => s.partialFit(spoilt(NaN, 2, 3, 1, 1)), /batch.data\[4\] must be finite, but is NaN/],
      [(s) => s.partialFit(spoilt(-Infinity, 2, 3, 4, 5)), /but is -Infinity/],
      [(s) => s.transform(tensor(2, 1, 4, 5)), /disagree/],
      [(s) => s.transform(tensor(4, 3, 5)), /disagree/],
      [(s) => s.transform(tensor(3, 5)), /disagree/],
      [(s) => s.transform({ ...tensor(6), dims: [1, 3, 2, 2] }), /has 6 elements, but dims .* need 12/],
      [(s) => s.transform({ ...tensor(6), dims: [-1] }), /tensor.dims\[0\]/],
      [(s) => s.transform(tensor(1, 3, 1, 1), { out: shared }), /out must be a Float32Array of 3/],
      [
        (s) => s.transform({ data: shared.subarray(0, 3), dims: [1, 3, 1, 1] }, { out: shared.subarray(1, 4) }),
        /overlap/,
      ],
      [(s) => s.merge({}), /other must be a Scaler/],
      [(s) => s.merge(perChannel({ normtype: 'mean' })), /same options.normtype/],
      [(s) => s.merge(perChannel({ ...options, nodata: 3 })), /same options.nodata/],
      [(s) => s.merge(perChannel({ ...options, axes: [1] })), /same options.axes/],
      [(s) => s.merge(new Scaler({ axes: [2, 3], ...options }).partialFit(tensor(1, 2, 1, 1))), /disagree/],
      [(s) => s.merge(perChannel(options).loadStateDict(s.stateDict())), /no count/],
    ]);
  }
  await fails(() => new Scaler({ axes: [0] }).partialFit(rows([1e200], [-1e200])), INVALID, /overflows/);
  await fails(() => new Scaler({ axes: [0], nodata: NaN }).partialFit(rows([NaN], [Infinity])), INVALID, /\[1\]/);
});

test('a scaler refuses bad state', async () => {
  const cyclic = [];
  cyclic.push(cyclic);
  const load = (mean, mean_squared) => (s) => s.loadStateDict({ mean, mean_squared });
  const open = (change, state) => (s) =>
    Scaler.fromJSON({ ...s.toJSON(), state: { ...s.toJSON().state, ...state }, ...change });
  await refuses(new Scaler({ axes: [0] }).loadStateDict({ mean: [[1, 2]], mean_squared: [[2, 8]] }), [
    [(s) => s.partialFit(rows([1, 2])), /no count/],
    [(s) => Scaler.fromJSON(s.toJSON()).partialFit(rows([1, 2])), /no count/],
    [(s) => s.loadStateDict(null), /state must be an object/],
    [(s) => s.loadStateDict(s.stateDict(), { prefix: 'a.' }), /state.a.mean must be .* but is undefined/],
    [load([[1, 2]]), /state.mean_squared must be/],
    [load([[1, 2]], [[2]]), /must have dims \[1, 2\], but has \[1, 1\]/],
    [load([1, 2], [2, 8]), /must have dims \[1\], with 1 for each reduced axis/],
    [load([[[1], [2, 3]]]), /state.mean\[0\]\[1\] must be an array of 1/],
    [load([[1, NaN]]), /must be finite, but is NaN/],
    [load([[1, 2]], [[2, 3]]), /mean_squared\[1\] must not give a negative variance, but gives -1/],
    [load(cyclic), /nested past the limit/, 'too-large'],
    [() => new Scaler({ normtype: 'minmax' }).loadStateDict({ min: [2], max: [1] }), /max\[0\] must be at least/],
    [open({ version: 3 }), /json.version is 3/, 'unsupported'],
    [open({ version: undefined }), /json.version must be/],
    [open({}, { variance: [1, -1] }), /json.state.variance\[1\] must not be negative/],
    [open({}, { mean: [1] }), /json.state.mean must have dims \[2\]/],
    [open({}, { count: [1, 0] }), /count\[1\] must be above 0/],
    [() => Scaler.fromJSON(new BatchNorm2d(1).toJSON()), /json.class/],
  ]);
  // Constant data in float32, whose square was rounded down.
  const [mean, mean_squared] = [[Math.fround(0.3)], [Math.fround(0.3) ** 2 * (1 - 1e-7)]];
  equal(
    new Scaler().loadStateDict({ mean, mean_squared }).transform({ data: Float32Array.of(0.3), dims: [1] }).data,
    [0],
  );
});

test('statistics that have seen only nodata serve only nodata', async () => {
  const scaler = Scaler.fromJSON(new Scaler({ axes: [0], nodata: -1 }).partialFit(rows([1, -1], [3, -1])).toJSON());
  equal(scaler.transform(rows([3, -1])).data, [1, -1]);
  await refuses(scaler, [
    [(s) => s.transform(rows([3, 5])), /statistic 1 .* only nodata/, 'not-fitted'],
    [(s) => s.stateDict(), /only nodata/, 'not-fitted'],
  ]);
});

test('a value that is not finite makes its own instance NaN, and no other', () => {
  for (const [normtype, expected] of Object.entries({ standard: [-1, 0, 1], mean: [-1, 0, 1], minmax: [0, 0.5, 1] })) {
    const scaler = new Scaler({ statistic: 'instance', normtype, axes: [1] });
    equal(scaler.transform(rows([1, NaN, 3], [1, 2, 3])).data, [NaN, NaN, NaN, ...expected]);
  }
});

test('toNormalize refuses what one normalize cannot do', () =>
  refuses(perChannel(), [
    [(s) => s.toNormalize({ layout: 'nhwc' }), /per channel, of dims \[1, 1, 1, 3\]/],
    [(s) => s.toNormalize({ color: 'gray' }), /per channel/],
    [(s) => s.toNormalize({ size: 1 }), /fedBy has an unknown key 'size'/],
    [(s) => s.toNormalize({ pad: { multipleOf: 2, units: 'tensor' } }), /fedBy.pad.units/, 'unsupported'],
    [() => perChannel({ axes: [0] }).toNormalize({}), /per channel/],
    [() => perChannel({ nodata: 0 }).toNormalize({}), /options.nodata is 0/, 'unsupported'],
    [() => perChannel({ statistic: 'instance' }).toNormalize({}), /'dataset' for toNormalize/],
    [() => perChannel({ statistic: 'instance' }).inverse(tensor(1, 3, 1, 1)), /'dataset' for inverse/],
    [() => new BatchNorm2d(4).toNormalize({}), /fedBy must give 4 channels, but gives 3/],
  ]));

test('batch norm refuses bad data and bad state', async () => {
  const [x, bad] = [tensor(2, 2, 4, 5), spoilt(Infinity, 2, 2, 4, 5)];
  const load = (change) => (b) => b.loadStateDict({ ...b.stateDict(), weight: [5, 5], ...change });
  await refuses(new BatchNorm2d(2), [
    [(b) => b.forward(tensor(2, 3, 4, 5)), /with 2 channels, but are \[2, 3, 4, 5\]/],
    [(b) => b.forward(tensor(2, 2)), /x.dims must be/],
    [(b) => b.forward(x, { training: 1 }), /options.training must be true or false/],
    [(b) => b.forward(tensor(1, 2, 1, 1), { training: true }), /more than one value per channel/],
    [(b) => b.forward(bad, { training: true, out: bad.data }), /x.data\[78\] must be finite, but is Infinity/],
    [(b) => b.backward(x, x), /options.training/],
    [(b) => b.backward(x, tensor(2, 2, 5, 4), { training: false }), /gradOutput must have dims \[2, 2, 4, 5\]/],
    [(b) => b.step({ weight: [1, 1], bias: [1] }, 0.1), /grads.bias must have dims \[2\]/],
    [(b) => b.step(b.backward(x, bad, { training: true }), 0.1), /grads.weight\[1\] must be finite/],
    [(b) => b.step({ weight: [1, 1], bias: [1, 1] }, NaN), /learningRate/],
    [(b) => b.step({ weight: [1, 1], bias: [1, 1e300] }, 1e300), /bias must stay finite/],
    [load({ bias: undefined }), /state.bias must be .* but is undefined/],
    [load({ running_mean: [1, 2, 3] }), /state.running_mean must have dims \[2\], but has \[3\]/],
    [load({ running_var: [1, -1] }), /state.running_var\[1\] must not be negative, but is -1/],
    [(b) => BatchNorm2d.fromJSON({ ...b.toJSON(), version: 3 }), /json.version is 3/, 'unsupported'],
    [load({ weight: undefined, bias: undefined, gamma: [1, 1], beta: [0, 0] }), /state.weight must be/],
  ]);
  equal(bad.data, spoilt(Infinity, 2, 2, 4, 5).data);
});

test('a getter in the settings may call back in', () => {
  const mean = Object.defineProperty([0], 0, { get: () => normalize(rows([1])).data[0] });
  equal(normalize(rows([3]), { mean }).data, [2]);
});

test('disposed objects say so', async () => {
  for (const object of [perChannel(), new BatchNorm2d(3)]) {
    object.dispose();
    object.dispose();
    await fails(() => object.stateDict(), 'disposed', /disposed/);
  }
});

test('a fit selects, reports progress, and takes effect in call order', async () => {
  const [scaler, progress] = [new Scaler({ axes: [0] }), []];
  const batches = [rows([1]), { image: rows([2], [3]) }, [rows([6]), 'label']];
  assert.equal(await scaler.fit(batches, { onProgress: (...counts) => progress.push(counts) }), scaler);
  same(
    progress,
    [1, 2, 3].map((done) => [done, 3]),
  );
  same(scaler.stateDict().mean, [[3]]);
  async function* slow() {
    yield await sleep(5, rows([7]));
  }
  await Promise.all([scaler.fit(slow()), scaler.fit([8], { select: (value) => rows([value]) })]);
  same(scaler.stateDict().mean, [[8]]);
});

test("an abort or the caller's error passes through, closes the source, and keeps the old fit", async () => {
  const [scaler, reason] = [new Scaler({ axes: [0] }).partialFit(rows([1])), new Error('stop')];
  let closed = 0;
  function* endless() {
    try {
      for (;;) yield rows([9]);
    } finally {
      closed++;
    }
  }
  const stalled = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  const soon = () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(reason), 5);
    return controller.signal;
  };
  const raise = () => {
    throw reason;
  };
  for (const start of [
    () => scaler.fit(endless(), { signal: AbortSignal.abort(reason) }),
    () => scaler.fit(endless(), { signal: soon() }),
    () => scaler.fit(stalled, { signal: soon() }),
    () => scaler.fit(endless(), { onProgress: raise }),
    () => scaler.fit(endless(), { select: raise }),
  ]) {
    await assert.rejects(start, (error) => error === reason);
    same(scaler.stateDict().mean, [[1]]);
  }
  same(closed, 3);
});

test('a pending fit refuses changes that it would overwrite, and one that waits behind it can be aborted', async () => {
  const [scaler, batch, controller] = [
    new Scaler({ axes: [0] }),
    { data: Float32Array.of(1, 3), dims: [2] },
    new AbortController(),
  ];
  let release;
  const first = scaler.fit([new Promise((resolve) => (release = resolve))]);
  const second = scaler.fit([batch], { signal: controller.signal });
  await fails(() => scaler.partialFit(batch), 'not-ready', /fit is pending/);
  controller.abort('stop');
  assert.equal(await second.catch((reason) => reason), 'stop');
  release(batch);
  assert.deepEqual((await first).partialFit(batch).stateDict().mean, [2]);
});

test('a state dict that would lose the deviation is refused, and toJSON keeps it', async () => {
  const column = (...values) => ({ data: Float64Array.from(values, (v) => 1.7e9 + v), dims: [values.length, 1] });
  const scaler = new Scaler({ axes: [0] }).partialFit(column(0, 10, 20));
  await fails(() => scaler.stateDict(), 'unsupported', /deviation of 8\.16.* use toJSON/);
  const [scaled] = Scaler.fromJSON(JSON.parse(JSON.stringify(scaler))).transform(column(15)).data;
  assert.ok(Math.abs(scaled - 5 / Math.sqrt(200 / 3)) < 1e-6, `${scaled}`);
});

test('a forgotten prefix is met with the keys that are there', async () => {
  const state = {
    'conv.weight': [1],
    'bn1.weight': [1],
    'bn1.bias': [0],
    'bn1.running_mean': [0],
    'bn1.running_var': [1],
  };
  const listed = /has the keys 'bn1.running_mean', 'conv.weight', .*; pass a prefix, such as 'bn1.'/;
  await fails(() => new BatchNorm2d(1).loadStateDict(state), INVALID, listed);
  await fails(() => new BatchNorm2d(1).loadStateDict(state, { prefix: 'bn2' }), INVALID, listed);
  await fails(() => new Scaler().loadStateDict({ 'scaler.mean': [0] }), INVALID, /keys 'scaler.mean'.*'scaler.'/);
});
