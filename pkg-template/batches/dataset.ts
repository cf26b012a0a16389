import { checkInteger } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { ResultArray } from '../runtime/tensor.js';

/** Samples by index. */
export interface Dataset<T> {
  readonly length: number;
  get(index: number): T | Promise<T>;
}

const MAX_SEED = 2 ** 32 - 1;

/** `torch.randperm(n)` with a CPU generator of that seed. */
export function randperm(n: number, seed: number): ResultArray<'uint32'> {
  return permutation('n', n, seed);
}

/**
 * The first `limit` samples in the order of `randperm`. The seed defaults to `limit`, as in PyTorch-Ignite's example.
 */
export function subset<T>(dataset: Dataset<T>, limit: number, seed?: number): Dataset<T> & { readonly seed: number } {
  checkDataset('dataset', dataset);
  checkInteger('limit', limit, 0, Number.MAX_SAFE_INTEGER);
  // torch's generator, too, keeps only the low 32 bits of a seed.
  const chosen = seed === undefined ? limit >>> 0 : seed;
  const indices = permutation('dataset.length', dataset.length, chosen).slice(0, limit);
  const { length } = indices;
  return { length, seed: chosen, get: (index) => dataset.get(indices[checkInteger('index', index, 0, length - 1)]) };
}

/** @internal `randperm`, for a length that errors call `name`. */
export function permutation(name: string, length: number, seed: number): ResultArray<'uint32'> {
  checkInteger('seed', seed, 0, MAX_SEED);
  return call((core) => core.randperm(name, length, seed));
}

/** @internal Checks for a length and a `get`. */
export function checkDataset(name: string, dataset: Dataset<unknown>): void {
  if (typeof dataset?.get !== 'function') throw mustBe(name, 'an object with a length and a get(index)', dataset);
  checkInteger(`${name}.length`, dataset.length, 0, Number.MAX_SAFE_INTEGER);
}
