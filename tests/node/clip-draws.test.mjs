// 20,000 seeded draws against the distributions that V-JEPA 2's code defines, simulated here with another generator.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { VideoTransform, init } from 'tensorprep';
import { draws } from '../support/seeded.mjs';

await init();
const [COUNT, FRAME] = [20_000, { width: 1280, height: 720 }];
const transform = new VideoTransform({ randAugment: true, motionShift: true, eraseProbability: 0.25, seed: 11 });
const drawn = Array.from({ length: COUNT }, () => transform.sample(FRAME));
const random = draws(12);
const between = (low, high) => low + (high - low) * random.real();

function hasRate(what, hits, total, rate) {
  const bound = 4 * Math.sqrt((rate * (1 - rate)) / total);
  assert.ok(Math.abs(hits / total - rate) < bound, `${what}: ${hits / total}, not ${rate}`);
}

/** The two-sample Kolmogorov-Smirnov test at a level of 0.0001. */
function sameDistribution(what, a, b) {
  const steps = [...a.map((value) => [value, 1 / a.length]), ...b.map((value) => [value, -1 / b.length])];
  steps.sort(([x], [y]) => x - y);
  let [gap, largest] = [0, 0];
  for (const [i, [value, step]] of steps.entries()) {
    gap += step;
    if (steps[i + 1]?.[0] !== value) largest = Math.max(largest, Math.abs(gap));
  }
  assert.ok(largest < 2.23 * Math.sqrt(1 / a.length + 1 / b.length), `${what} differs by ${largest}`);
}

function simulatedBox(bounds, share, ratio, attempts, slack) {
  for (let i = 0; i < attempts; i++) {
    const [area, r] = [between(...share) * bounds.width * bounds.height, Math.exp(between(...ratio.map(Math.log)))];
    const [width, height] = [Math.round(Math.sqrt(area * r)), Math.round(Math.sqrt(area / r))];
    if (width <= bounds.width - slack && height <= bounds.height - slack) {
      return {
        x: random.integer(0, bounds.width - width),
        y: random.integer(0, bounds.height - height),
        width,
        height,
      };
    }
  }
  return { x: 160, y: 0, width: 960, height: 720 };
}

function sameBoxes(what, ours, simulate) {
  const theirs = Array.from({ length: COUNT }, simulate);
  const measures = { area: (b) => b.width * b.height, ratio: (b) => b.width / b.height, x: (b) => b.x, y: (b) => b.y };
  for (const [name, measure] of Object.entries(measures))
    sameDistribution(`${what} ${name}`, ours.map(measure), theirs.map(measure));
}

test('crop boxes, with their fallback', () => {
  for (const key of ['crop', 'cropEnd']) {
    sameBoxes(
      key,
      drawn.map((params) => params[key]),
      () => simulatedBox(FRAME, [0.3, 1], [3 / 4, 4 / 3], 10, 0),
    );
  }
  assert.deepEqual(transform.sample({ width: 30, height: 1000 }).crop, { x: 0, y: 480, width: 30, height: 40 });
});

test('flips and erased boxes', () => {
  hasRate('flips', drawn.filter((params) => params.flip).length, COUNT, 0.5);
  const boxes = drawn.flatMap((params) => params.erase ?? []);
  hasRate('erasures', boxes.length, COUNT, 0.25);
  sameBoxes('erase', boxes, () => simulatedBox({ width: 224, height: 224 }, [0.02, 1 / 3], [0.3, 1 / 0.3], 100, 1));
});

test('the number, choice and magnitude of operations', () => {
  for (const [count, ways] of [1, 4, 6, 4, 1].entries()) {
    hasRate(`${count} operations`, drawn.filter(({ ops }) => ops.length === count).length, COUNT, ways / 16);
  }
  const level = () => 0.7 + 0.05 * Math.sqrt(-2 * Math.log(1 - random.real())) * Math.cos(between(0, 2 * Math.PI));
  const signed = (most) => () => level() * random.pick([-most, most]);
  const factor = () => 1 + signed(0.9)();
  const simulations = {
    autoContrast: null,
    equalize: null,
    invert: null,
    rotate: signed(30),
    posterize: () => 4 - Math.trunc(level() * 4),
    solarize: () => 256 - Math.trunc(level() * 256),
    solarizeAdd: () => Math.trunc(level() * 110),
    color: factor,
    contrast: factor,
    brightness: factor,
    sharpness: factor,
    shearX: signed(0.3),
    shearY: signed(0.3),
    translateX: signed(0.45 * FRAME.width),
    translateY: signed(0.45 * FRAME.height),
  };
  const steps = drawn.flatMap(({ ops }) => ops);
  for (const [op, simulate] of Object.entries(simulations)) {
    const args = steps.filter((step) => step.op === op).map((step) => step.arg);
    hasRate(op, args.length, steps.length, 1 / 15);
    if (simulate) sameDistribution(op, args, Array.from({ length: COUNT }, simulate));
    else assert.ok(args.every((arg) => arg === undefined));
  }
});
