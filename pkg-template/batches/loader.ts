import { checkSignal, enclosingSignal, withinSignal } from '../runtime/abort.js';
import { checkFlag, checkFunction, checkInteger, checkOptions } from '../runtime/arguments.js';
import { checkSeed } from '../runtime/seed.js';
import { mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength } from '../runtime/lists.js';
import { TimeSlicer } from '../runtime/time-slicer.js';
import { checkDataset, permutation, type Dataset } from './dataset.js';
import { prefetched } from './prefetch.js';
import { stack, type Batch } from './stack.js';

/**
 * How a `DataLoader` reads its dataset.
 *
 * @example
 * ```ts
 * // The second of two workers takes every other sample.
 * const options: LoaderOptions = { batchSize: 3, shard: { index: 1, count: 2 } };
 * for await (const batch of new DataLoader({ length: 6, get: (index) => index }, options)) {
 *   console.log(batch); // [1, 3, 5]
 * }
 * ```
 */
export interface LoaderOptions {
  /** The samples in a batch. Default 1. */
  batchSize?: number;
  /** Whether epoch `e` is in the order of `randperm(n, (seed + e) >>> 0)`. Default false. */
  shuffle?: boolean;
  /** Whether to leave out a last batch that is short. Default false. */
  dropLast?: boolean;
  /** The seed of the shuffle. Random by default, but shuffled shards must be given one, so that they agree. */
  seed?: number;
  /** The batches that are read while the loop works on the current one. Default 2. */
  prefetch?: number;
  /**
   * Reads one of `count` parts: positions `index`, `index + count` and so on, wrapping so that all are equally long.
   */
  shard?: { index: number; count: number };
  /** Stops the reading. The loop then throws the signal's reason. */
  signal?: AbortSignal;
}

/** The options of a loader that makes batches of type `B` from samples of type `T`. */
interface CollatingOptions<T, B> extends LoaderOptions {
  /** Makes a batch of the samples, in place of `stack`. Use it where tensors differ in size. */
  collate?: (samples: T[]) => B | Promise<B>;
}

const MAX_PREFETCH = 1024;

/**
 * Stacked batches of a dataset. Each `for await` loop over it is one epoch.
 *
 * @example
 * ```ts
 * const get = (label: number) => ({ image: { data: new Float32Array(3 * 8 * 8), dims: [3, 8, 8] }, label });
 * for await (const { image, label } of new DataLoader({ length: 10, get }, { batchSize: 4 })) {
 *   console.log(image.dims, label); // first [4, 3, 8, 8], [0, 1, 2, 3]
 * }
 * ```
 */
export class DataLoader<T, B = Batch<T>> implements AsyncIterable<B> {
  readonly #dataset: Dataset<T>;
  readonly #options: Required<Omit<CollatingOptions<T, B>, 'seed' | 'signal'>> & Pick<LoaderOptions, 'signal'>;
  readonly #slicer = new TimeSlicer();
  #epoch = 0;
  #seed?: number;

  /** Takes any `Dataset`, and one whose `get` needs the epoch. */
  constructor(
    dataset: { readonly length: number; get(index: number, context: { epoch: number }): T | Promise<T> },
    options?: CollatingOptions<T, B>,
  ) {
    checkDataset('dataset', dataset);
    const known = checkOptions(options, [
      'batchSize',
      'shuffle',
      'dropLast',
      'seed',
      'prefetch',
      'shard',
      'collate',
      'signal',
    ]);
    const { batchSize = 1, shuffle = false, dropLast = false, seed, prefetch = 2, shard, signal } = known;
    const { collate = (samples: T[]) => stack(samples) as B } = known;
    checkFunction('options.collate', collate);
    checkInteger('options.batchSize', batchSize, 1, Number.MAX_SAFE_INTEGER);
    checkInteger('options.prefetch', prefetch, 0, MAX_PREFETCH);
    checkFlag('options.shuffle', shuffle);
    checkFlag('options.dropLast', dropLast);
    if (shuffle && shard !== undefined && seed === undefined) {
      throw mustBe('options.seed', 'given, so that shuffled shards agree on one order', seed);
    }
    checkSignal(signal);
    this.#dataset = dataset;
    this.#options = { batchSize, shuffle, dropLast, prefetch, shard: checkShard(shard), collate, signal };
    this.#schedule();
    if (seed !== undefined) this.#seed = checkSeed('options.seed', seed);
  }

  /**
   * The seed of epoch 0. A random one is drawn when it is first needed, so a loader may be made before `init`.
   *
   * @example
   * ```ts
   * console.log(new DataLoader({ length: 10, get: (index) => index }, { shuffle: true, seed: 40 }).seed); // 40
   * ```
   */
  get seed(): number {
    return (this.#seed ??= checkSeed('options.seed', undefined));
  }

  /**
   * The batches in an epoch.
   *
   * @example
   * ```ts
   * const dataset = { length: 10, get: (index: number) => index };
   * console.log(new DataLoader(dataset, { batchSize: 4 }).length); // 3
   * console.log(new DataLoader(dataset, { batchSize: 4, dropLast: true }).length); // 2
   * ```
   */
  get length(): number {
    return this.#schedule().batches;
  }

  /**
   * The epoch that the next loop reads, from 0. Starting a loop adds 1; set it to resume or to replay.
   *
   * @example
   * ```ts
   * const loader = new DataLoader({ length: 10, get: (index) => index }, { batchSize: 3, shuffle: true, seed: 40 });
   * // Resume at epoch 2, which is in the order of randperm(10, 42).
   * loader.epoch = 2;
   * for await (const batch of loader) {
   *   console.log(batch, loader.epoch); // first [2, 6, 1], 3
   * }
   * ```
   */
  get epoch(): number {
    return this.#epoch;
  }

  set epoch(epoch: number) {
    this.#epoch = checkInteger('epoch', epoch, 0, 2 ** 32 - 1);
  }

  /**
   * Starts an epoch. Nothing is read before the first batch is asked for, or after the loop is left. Calls of `get`
   * that are pending then finish, and their results and errors are dropped.
   *
   * @example
   * ```ts
   * const batches: number[][] = [];
   * for await (const batch of new DataLoader({ length: 3, get: (i) => i }, { batchSize: 2 })) batches.push(batch);
   * console.log(batches); // [[0, 1], [2]]
   * ```
   */
  [Symbol.asyncIterator](): AsyncGenerator<B, void, undefined> {
    const { batchSize, shuffle, prefetch, shard, collate, signal } = this.#options;
    const { length, samples, batches } = this.#schedule();
    const epoch = this.#epoch;
    const order = shuffle ? permutation('dataset.length', length, (this.seed + epoch) >>> 0) : undefined;
    if (!signal?.aborted) this.#epoch = (epoch + 1) >>> 0;

    const readSignal = signal ?? enclosingSignal();
    const read = async (batch: number) => {
      const pending: (T | Promise<T>)[] = [];
      try {
        for (let i = batch * batchSize; i < Math.min(samples, (batch + 1) * batchSize); i++) {
          signal?.throwIfAborted();
          const position = (shard.index + i * shard.count) % length;
          const index = order ? order[position] : position;
          pending.push(withinSignal(readSignal, () => this.#dataset.get(index, { epoch })));
        }
      } catch (error) {
        // Awaited together with the reads already started, so that none of them is an unhandled rejection.
        pending.push(Promise.reject(error));
      }
      return collate((await Promise.all(pending)) as T[]);
    };
    return prefetched(read, batches, prefetch, this.#slicer, signal);
  }

  /** The dataset's length as it is now, and what this loader reads of it in an epoch. */
  #schedule(): { length: number; samples: number; batches: number } {
    const { batchSize, dropLast, shard } = this.#options;
    const length = checkInteger('dataset.length', this.#dataset.length, 0, Number.MAX_SAFE_INTEGER);
    const shardLength = Math.ceil(length / shard.count);
    const samples = dropLast ? shardLength - (shardLength % batchSize) : shardLength;
    checkLength('a batch of options.batchSize', Math.min(batchSize, samples), limits.BATCH);
    return { length, samples, batches: Math.ceil(samples / batchSize) };
  }
}

function checkShard(shard: LoaderOptions['shard'] = { index: 0, count: 1 }): { index: number; count: number } {
  const known = checkOptions(shard, ['index', 'count'], 'options.shard');
  const count = checkInteger('options.shard.count', known.count, 1, 2 ** 32 - 1);
  return { index: checkInteger('options.shard.index', known.index, 0, count - 1), count };
}
