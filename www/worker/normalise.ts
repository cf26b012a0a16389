import { BatchNorm2d, Preprocessor, Scaler, normalize, presets, toImageData, unstack, type Tensor } from 'tensorprep';
import { UNIT_RANGE } from './pictures.js';

export type Mode = keyof typeof MODES;

interface Step {
  normalised: Tensor;
  /** The numbers that the mode works with, for display. */
  state?: object;
  /** What it has learnt, as JSON. The page hands that back with the next frame, so it ends with the run. */
  learnt?: object;
}

export interface Stage {
  picture: ImageData;
  histograms: number[][];
}

export interface NormalisedFrame extends Omit<Step, 'normalised'> {
  before: Stage;
  after: Stage;
}

const BINS = 48;
/** Draws -2.5 as black, and 2.5 as white. */
const AROUND_ZERO = { normalize: { mean: 0.5, std: 0.2 } };

const MODES = {
  constants(tensor: Tensor): Step {
    return { normalised: normalize(tensor, presets.imagenet.normalize), state: presets.imagenet.normalize };
  },
  instance(tensor: Tensor): Step {
    return { normalised: new Scaler({ statistic: 'instance', axes: [2, 3] }).transform(tensor) };
  },
  fitted(tensor: Tensor, learnt?: object): Step {
    const scaler = learnt ? Scaler.fromJSON(learnt) : new Scaler({ axes: [0, 2, 3] });
    const normalised = scaler.partialFit(tensor).transform(tensor);
    return { normalised, state: scaler.toNormalize(UNIT_RANGE), learnt: scaler.toJSON() };
  },
  batchNorm(tensor: Tensor, learnt?: object): Step {
    const norm = learnt ? BatchNorm2d.fromJSON(learnt) : new BatchNorm2d(3);
    return { normalised: norm.forward(tensor, { training: true }), state: norm.stateDict(), learnt: norm.toJSON() };
  },
};

export async function normaliseFrame(input: {
  frame: VideoFrame;
  mode: Mode;
  learnt?: object;
}): Promise<NormalisedFrame> {
  const tensor = await new Preprocessor({ ...presets.imagenet, normalize: {} }).run(input.frame);
  const { normalised, ...rest } = MODES[input.mode](tensor, input.learnt);
  return {
    before: { picture: toImageData(tensor, UNIT_RANGE), histograms: histograms(tensor, 0, 1) },
    after: { picture: toImageData(normalised, AROUND_ZERO), histograms: histograms(normalised, -4, 4) },
    ...rest,
  };
}

function histograms(batch: Tensor, low: number, high: number): number[][] {
  return unstack(unstack(batch)[0]).map(({ data }) => {
    const counts = Array<number>(BINS).fill(0);
    for (const value of data as Float32Array) {
      counts[Math.max(0, Math.min(BINS - 1, Math.floor(((value - low) / (high - low)) * BINS)))]++;
    }
    return counts;
  });
}
