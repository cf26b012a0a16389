import { coreWasm } from '../runtime/core.js';
import { Destination, borrowNumbers, type ResultArray } from '../runtime/tensor.js';

/**
 * Which boxes `mergeBoxes` takes for one object, and what it keeps of them. The defaults are `batched_nms` at 0.5.
 *
 * @example
 * ```ts
 * // SAHI's defaults. A window's edge cut the second box short.
 * const options: MergeOptions = { metric: 'ios', merge: true };
 * console.log(mergeBoxes([10, 10, 50, 30, 0.75, 0, 40, 10, 52, 30, 0.5, 0], options)); // 10, 10, 52, 30, 0.75, 0
 * ```
 */
export interface MergeOptions {
  /** The shared area over that of the union (`'iou'`, the default), or over that of the smaller box (`'ios'`). */
  metric?: 'iou' | 'ios';
  /**
   * The overlap at which two boxes match, from 0 to 1. Default 0.5. As in `batched_nms`, the overlap must exceed it
   * with the default `metric` and `merge`. Otherwise it need only reach it, as in SAHI.
   */
  threshold?: number;
  /** Whether the best box grows to hold those that match it, as in SAHI. By default they are dropped. */
  merge?: boolean;
}

/**
 * Non-maximum suppression: keeps the best of the overlapping boxes of each class, by descending score. `records` and
 * the result have six numbers for each box: `x0, y0, x1, y1, score, class`.
 *
 * @example
 * ```ts
 * const found = [0, 0, 10, 10, 0.5, 3, 1, 0, 11, 10, 0.75, 3];
 * console.log(mergeBoxes(found)); // 1, 0, 11, 10, 0.75, 3
 * ```
 */
export function mergeBoxes(records: ArrayLike<number>, options: MergeOptions = {}): ResultArray<'float32'> {
  const borrowed = borrowNumbers('records', records);
  const kept = new Destination('float32');
  coreWasm.call((core) => core.mergeBoxes(borrowed, options, kept.allocate));
  return kept.result.data;
}
