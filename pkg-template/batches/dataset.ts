import { checkInteger } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { ResultArray } from '../runtime/tensor.js';

/**
 * Anything that gives samples by index, like a map-style dataset in PyTorch.
 *
 * @example
 * ```ts
 * const squares: Dataset<number> = { length: 3, get: (index) => index ** 2 };
 * for await (const batch of new DataLoader(squares, { batchSize: 3 })) {
 *   console.log(batch); // [0, 1, 4]
 * }
 * ```
 */
export interface Dataset<T> {
  /** The number of samples. */
  readonly length: number;
  /** Gives the sample at an index from 0 to `length - 1`. A loader also says which epoch it is reading. */
  get(index: number, context?: { epoch: number }): T | Promise<T>;
}

const MAX_SEED = 2 ** 32 - 1;

/**
 * `torch.randperm(n)` with a CPU generator of that seed.
 *
 * @example
 * ```ts
 * // torch.randperm(10, generator=torch.Generator().manual_seed(42))
 * console.log(randperm(10, 42)); // 2, 6, 1, 8, 4, 5, 0, 9, 3, 7
 * ```
 */
export function randperm(n: number, seed: number): ResultArray<'uint32'> {
  return permutation('n', n, seed);
}

/**
 * The first `limit` samples in the order of `randperm`. The seed defaults to `limit`, as in PyTorch-Ignite's example.
 *
 * @example
 * ```ts
 * const letters = { length: 10, get: (index: number) => 'abcdefghij'[index] };
 * // randperm(10, 42) starts with 2, 6, 1.
 * const three = subset(letters, 3, 42);
 * console.log(three.length, await three.get(0), await three.get(1)); // 3, 'c', 'g'
 * ```
 */
export function subset<T>(dataset: Dataset<T>, limit: number, seed?: number): Dataset<T> & { readonly seed: number } {
  checkDataset('dataset', dataset);
  checkInteger('limit', limit, 0, Number.MAX_SAFE_INTEGER);
  // torch's generator, too, keeps only the low 32 bits of a seed.
  const chosen = seed === undefined ? limit >>> 0 : seed;
  const indices = permutation('dataset.length', dataset.length, chosen).slice(0, limit);
  const { length } = indices;
  const get: Dataset<T>['get'] = (index, context) =>
    dataset.get(indices[checkInteger('index', index, 0, length - 1)], context);
  return { length, seed: chosen, get };
}

/** @internal `randperm`, for a length that errors call `name`. */
export function permutation(name: string, length: number, seed: number): ResultArray<'uint32'> {
  checkInteger('seed', seed, 0, MAX_SEED);
  return coreWasm.call((core) => core.randperm(name, length, seed));
}

/** @internal Checks for a length and a `get`. */
export function checkDataset(name: string, dataset: Dataset<unknown>): void {
  if (typeof dataset?.get !== 'function') throw mustBe(name, 'an object with a length and a get(index)', dataset);
  checkInteger(`${name}.length`, dataset.length, 0, Number.MAX_SAFE_INTEGER);
}
