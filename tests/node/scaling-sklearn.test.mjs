// The scalers that follow scikit-learn and NumPy, against `make_scalers.py`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { safetensors } from '@jax-js/loaders';
import { Scaler, init, unstack } from 'tensorprep';
import { close, equal, fails, fixture, fixtureBytes, fixtureJson, ok, unpack } from '../support/check.mjs';
import { skewed, uniform } from '../support/seeded.mjs';

await init();

const cases = await fixture('scalers');

function casesOf(kind) {
  const found = cases.filter((item) => item.kind === kind);
  assert.ok(found.length > 0);
  return found;
}

/** Equal to the last bit or so of a float32. */
function closeInFloat32(actual, expected, what) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, i) => close([actual[i]], [value], 2e-7 * Math.max(1, Math.abs(value)), `${what}, at ${i}`));
}

/** `table` of `make_scalers.py`. */
function table({ seed, rows, hasGaps }) {
  const { data, dims } = skewed(seed, 'float64', rows, 5);
  for (let row = 0; row < rows; row++) {
    data[5 * row + 1] = 0.1;
    if (row % 16 > 0) data[5 * row + 3] = 7;
  }
  return { data: data.map((value, i) => (hasGaps && i % 7 === 0 ? NaN : value)), dims };
}

/** Batches of up to `size` samples. */
function batchesOf({ data, dims: [length, ...rest] }, size) {
  const step = data.length / length;
  return Array.from({ length: Math.ceil(length / size) }, (_, batch) => {
    const part = data.subarray(batch * size * step, (batch + 1) * size * step);
    return { data: part, dims: [part.length / step, ...rest] };
  });
}

const sent = (scaler) => Scaler.fromJSON(JSON.parse(JSON.stringify(scaler)));

/** One fit at once, one in batches, and one that is merged from the JSON of each batch's own. */
async function fits(options, tensor) {
  const batches = batchesOf(tensor, Math.ceil(tensor.dims[0] / 6));
  const parts = batches.map((batch) => sent(new Scaler(options).partialFit(batch)));
  return [
    new Scaler(options).partialFit(tensor),
    await new Scaler(options).fit(batches),
    parts.reduce((all, part) => all.merge(part), new Scaler(options)),
  ];
}

test('StandardScaler, MinMaxScaler and RobustScaler, with constant features and NaN', async () => {
  for (const item of casesOf('sklearn')) {
    const what = JSON.stringify({ ...item, y: undefined, inverse: undefined });
    const x = skewed(item.seed + 100, 'float64', 6, 5);
    x.data = x.data.map((value) => 2 * value);
    const scalers = await fits({ ...item.options, constant: undefined, axes: [0], nodata: NaN }, table(item));
    if (item.statistics) scalers.push(Scaler.fromStatistics(item.statistics));
    for (const scaler of [...scalers, ...scalers.map(sent)]) {
      closeInFloat32(scaler.transform(x).data, unpack(item.y), what);
      closeInFloat32(scaler.inverse(x).data, unpack(item.inverse), `the inverse of ${what}`);
    }
  }
});

test("percentiles are NumPy's to the last bit, for integers of 16 bits and for few other values", async () => {
  for (const { seed, type, dims, options, min, max } of casesOf('percentile')) {
    const x = skewed(seed, type, ...dims);
    if (options.nodata) x.data = x.data.map((value, i) => (i % 5 ? value : options.nodata));
    for (const scaler of await fits({ normtype: 'percentile', ...options }, x)) {
      const state = scaler.stateDict();
      equal([state.min, state.max].flat(Infinity), [...min, ...max], JSON.stringify({ type, dims, options }));
    }
  }
});

test('other percentiles are within 0.1% in rank, in any order of the values', async () => {
  for (const { seed, type, dims, below, above } of casesOf('bounds')) {
    const options = { normtype: 'percentile', axes: [0, 2, 3] };
    const x = skewed(seed, type, ...dims);
    const scalers = await fits(options, x);
    unstack(x)
      .flatMap(unstack)
      .forEach((plane) => plane.data.sort());
    for (const scaler of [...scalers, ...(await fits(options, x))]) {
      const { min, max } = scaler.stateDict();
      [min, max].flat(Infinity).forEach((value, i) => {
        ok(value >= below[i] && value <= above[i], `${type}: ${value} is not from ${below[i]} to ${above[i]}`);
      });
    }
  }
});

test('and however the values are spread, with exact ends', async () => {
  const spreads = {
    'few levels': (x) => Math.round(50 * x) * 1e-4,
    'half zeros of both signs': (x, i) => (i % 2 ? x : Math.trunc(x / 2)),
    'one far outlier': (x, i) => (i === 77 ? -1e300 : 1000 + x),
    'closer than float32 can tell': (x) => 1e9 + x,
    'every magnitude': (x) => 10 ** (200 * x),
    'gaps in a pattern': (x, i) => (i % 4 === 1 ? NaN : x),
  };
  for (const [name, spread] of Object.entries(spreads)) {
    const data = Float64Array.from(uniform(1, 500_003), spread);
    const sorted = data.filter((value) => !Number.isNaN(value)).sort();
    const at = (percent) => sorted[Math.round(((sorted.length - 1) * percent) / 100)];
    for (const percentiles of [
      [0, 100],
      [0.5, 24],
      [50, 98],
    ]) {
      const options = { normtype: 'percentile', axes: [0], nodata: NaN, percentiles };
      for (const scaler of await fits(options, { data, dims: [data.length] })) {
        Object.values(scaler.stateDict()).forEach(([value], end) => {
          const [percent, slack] = [percentiles[end], percentiles[0] === 0 ? 0 : 0.1];
          ok(value >= at(percent - slack) && value <= at(percent + slack), `${name}: ${value} at ${percent}%`);
        });
      }
    }
  }
});

test('a percentile stretch of a dataset, and of each instance', () => {
  for (const { dims, options, y } of casesOf('stretch')) {
    const x = skewed(1, 'uint16', ...dims);
    const scaler = new Scaler({ normtype: 'percentile', ...options }).partialFit(x);
    closeInFloat32(scaler.transform(x).data, unpack(y), JSON.stringify(options));
  }
});

test('statistics from a safetensors file', async () => {
  const { mean, std } = safetensors.parse(await fixtureBytes('scaler.safetensors')).tensors;
  const scaler = Scaler.fromStatistics({ center: mean.data, scale: std.data });
  closeInFloat32(scaler.transform(skewed(2, 'float64', 6, 5)).data, unpack(casesOf('safetensors')[0].y), 'the result');
});

const list = (...values) => ({ data: Float64Array.from(values), dims: [values.length] });
const saved = (name) => fixtureJson(`saved/${name}`);

test('JSON of version 2 opens, and is what we write', async () => {
  const json = await saved('scaler-percentile-v2');
  const scaler = Scaler.fromJSON(json);
  equal(scaler.transform(list(0, 15, 255, 30, 90)).data, [-1, -0.5, 0, 1, 1]);
  assert.deepEqual(new Scaler(json.options).partialFit(list(90, 10, 255, 0, 10, 30)).toJSON(), json);
  assert.deepEqual(scaler.partialFit(list(90, 90, 90, 90)).stateDict(), { min: [10], max: [90] });

  const given = await saved('scaler-statistics-v2');
  equal(Scaler.fromJSON(given).transform({ ...list(14, 2), dims: [1, 1, 2] }).data, [2, 0.5]);
  assert.deepEqual(Scaler.fromStatistics({ center: [10, 0], scale: [2, 4] }).toJSON(), given);
});

test('a constant feature is divided by 1 and a tiny spread by itself, unless eps is given', () => {
  const scaled = (options, fitted, ...values) =>
    sent(new Scaler({ axes: [0], ...options }).partialFit(list(...fitted))).transform(list(...values)).data;
  for (const [normtype, ends] of [
    ['standard', [-1, 1]],
    ['minmax', [0, 1]],
    ['percentile', [0, 1]],
    ['robust', [-1, 1]],
  ]) {
    equal(scaled({ normtype }, [5, 5], 6), [1], normtype);
    close(scaled({ normtype }, [1e-9, 3e-9], 1e-9, 3e-9), ends, 1e-7, normtype);
    for (const options of [{ eps: 1e-8 }, { constant: 'eps' }]) {
      equal(scaled({ normtype, clip: false, ...options }, [5, 5], 6), [1e8], normtype);
    }
  }
  close(scaled({ statistic: 'instance' }, [], 1e-9, 2e-9, 3e-9), [-1, 0, 1], 1e-7);
});

test('JSON without a constant adds eps, as it did when it was saved, unless it is robust', () => {
  const state = { dims: [1], count: null, mean: [5], variance: [0], center: [5], scale: [0] };
  const opened = (normtype) =>
    Scaler.fromJSON({ version: 2, class: 'Scaler', options: { normtype, eps: 1e-8 }, state });
  for (const [normtype, expected] of Object.entries({ standard: 1e8, robust: 1 })) {
    for (const scaler of [opened(normtype), sent(opened(normtype))]) equal(scaler.transform(list(6)).data, [expected]);
  }
});

test('a state dict is refused if it would turn a tiny spread into none', async () => {
  const scaler = new Scaler({ axes: [0] }).partialFit(list(1, 1 + 1e-13));
  await fails(() => scaler.stateDict(), 'unsupported', /deviation of .* is lost/);
});

test('a real value is never taken for nodata, so inverse gives it back', () => {
  for (const [options, values] of [
    [{ normtype: 'minmax', nodata: 0 }, [100, 200, 300]],
    [{ normtype: 'minmax', nodata: 1, clip: true }, [100, 200, 300]],
    [{ normtype: 'minmax', nodata: 255, range: [0, 255] }, [100, 200, 300]],
    [{ normtype: 'percentile', nodata: -1, range: [-1, 1], percentiles: [0, 100] }, [100, 200, 300]],
    [{ normtype: 'standard', nodata: 0 }, [100, 200, 300]],
    [{ normtype: 'standard', nodata: -1 }, [100, 300]],
    [{ normtype: 'robust', nodata: 0 }, [100, 200, 300]],
    [{ normtype: 'mean', nodata: 255 }, [0, 510]],
  ]) {
    const [x, what] = [list(...values, options.nodata), JSON.stringify(options)];
    const scaler = new Scaler({ axes: [0], ...options }).partialFit(x);
    const plain = new Scaler({ axes: [0], ...options, nodata: undefined }).partialFit(list(...values));
    const scaled = scaler.transform(x);
    closeInFloat32(scaled.data, [...plain.transform(list(...values)).data, options.nodata], what);
    equal(
      scaled.data.map((value) => value === options.nodata),
      [...values.map(() => 0), 1],
      what,
    );
    close(scaler.inverse(scaled).data, x.data, 1e-4, what);
  }
});

test('with a fill, inverse takes a nodata among the usual results for a result', () => {
  const fitted = (nodata) => new Scaler({ axes: [0], normtype: 'minmax', nodata, fill: -1 }).partialFit(list(100, 300));
  equal(fitted(0).transform(list(100, 0)).data, [0, -1]);
  equal(fitted(0).inverse(list(0, 1)).data, [100, 300]);
  equal(fitted(-9999).inverse(list(0, -9999)).data, [100, -9999]);
});

test("DESED's range is -1 to 1", () => {
  const desed = new Scaler({ statistic: 'instance', normtype: 'minmax', range: [-1, 1], axes: [0] });
  close(desed.transform(list(2, 4, 10)).data, [-1, -0.5, 1], 1e-7);
});

test('options that are wrong, or would have no effect, are refused by name', async () => {
  for (const [options, pattern] of [
    [{ range: [-1, 1] }, /options\.range needs a normtype of 'minmax'/],
    [{ clip: true }, /options\.clip needs/],
    [{ percentiles: [1, 99] }, /options\.percentiles needs/],
    [{ fill: 0 }, /options\.fill needs a nodata/],
    [{ constant: 1 }, /options\.constant must be.*'unit'/],
    [{ normtype: 'minmax', range: [1, 0] }, /options\.range/],
    [{ normtype: 'percentile', percentiles: [2, 101] }, /options\.percentiles.*from 0 to 100/],
  ]) {
    await fails(() => new Scaler(options), 'invalid-argument', pattern);
  }
});

test('statistics that cannot scale are refused, and so is a tensor that they do not fit', async () => {
  const of = (center, scale) => Scaler.fromStatistics({ center, scale });
  await fails(() => of([1, 2], [1]), 'invalid-argument', /scale/);
  await fails(() => of([1, 2], [1, 0]), 'invalid-argument', /scale\[1\]/);
  await fails(() => of([NaN], [1]), 'invalid-argument', /center\[0\]/);
  await fails(() => of([1, 2], [1, 1]).transform(list(1, 2, 3)), 'invalid-argument', /\[3\]/);
});

test('a percentile fit refuses what is not finite or is damaged, and stays as it was', async () => {
  const scaler = new Scaler({ normtype: 'percentile', axes: [0] }).partialFit(list(1, 2, 3));
  const json = scaler.toJSON();
  for (const value of [NaN, Infinity])
    await fails(() => scaler.partialFit(list(1, value)), 'invalid-argument', /finite/);
  assert.deepEqual(scaler.toJSON(), json);
  json.state.marks.count[0]++;
  await fails(() => Scaler.fromJSON(json), 'invalid-argument', /json\.state\.marks/);
});

test('a fit in many small batches equals one in a single batch, and refuses an odd one among them', async () => {
  const [options, x] = [{ normtype: 'robust', axes: [0] }, skewed(1, 'float32', 1001, 7)];
  const whole = new Scaler(options).partialFit(x).toJSON();
  assert.deepEqual((await new Scaler(options).fit(batchesOf(x, 3))).toJSON(), whole);
  const odd = [...batchesOf(x, 3), skewed(1, 'float32', 1, 6)];
  await fails(() => new Scaler(options).fit(odd), 'invalid-argument', /batch has dims \[1, 6\]/);
});
