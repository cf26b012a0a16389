import { BatchNorm2d, Preprocessor, Scaler, normalize, presets, toImageData, unstack, type Tensor } from 'tensorprep';

export type Mode = 'constants' | 'instance' | 'fitted' | 'batchNorm';

const BINS = 48;

function create() {
  return {
    prep: new Preprocessor({ ...presets.imagenet, normalize: {} }),
    instance: new Scaler({ statistic: 'instance', axes: [2, 3] }),
    fitted: new Scaler({ axes: [0, 2, 3] }),
    batchNorm: new BatchNorm2d(3),
  };
}

let objects: ReturnType<typeof create> | undefined;

export function reset(): void {
  objects = undefined;
}

export async function run(frame: VideoFrame, mode: Mode) {
  const { prep, instance, fitted, batchNorm } = (objects ??= create());
  const tensor = await prep.run(frame).finally(() => frame.close());
  const modes: Record<Mode, () => [Tensor, object?]> = {
    constants: () => [normalize(tensor, presets.imagenet.normalize!), presets.imagenet.normalize],
    instance: () => [instance.transform(tensor)],
    fitted: () => [fitted.partialFit(tensor).transform(tensor), fitted.toNormalize({ normalize: {} })],
    batchNorm: () => [batchNorm.forward(tensor, { training: true }), batchNorm.stateDict()],
  };
  const [normalised, state] = modes[mode]();
  return {
    before: { picture: toImageData(tensor, { normalize: {} }), histograms: histograms(tensor, 0, 1) },
    after: {
      picture: toImageData(normalised, { normalize: { mean: 0.5, std: 0.2 } }),
      histograms: histograms(normalised, -4, 4),
    },
    state,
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
