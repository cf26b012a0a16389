import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { checkDataset, subset, type Dataset } from './dataset.js';
import { DataLoader } from './loader.js';

/** The sizes of the batches and the datasets of `trainValLoaders`. */
export interface TrainValOptions {
  /** Default 16. */
  batchSize?: number;
  /** For `val` and `trainEval`. Default: 4 times `batchSize`. */
  valBatchSize?: number;
  /** Keeps this many training samples, as `subset` does. */
  limitTrain?: number;
  /** The same for `val` and `trainEval`. */
  limitVal?: number;
  /** The seed of the training shuffle. Random by default. */
  seed?: number;
}

/**
 * The loaders of PyTorch-Ignite's ImageNet example. `train` is shuffled and drops a short batch. `trainEval` reads as
 * many training samples as there are for validation, so that the two scores compare.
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
