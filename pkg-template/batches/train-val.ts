import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { checkDataset, subset, type Dataset } from './dataset.js';
import { DataLoader } from './loader.js';

/**
 * The sizes of the batches and the datasets of `trainValLoaders`.
 *
 * @example
 * ```ts
 * const dataset = { length: 1000, get: (index: number) => index };
 * // A short run, to try out a training loop.
 * const options: TrainValOptions = { batchSize: 8, limitTrain: 80, limitVal: 64 };
 * const { train, val } = trainValLoaders(dataset, dataset, options);
 * console.log(train.length, val.length); // 10, 2
 * ```
 */
export interface TrainValOptions {
  /** The batch size of `train`. Default 16. */
  batchSize?: number;
  /** The batch size of `val` and `trainEval`. Default: 4 times `batchSize`. */
  valBatchSize?: number;
  /** Keeps this many training samples, as `subset` does. */
  limitTrain?: number;
  /** Keeps this many samples in each of `val` and `trainEval`. */
  limitVal?: number;
  /** The seed of the training shuffle. Random by default. */
  seed?: number;
}

/**
 * The loaders of PyTorch-Ignite's ImageNet example. `train` is shuffled and drops a short batch. `trainEval` reads as
 * many training samples as there are for validation, so that the two scores compare. It picks them by
 * `subset(train, val.length, train.length)`, and keeps their augmentations.
 *
 * @example
 * ```ts
 * const numbers = (length: number) => ({ length, get: (index: number) => index });
 * const { train, val, trainEval } = trainValLoaders(numbers(1000), numbers(100));
 * // Training has whole batches of 16. The other two have 100 samples each, in batches of 64.
 * console.log(train.length, val.length, trainEval.length); // 62, 2, 2
 * ```
 */
export function trainValLoaders<T, V>(
  train: Dataset<T>,
  val: Dataset<V>,
  options?: TrainValOptions,
): { train: DataLoader<T>; val: DataLoader<V>; trainEval: DataLoader<T> } {
  checkDataset('train', train);
  checkDataset('val', val);
  const known = checkOptions(options, ['batchSize', 'valBatchSize', 'limitTrain', 'limitVal', 'seed']);
  for (const key of ['batchSize', 'valBatchSize', 'limitTrain', 'limitVal'] as const) {
    const min = key.startsWith('limit') ? 0 : 1;
    if (known[key] !== undefined) checkInteger(`options.${key}`, known[key], min, Number.MAX_SAFE_INTEGER);
  }
  const { batchSize = 16, valBatchSize = 4 * batchSize, limitTrain, limitVal, seed } = known;
  const limited = <S>(dataset: Dataset<S>, limit?: number) => (limit === undefined ? dataset : subset(dataset, limit));
  const trainEval = val.length < train.length ? subset(train, val.length, train.length) : train;
  return {
    train: new DataLoader(limited(train, limitTrain), { batchSize, shuffle: true, dropLast: true, seed }),
    val: new DataLoader(limited(val, limitVal), { batchSize: valBatchSize, seed }),
    trainEval: new DataLoader(limited(trainEval, limitVal), { batchSize: valBatchSize, seed }),
  };
}
