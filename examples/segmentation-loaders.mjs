// Training, validation and test loaders for segmentation: random patches to train on, and grids to score on.
import { DataLoader, TileDataset, gridWindows, randomWindows } from 'tensorprep';

/** @import { Raster } from 'tensorprep' */
/** @typedef {{ image: Raster | Raster[], mask: Raster }[]} Split */

/** Call `init()` first. @param {{ train: Split, val: Split, test: Split }} splits */
export function segmentationLoaders(
  { train, val, test },
  { patchSize = 256, batchSize = 64, trainBatches = 512, gridSize = 224, seed = 0 } = {},
) {
  const options = { bands: [0, 1, 2], scale: 1 / 255 };

  // The last window of each row and column is shifted inward, so every pixel is scored and none is padding.
  const gridLoader = (/** @type {Split} */ scenes) => {
    const windows = scenes.flatMap(({ mask }, raster) =>
      gridWindows(mask, { size: gridSize }).map((window) => ({ ...window, raster })),
    );
    return new DataLoader(new TileDataset(scenes, windows, options), { batchSize });
  };

  return {
    /** The loader for one epoch. Each epoch draws new patches, which need no shuffling. @param {number} epoch */
    train(epoch) {
      const draw = { size: patchSize, count: trainBatches * batchSize, seed: (seed + epoch) >>> 0 };
      const windows = randomWindows(
        train.map(({ mask }) => mask),
        draw,
      );
      return new DataLoader(new TileDataset(train, windows, options), { batchSize });
    },
    val: gridLoader(val),
    test: gridLoader(test),
  };
}
