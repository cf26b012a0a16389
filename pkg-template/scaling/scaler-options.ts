import type { TensorLike } from '../runtime/tensor.js';

/**
 * How a `Scaler` scales. A `null` for `statistic` or `normtype` passes values through.
 *
 * @example
 * ```ts
 * const options: ScalerOptions = { statistic: 'instance', normtype: 'minmax', axes: [0], nodata: -9999 };
 * const heights = { data: Int16Array.of(100, 150, -9999, 300), dims: [4] };
 * console.log(new Scaler(options).transform(heights).data); // about 0, 0.25, -9999, 1
 * ```
 */
export interface ScalerOptions {
  /** Use the statistics of a fit (`'dataset'`, the default), or those of each input itself. */
  statistic?: 'dataset' | 'instance' | null;
  /**
   * `'standard'`, the default, is `(x - mean) / std`, and `'mean'` is `x - mean`. `'minmax'` maps the minimum and the
   * maximum to the ends of `range`, and `'percentile'` two `percentiles`. `'robust'` is `(x - median) / IQR`.
   */
  normtype?: 'standard' | 'mean' | 'minmax' | 'percentile' | 'robust' | null;
  /** The axes to reduce. Default `[1, 2]` for rank 3, and required for any other. A fit always reduces axis 0 too. */
  axes?: readonly number[];
  /** Is added to every divisor, as in DESED. By default nothing is, or 1e-8 with `constant: 'eps'`. */
  eps?: number;
  /**
   * With `'unit'`, a constant (zero-variance) feature is divided by 1 and `eps` is not used, as in scikit-learn. That
   * is the default, unless `eps` is given.
   */
  constant?: 'eps' | 'unit';
  /** The output range of `'minmax'` and `'percentile'`, as scikit-learn's `feature_range`. Default `[0, 1]`. */
  range?: readonly [number, number];
  /** Whether results are clipped to `range`. Default true for `'percentile'`, and false for `'minmax'`. */
  clip?: boolean;
  /** From 0 to 100. Default `[2, 98]` for `'percentile'`, and `[25, 75]` for the spread of `'robust'`. */
  percentiles?: readonly [number, number];
  /**
   * A value, or NaN, that is left out of the statistics and passed through. No real value scales to exactly that. As in
   * GDAL, one that would becomes the next float.
   */
  nodata?: number;
  /**
   * What `transform` makes of `nodata`, instead of passing it through. A `nodata` inside `range`, or within ±10 if
   * there is no range, is then an ordinary scaled value.
   */
  fill?: number;
}

/**
 * What to subtract and what to divide by, as flat lists of one length.
 *
 * @example
 * ```ts
 * // scikit-learn's `mean_` and `scale_`.
 * const statistics: Statistics = { center: [10, 0], scale: Float64Array.of(2, 4) };
 * console.log(Scaler.fromStatistics(statistics).transform({ data: Uint8Array.of(14, 2), dims: [2] }).data); // 2, 0.5
 * ```
 */
export interface Statistics {
  center: ArrayLike<number> | TensorLike;
  /** None may be 0. */
  scale: ArrayLike<number> | TensorLike;
}

/**
 * How `Scaler.fromStatistics` applies its lists.
 *
 * @example
 * ```ts
 * const options: StatisticsOptions = { axis: 0, nodata: 255, fill: 0 };
 * const scaler = Scaler.fromStatistics({ center: [10, 20], scale: [1, 2] }, options);
 * console.log(scaler.transform({ data: Uint8Array.of(11, 255, 24, 26), dims: [2, 1, 2] }).data); // 1, 0, 2, 3
 * ```
 */
export interface StatisticsOptions extends Pick<ScalerOptions, 'nodata' | 'fill'> {
  /** The axis that the lists lie along, counted from the end if it is negative. Default -1. */
  axis?: number;
}
