import { checkSignal, enclosingSignal, withinSignal } from '../runtime/abort.js';
import { checkFlag, checkInteger, checkOptions, checkSeed } from '../runtime/arguments.js';
import { mustBe } from '../runtime/error.js';
import { MAX_BATCH, checkLength } from '../runtime/lists.js';
import { Pace } from '../runtime/pace.js';
import { checkDataset, permutation, type Dataset } from './dataset.js';
import { prefetched } from './prefetch.js';
import { stack, type Batch } from './stack.js';

/** How a `DataLoader` reads its dataset. */
export interface LoaderOptions {
  /** Default 1. */
  batchSize?: number;
  /** Whether epoch `e` is in the order of `randperm(n, (seed + e) >>> 0)`. Default false. */
  shuffle?: boolean;
  /** Whether to leave out a last batch that is short. Default false. */
  dropLast?: boolean;
  /** Random by default, but shuffled shards need one. */
  seed?: number;
  /** The batches that are read while the loop works on the current one. Default 2. */
  prefetch?: number;
  /** Takes positions `index`, `index + count` and so on, wrapping so that all shards are equally long. */
  shard?: { index: number; count: number };
  /** Stops the reading. The loop then throws the signal's reason. */
  signal?: AbortSignal;
}

const MAX_PREFETCH = 1024;

/** Stacked batches of a dataset. Each `for await` loop over it is one epoch. */
export class DataLoader<T> implements AsyncIterable<Batch<T>> {
  /** The seed of epoch 0. */
  readonly seed: number;
  readonly #dataset: Dataset<T>;
  readonly #options: Required<Omit<LoaderOptions, 'seed' | 'signal'>> & Pick<LoaderOptions, 'signal'>;
  readonly #pace = new Pace();
  #epoch = 0;

  constructor(dataset: Dataset<T>, options?: LoaderOptions) {
    checkDataset('dataset', dataset);
    const known = checkOptions(options, ['batchSize', 'shuffle', 'dropLast', 'seed', 'prefetch', 'shard', 'signal']);
    const { batchSize = 1, shuffle = false, dropLast = false, seed, prefetch = 2, shard, signal } = known;
    checkInteger('options.batchSize', batchSize, 1, Number.MAX_SAFE_INTEGER);
    checkInteger('options.prefetch', prefetch, 0, MAX_PREFETCH);
    checkFlag('options.shuffle', shuffle);
    checkFlag('options.dropLast', dropLast);
    if (shuffle && shard !== undefined && seed === undefined) {
      throw mustBe('options.seed', 'given, so that shuffled shards agree on one order', seed);
    }
    checkSignal(signal);
    this.#dataset = dataset;
    this.#options = { batchSize, shuffle, dropLast, prefetch, shard: checkShard(shard), signal };
    this.#schedule();
    this.seed = checkSeed('options.seed', seed);
  }

  /** The batches in an epoch. */
  get length(): number {
    return this.#schedule().batches;
  }

  /** The epoch that the next loop reads, from 0. Starting a loop adds 1; set it to resume or to replay. */
  get epoch(): number {
    return this.#epoch;
  }

  set epoch(epoch: number) {
    this.#epoch = checkInteger('epoch', epoch, 0, 2 ** 32 - 1);
  }

  /** Starts an epoch. Nothing is read before the first batch is asked for, or after the loop is left. */
  [Symbol.asyncIterator](): AsyncGenerator<Batch<T>, void, undefined> {
    const { batchSize, shuffle, prefetch, shard, signal } = this.#options;
    const { length, samples, batches } = this.#schedule();
    const order = shuffle ? permutation('dataset.length', length, (this.seed + this.#epoch) >>> 0) : undefined;
    if (!signal?.aborted) this.#epoch = (this.#epoch + 1) >>> 0;

    const signalOfReads = signal ?? enclosingSignal();
    const read = async (batch: number) => {
      const pending: (T | Promise<T>)[] = [];
      try {
        for (let i = batch * batchSize; i < Math.min(samples, (batch + 1) * batchSize); i++) {
          signal?.throwIfAborted();
          const position = (shard.index + i * shard.count) % length;
          pending.push(withinSignal(signalOfReads, () => this.#dataset.get(order ? order[position] : position)));
        }
      } catch (error) {
        // Joined to the reads already started, so that their failures are handled too.
        pending.push(Promise.reject(error));
      }
      return stack((await Promise.all(pending)) as T[]);
    };
    return prefetched(read, batches, prefetch, this.#pace, signal);
  }

  /** The dataset's length as it is now, and what this loader reads of it in an epoch. */
  #schedule(): { length: number; samples: number; batches: number } {
    const { batchSize, dropLast, shard } = this.#options;
    const length = checkInteger('dataset.length', this.#dataset.length, 0, Number.MAX_SAFE_INTEGER);
    const share = Math.ceil(length / shard.count);
    const samples = dropLast ? share - (share % batchSize) : share;
    checkLength('a batch of options.batchSize', Math.min(batchSize, samples), MAX_BATCH);
    return { length, samples, batches: Math.ceil(samples / batchSize) };
  }
}

function checkShard(shard: LoaderOptions['shard'] = { index: 0, count: 1 }): { index: number; count: number } {
  const known = checkOptions(shard, ['index', 'count'], 'options.shard');
  const count = checkInteger('options.shard.count', known.count, 1, 2 ** 32 - 1);
  return { index: checkInteger('options.shard.index', known.index, 0, count - 1), count };
}
