import type { Normalize, Spec } from '../frames/spec.js';
import type { ScalerState } from '../generated/core.js';
import { unlessAborted } from '../runtime/abort.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Queue } from '../runtime/queue.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import type { Raster } from '../tiles/types.js';
import { batchLoop, type Batches, type FitOptions } from './fitting.js';
import { fitInput } from './raster-fit.js';
import { RunningFit, extended, merged } from './running-fit.js';
import { scaleInto, type OutOptions } from './result.js';
import type { ScalerOptions, Statistics, StatisticsOptions } from './scaler-options.js';
import { findEntries, nest, toEntry, type StateDict, type StateDictOptions } from './state.js';

function hasState({ stateDictKeys }: ScalerState): boolean {
  return stateDictKeys.length > 0;
}

/**
 * Scales tensors by the statistics of a dataset or of each instance, as DESED's `TorchScaler` and scikit-learn's do.
 *
 * @example
 * ```ts
 * // The mean is 20 and the standard deviation is 10.
 * const scaler = await new Scaler({ axes: [0] }).fit([{ data: Float32Array.of(10, 30), dims: [2] }]);
 * console.log(scaler.transform({ data: Float32Array.of(0, 20, 50), dims: [3] }).data); // about -2, 0, 3
 * ```
 */
export class Scaler extends Resource {
  /** Immutable, and replaced only on success, so a call that fails changes nothing. */
  #state: ScalerState;
  /** The options as they were given, without those that the fit of a raster adds. */
  #unfitted: ScalerState;
  readonly #queue = new Queue();
  #pendingFits = 0;

  constructor(options: ScalerOptions = {}) {
    super('Scaler');
    this.#state = this.#unfitted = coreWasm.call((core) => core.scalerNew(options));
  }

  static #of(state: ScalerState): Scaler {
    const scaler = new Scaler();
    scaler.#state = state;
    scaler.#unfitted = { ...state, fit: null };
    return scaler;
  }

  /**
   * Opens what `toJSON` gave, in this release or an earlier one.
   *
   * @example
   * ```ts
   * const fitted = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(10, 30), dims: [2] });
   * const restored = Scaler.fromJSON(JSON.parse(JSON.stringify(fitted)));
   * console.log(restored.stateDict().mean); // [20]
   * ```
   */
  static fromJSON(json: object): Scaler {
    return Scaler.#of(coreWasm.call((core) => core.scalerFromJson(json)));
  }

  /**
   * A scaler that gives `(x - center) / scale` along one axis, for a tensor of any rank.
   *
   * From scikit-learn, pass `mean_` or `center_`, and `scale_`. The `scale_` of a `MinMaxScaler` multiplies, so there
   * pass `-min_ / scale_` and `1 / scale_`. The result is a `'robust'` scaler, so a `fit` would replace its lists by
   * medians and quartiles.
   *
   * @example
   * ```ts
   * const perChannel = Scaler.fromStatistics({ center: [100, 50], scale: [10, 25] }, { axis: -3 });
   * console.log(perChannel.transform({ data: Uint8Array.of(120, 100), dims: [1, 2, 1, 1] }).data); // 2, 2
   * ```
   */
  static fromStatistics(statistics: Statistics, options: StatisticsOptions = {}): Scaler {
    if (!isObject(statistics)) throw mustBe('statistics', 'an object with a center and a scale', statistics);
    const center = toEntry('statistics.center', statistics.center);
    const scale = toEntry('statistics.scale', statistics.scale);
    return Scaler.#of(coreWasm.call((core) => core.scalerFromStatistics(center, scale, options)));
  }

  /**
   * Replaces the statistics by those of `batches`, if all goes well. Every element counts equally. A raster, or a list
   * of rasters with the same bands, gets a statistic for each band, and `nodata` is left out.
   *
   * While it is pending, `partialFit`, `merge` and `loadStateDict` are `'not-ready'`. A scaler that uses no dataset
   * statistics ignores what it is given. If a feature had only `nodata`, then scaling a real value of it is
   * `'not-fitted'`, and so are `stateDict` and `toNormalize`.
   *
   * @example
   * ```ts
   * const dataset = { length: 5, get: (i: number) => ({ image: { data: Float32Array.of(i), dims: [1, 1, 1] } }) };
   * // One mean and one standard deviation for each channel of [B, C, H, W].
   * const scaler = await new Scaler({ axes: [0, 2, 3] }).fit(new DataLoader(dataset, { batchSize: 2 }));
   * console.log(scaler.transform(dataset.get(2).image).data); // about 0
   * ```
   */
  fit<Batch>(batches: Iterable<Batch> | AsyncIterable<Batch>, options?: FitOptions<Batch>): Promise<this>;
  fit(rasters: Raster | readonly Raster[], options?: FitOptions<TensorLike>): Promise<this>;
  async fit(data: Batches<TensorLike> | Raster | readonly Raster[], options?: FitOptions<TensorLike>): Promise<this> {
    this.checkLive();
    const input = fitInput(this.#unfitted, data);
    const { forEach, total, signal } = batchLoop(input.batches, options);
    let state = input.state;
    const task = async () => {
      const running = new RunningFit(state, total);
      const count = await forEach((tensor) => running.add(borrow('batch', tensor), input.nodata));
      state = running.total();
      if (!count || (hasState(state) && !state.fit)) {
        const found = count ? 'is empty or all nodata' : 'is empty';
        throw new TensorprepError('invalid-argument', `batches must hold at least one value to fit, but ${found}`);
      }
    };
    this.#pendingFits++;
    try {
      // An abort also reaches a fit that is still waiting for an earlier one.
      await unlessAborted(signal, () => this.#queue.add(task));
    } finally {
      this.#pendingFits--;
    }
    // The state changes only here, once an abort can no longer reject the call.
    this.#state = state;
    return this;
  }

  /**
   * Adds one batch to the statistics.
   *
   * @example
   * ```ts
   * const scaler = new Scaler({ normtype: 'minmax', axes: [0] });
   * scaler.partialFit({ data: Float32Array.of(3, 5), dims: [2] });
   * scaler.partialFit({ data: Float32Array.of(9), dims: [1] });
   * console.log(scaler.stateDict()); // { min: [3], max: [9] }
   * ```
   */
  partialFit(batch: TensorLike): this {
    const [before, borrowed] = [this.#stateForUpdate(), borrow('batch', batch)];
    coreWasm.call((core) => core.scalerCheckPartialCapacity(before, borrowed));
    const state = extended(before, borrowed);
    if (hasState(state) && !state.fit && borrowed.dims.includes(0)) {
      throw new TensorprepError('invalid-argument', 'the first batch must hold at least one value, but is empty');
    }
    this.#state = state;
    return this;
  }

  /**
   * Adds the statistics of another scaler with the same options, such as one that a worker sent as JSON. Only
   * `statistic`, `normtype`, `axes` and `nodata` must agree, and this scaler keeps its other options.
   *
   * @example
   * ```ts
   * const first = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(1, 2, 3), dims: [3] });
   * const second = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(10), dims: [1] });
   * console.log(first.merge(second).stateDict().mean); // [4]
   * ```
   */
  merge(other: Scaler): this {
    const state = this.#stateForUpdate();
    if (!isObject(other) || !(#state in other)) throw mustBe('other', 'a Scaler', other);
    this.#state = merged(state, other.#live());
    return this;
  }

  /**
   * Scales a tensor. Dataset statistics broadcast over it as in torch. So with statistics of `[1, 13, 1, 1]`, an
   * input of `[13, h, w]` gives `[1, 13, h, w]`. An axis of length 1 where the statistics have more is refused. The
   * first call caches 24 bytes for each statistic, and so does the first of `inverse`.
   *
   * @example
   * ```ts
   * // Instance statistics need no fit. Here each row is centred on its own mean.
   * const scaler = new Scaler({ statistic: 'instance', normtype: 'mean', axes: [1] });
   * console.log(scaler.transform({ data: Float32Array.of(1, 3, 10, 30), dims: [2, 2] }).data); // -1, 1, -10, 10
   * ```
   */
  transform(tensor: TensorLike, options?: OutOptions): TensorResult {
    return this.#apply(tensor, options, false);
  }

  /**
   * Undoes `transform`. Instance statistics are not kept, so it refuses them.
   *
   * @example
   * ```ts
   * const scaler = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(10, 30), dims: [2] });
   * const prediction = { data: Float32Array.of(0, 1.5), dims: [2] };
   * console.log(scaler.inverse(prediction).data); // about 20, 35
   * ```
   */
  inverse(tensor: TensorLike, options?: OutOptions): TensorResult {
    return this.#apply(tensor, options, true);
  }

  /**
   * Folds this scaler into a spec. The result replaces the `normalize` of `fedBy`, and does the work of both in one
   * step. The statistics must be per channel.
   *
   * @example
   * ```ts
   * const spec = { color: 'gray', normalize: {} } satisfies Spec;
   * const frame: Pixels = { data: Uint8Array.of(50, 150), width: 2, height: 1, channels: 1 };
   * const scaler = new Scaler({ axes: [0, 2, 3] }).partialFit(new Preprocessor(spec).runSync(frame));
   * const fused = new Preprocessor({ ...spec, normalize: scaler.toNormalize(spec) });
   * console.log(fused.runSync(frame).data); // about -1, 1
   * ```
   */
  toNormalize(fedBy: Spec): Normalize {
    const state = this.#live();
    return coreWasm.call((core) => core.scalerToNormalize(state, fedBy));
  }

  /**
   * Loads `mean` and `mean_squared`, `min` and `max`, or for `'robust'` `center` and `scale`. A state dict has no count
   * of values, so `partialFit` and `merge` cannot add to what was loaded. Without `axes`, the scaler broadcasts along
   * each axis of length 1.
   *
   * @example
   * ```ts
   * // The variance is 500 - 20², so the standard deviation is 10.
   * const scaler = new Scaler().loadStateDict({ mean: [20], mean_squared: [500] });
   * console.log(scaler.transform({ data: Float32Array.of(40), dims: [1] }).data); // about 2
   * ```
   */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const old = this.#stateForUpdate();
    const [[first, second]] = findEntries(state, options, old.stateDictKeys);
    if (hasState(old)) this.#state = { ...old, fit: coreWasm.call((core) => core.scalerLoad(old, first, second)) };
    return this;
  }

  /**
   * The statistics as Python's scaler holds them. The result is empty unless `statistic` is `'dataset'`. `toJSON` keeps
   * more digits.
   *
   * @example
   * ```ts
   * const scaler = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(10, 30), dims: [2] });
   * console.log(scaler.stateDict()); // { mean: [20], mean_squared: [500] }
   * ```
   */
  stateDict(): StateDict {
    const state = this.#live();
    if (!hasState(state)) return {};
    const lists = coreWasm.call((core) => core.scalerStateDict(state));
    return Object.fromEntries(state.stateDictKeys.map((key, i) => [key, nest(lists[i], state.fit!.dims)]));
  }

  /**
   * The options and the whole state, fitted or not.
   *
   * @example
   * ```ts
   * const scaler = new Scaler({ axes: [0] }).partialFit({ data: Float32Array.of(10, 30), dims: [2] });
   * // Unlike a state dict it keeps the count, so the copy can go on fitting.
   * const copy = Scaler.fromJSON(scaler.toJSON()).partialFit({ data: Float32Array.of(50, 70), dims: [2] });
   * console.log(copy.stateDict().mean); // [40]
   * ```
   */
  toJSON(): object {
    const state = this.#live();
    return coreWasm.call((core) => core.scalerToJson(state));
  }

  override dispose(): void {
    super.dispose();
    this.#state = { ...this.#state, fit: null };
  }

  /** The state, for a call that will change it. That is refused during a fit, which would overwrite the change. */
  #stateForUpdate(): ScalerState {
    if (this.#pendingFits) throw new TensorprepError('not-ready', 'a fit is pending on this Scaler; await it first');
    return this.#live();
  }

  #live(): ScalerState {
    this.checkLive();
    return this.#state;
  }

  #apply(tensor: TensorLike, options: OutOptions | undefined, inverse: boolean): TensorResult {
    const state = this.#live();
    const { out } = checkOptions(options, ['out']);
    const [result] = scaleInto('tensor', tensor, out, (core, input, allocate) =>
      core.scalerTransform(state, input, inverse, allocate),
    );
    // As in torch, broadcasting to statistics of a higher rank adds leading axes.
    while (result.dims.length < (state.fit?.dims.length ?? 0)) result.dims.unshift(1);
    return result;
  }
}
