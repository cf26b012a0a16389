import { BatchNorm2d, Preprocessor, Scaler, normalize, presets, toImageData, unstack, type Tensor } from 'tensorprep';
import { UNIT_RANGE } from './pictures.js';

export type Mode = keyof typeof MODES;

interface Step {
  normalised: Tensor;
  /** The numbers that the mode works with, for display. */
  state?: object;
  /** How many frames it has learnt from, if it learns. */
  frames?: number;
}

/** What the modes that learn have learnt in one lesson. */
interface Learnt {
  lesson: string;
  fitted: { scaler: Scaler; frames: number };
  batchNorm: { norm: BatchNorm2d; frames: number };
}

interface Stage {
  picture: ImageData;
  histograms: number[][];
}

interface NormalisedFrame extends Omit<Step, 'normalised'> {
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
  fitted(tensor: Tensor, { fitted }: Learnt): Step {
    const normalised = fitted.scaler.partialFit(tensor).transform(tensor);
    return { normalised, state: fitted.scaler.toNormalize(UNIT_RANGE), frames: ++fitted.frames };
  },
  batchNorm(tensor: Tensor, { batchNorm }: Learnt): Step {
    const normalised = batchNorm.norm.forward(tensor, { training: true });
    return { normalised, state: batchNorm.norm.stateDict(), frames: ++batchNorm.frames };
  },
};

/** It lasts from run to run. The page starts afresh by naming another lesson. */
let learnt: Learnt | undefined;

export async function normaliseFrame(
  frame: VideoFrame,
  { mode, lesson }: { mode: Mode; lesson: string },
): Promise<NormalisedFrame> {
  if (learnt?.lesson !== lesson) {
    const [scaler, norm] = [new Scaler({ axes: [0, 2, 3] }), new BatchNorm2d(3)];
    learnt = { lesson, fitted: { scaler, frames: 0 }, batchNorm: { norm, frames: 0 } };
  }
  const tensor = await new Preprocessor({ ...presets.imagenet, normalize: {} }).run(frame);
  const { normalised, ...rest } = MODES[mode](tensor, learnt);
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
