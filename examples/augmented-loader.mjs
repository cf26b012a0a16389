// A training loader whose images, masks and boxes are augmented together: anew in each epoch, and alike for each seed.
import { DataLoader, SampleTransform, normalize, stack } from 'tensorprep';

/** @import { Dataset, TensorLike, Transformed } from 'tensorprep' */
/** @typedef {{ image: TensorLike, mask: TensorLike, boxes: number[], labels: number[] }} Sample */

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };

/** Call `init()` first. @param {Dataset<Sample>} samples whose images are `[3, H, W]` of uint8, in any size */
export function augmentedLoader(samples, { side = 512, batchSize = 8, seed = 0 } = {}) {
  const transform = new SampleTransform({
    crop: { width: side, height: side, scale: [0.25, 1] },
    flip: 'horizontal',
    colorJitter: { brightness: 0.4, contrast: 0.4, saturation: 0.4, hue: 0.1 },
    seed,
  });
  return new DataLoader(
    // Reads may finish in any order, so each draw is tied to its sample and its epoch.
    {
      length: samples.length,
      get: async (index, { epoch }) => transform.run(await samples.get(index), { epoch, index }),
    },
    { batchSize, shuffle: true, seed, collate },
  );
}

/** Each image has its own number of boxes, so those stay in a list. @param {Transformed<Sample>[]} samples */
function collate(samples) {
  return {
    images: normalize(stack(samples.map(({ image }) => image)), IMAGENET),
    masks: stack(samples.map(({ mask }) => mask)),
    targets: samples.map(({ boxes, labels }) => ({ boxes, labels })),
  };
}
