// Every contender starts from a Float32Array in JavaScript's memory and ends with one. Ours and the loops fill an
// array that is reused; tfjs has no way to.
import * as tf from '@tensorflow/tfjs-core';
import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import { BatchNorm2d, Scaler, init } from 'tensorprep';
import { difference } from '../../tests/support/check.mjs';
import { uniform } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';

const EPS = 1e-5;

function input(dims) {
  const count = dims.reduce((product, length) => product * length);
  return { data: uniform(1, count).map((value) => 3 * value + 2), dims, out: new Float32Array(count) };
}

/** Mean and biased variance of `runs` runs in one pass, in f64 and on shifted data, so as exact as ours. */
function moments(data, start, length, runs, stride) {
  const pivot = data[start];
  let sum = 0;
  let squares = 0;
  for (let run = 0; run < runs; run++) {
    for (let i = start + run * stride, end = i + length; i < end; i++) {
      const distance = data[i] - pivot;
      sum += distance;
      squares += distance * distance;
    }
  }
  const count = length * runs;
  return [pivot + sum / count, squares / count - (sum / count) ** 2];
}

function scaleRun(data, out, start, end, gain, offset) {
  for (let i = start; i < end; i++) out[i] = data[i] * gain + offset;
}

function scaleThree(data, out, [a, b, c], [d, e, f]) {
  for (let i = 0; i < data.length; i += 3) {
    out[i] = data[i] * a + d;
    out[i + 1] = data[i + 1] * b + e;
    out[i + 2] = data[i + 2] * c + f;
  }
}

function scaleEach(data, out, gains, offsets) {
  for (let start = 0; start < data.length; start += gains.length) {
    for (let i = 0; i < gains.length; i++) out[start + i] = data[start + i] * gains[i] + offsets[i];
  }
}

function inTfjs(data, dims, compute) {
  // Read outside `tidy`, which would search a returned array for tensors element by element.
  const result = tf.tidy(() => compute(tf.tensor(data, dims)));
  const values = result.dataSync();
  result.dispose();
  return values;
}

/** Races, noting each contender's largest difference from ours. */
function compare(workload, contenders) {
  let ours;
  const note = (result) => {
    if (ours) return `within ${difference(result, ours).largest.toExponential(0)}`;
    ours = result.slice();
  };
  return race(workload, contenders, { rounds: 21, warmUpMs: 300, note });
}

function instanceStandard() {
  const { data, dims, out } = input([32, 128, 626]);
  const [scaler, length] = [new Scaler({ statistic: 'instance' }), dims[1] * dims[2]];
  return compare('instance standard [32,128,626]', {
    tensorprep: () => scaler.transform({ data, dims }, { out }).data,
    'tfjs wasm': () =>
      inTfjs(data, dims, (x) => {
        const centred = tf.sub(x, tf.mean(x, [1, 2], true));
        const variance = tf.div(tf.sum(tf.square(centred), [1, 2], true), length - 1);
        return tf.div(centred, tf.add(tf.sqrt(variance), 1e-8));
      }),
    'JavaScript loop': () => {
      for (let start = 0; start < data.length; start += length) {
        const [mean, variance] = moments(data, start, length, 1, 0);
        const gain = 1 / (Math.sqrt((variance * length) / (length - 1)) + 1e-8);
        scaleRun(data, out, start, start + length, gain, -mean * gain);
      }
      return out;
    },
  });
}

function batchNorm(training) {
  const { data, dims, out } = input([16, 64, 56, 56]);
  const [batch, channels, plane] = [dims[0], dims[1], dims[2] * dims[3]];
  const [weight, bias, mean] = [2, 3, 4].map((seed) => uniform(seed, channels));
  const variance = uniform(5, channels).map((value) => value + 2);
  const layer = new BatchNorm2d(channels).loadStateDict({ weight, bias, running_mean: mean, running_var: variance });
  // tfjs is given its own layout, channels last, since its batchNorm takes no other. The transpose is not timed.
  const last = inTfjs(data, dims, (x) => tf.transpose(x, [0, 2, 3, 1]));
  const lastDims = [batch, dims[2], dims[3], channels];
  const held = [mean, variance, bias, weight].map((values) => tf.tensor1d(values));
  let checked = false;
  return compare(`batch norm, ${training ? 'training' : 'evaluation'} [16,64,56,56]`, {
    tensorprep: () => layer.forward({ data, dims }, { training, out }).data,
    'tfjs wasm': () => {
      const result = inTfjs(last, lastDims, (x) => {
        if (!training) return tf.batchNorm(x, ...held, EPS);
        const found = tf.moments(x, [0, 1, 2]);
        return tf.batchNorm(x, found.mean, found.variance, held[2], held[3], EPS);
      });
      if (checked) return result;
      checked = true;
      return inTfjs(result, lastDims, (y) => tf.transpose(y, [0, 3, 1, 2]));
    },
    'JavaScript loop': () => {
      for (let c = 0; c < channels; c++) {
        const [m, v] = training ? moments(data, c * plane, plane, batch, channels * plane) : [mean[c], variance[c]];
        const gain = weight[c] / Math.sqrt(v + EPS);
        for (let start = c * plane; start < data.length; start += channels * plane) {
          scaleRun(data, out, start, start + plane, gain, bias[c] - m * gain);
        }
      }
      return out;
    },
  });
}

/** Shapes whose neighbouring elements have different statistics, against loops written for just that shape. */
function shortRuns(workload, shape, axes, loop) {
  const { data, dims, out } = input(shape);
  const scaler = new Scaler({ axes }).partialFit({ data, dims });
  const { mean, variance } = scaler.toJSON().state;
  const gains = Float64Array.from(variance, (value) => 1 / (Math.sqrt(value) + 1e-8));
  const offsets = gains.map((gain, i) => -mean[i] * gain);
  return compare(`${workload} [${dims}]`, {
    tensorprep: () => scaler.transform({ data, dims }, { out }).data,
    'JavaScript loop': () => {
      loop(data, out, gains, offsets);
      return out;
    },
  });
}

/** A shape with few values for each statistic, beside as many elements with a statistic for each channel. */
function fewValues(workload, options, shape, axes) {
  const transform = (dims, axes) => {
    const [{ data, out }, scaler] = [input(dims), new Scaler({ ...options, axes })];
    if (!options.statistic) scaler.partialFit({ data, dims }).partialFit({ data: uniform(2, data.length), dims });
    return () => scaler.transform({ data, dims }, { out });
  };
  const usual = transform([shape[0], 3, 224, 224], options.statistic ? [2, 3] : [0, 2, 3]);
  return race(`${workload} [${shape}]`, { tensorprep: transform(shape, axes), 'ours, for each channel': usual });
}

export async function run() {
  await init();
  setWasmPaths('/tests/peers/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  // One thread, like the others.
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await tf.setBackend('wasm'))) throw new Error("tfjs's wasm backend did not start");
  return [
    ...(await instanceStandard()),
    ...(await batchNorm(false)),
    ...(await batchNorm(true)),
    ...(await shortRuns('dataset standard, channels last', [16, 224, 224, 3], [0, 1, 2], scaleThree)),
    ...(await shortRuns('dataset standard, per element', [16, 3, 224, 224], [0], scaleEach)),
    ...(await fewValues('dataset standard, per element', {}, [1, 3, 224, 224], [0])),
    ...(await fewValues('dataset standard, per element', {}, [3, 3, 224, 224], [0])),
    ...(await fewValues('dataset min-max, per element', { normtype: 'minmax' }, [1, 3, 224, 224], [0])),
    ...(await fewValues('instance standard, per pixel', { statistic: 'instance' }, [1, 224, 224, 3], [3])),
  ];
}
