import type { Normalize, Spec } from '../frames/spec.js';
import type { HeldFit, HeldScaler } from '../generated/core.js';
import { unlessAborted } from '../runtime/abort.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Queue } from '../runtime/queue.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type Borrowed, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { walker, type FitOptions } from './fitting.js';
import { scaleInto, type OutOptions } from './result.js';
import { findEntries, nest, type StateDict, type StateDictOptions } from './state.js';

/** How a `Scaler` scales. A `null` for `statistic` or `normtype` passes values through. */
export interface ScalerOptions {
  /** Use the statistics of a fit (`'dataset'`, the default), or those of each input itself. */
  statistic?: 'dataset' | 'instance' | null;
  /** `(x - mean) / (std + eps)` (`'standard'`, the default), `x - mean`, or `(x - min) / (max - min + eps)`. */
  normtype?: 'standard' | 'mean' | 'minmax' | null;
  /** The axes to reduce. Default `[1, 2]` for rank 3, and required for any other. A fit always reduces axis 0 too. */
  axes?: readonly number[];
  /** Default 1e-8. */
  eps?: number;
  /** A value, or NaN, that is left out of the statistics and passed through unchanged. */
  nodata?: number;
}

/** Rust gives `null` where the fit stays as it is. */
function updated(held: HeldScaler, fit: HeldFit | null): HeldScaler {
  return fit ? { ...held, fit } : held;
}

function extended(held: HeldScaler, batch: Borrowed): HeldScaler {
  const fit = call((core) => core.scalerExtend(held, batch));
  return updated(held, fit);
}

function stateDictKeys({ normtype }: HeldScaler): string[] {
  return normtype === 'minmax' ? ['min', 'max'] : ['mean', 'mean_squared'];
}

/** Scales tensors by the statistics of a dataset or of each instance, as `TorchScaler` of DESED_task does. */
export class Scaler extends Resource {
  /** It is never changed, only replaced, so a call that fails leaves no trace. */
  #held: HeldScaler;
  readonly #queue = new Queue();
  #pendingFits = 0;

  constructor(options: ScalerOptions = {}) {
    super('Scaler');
    this.#held = call((core) => core.scalerNew(options));
  }

  /** Opens what `toJSON` gave, in this release or an earlier one. */
  static fromJSON(json: object): Scaler {
    const scaler = new Scaler();
    scaler.#held = call((core) => core.scalerFromJson(json));
    return scaler;
  }

  /** Replaces the statistics by those of `batches`, if all goes well. Every element counts equally. */
  async fit<Batch>(batches: Iterable<Batch> | AsyncIterable<Batch>, options?: FitOptions<Batch>): Promise<this> {
    let held: HeldScaler = { ...this.#live(), fit: null };
    const { walk, signal } = walker(batches, options);
    const task = async () => {
      const count = await walk((tensor) => (held = extended(held, borrow('batch', tensor))));
      if (!count || (held.hasState && !held.fit)) {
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
    // Only now, when it is too late for an abort to reject the call.
    this.#held = held;
    return this;
  }

  /** Adds one batch to the statistics. */
  partialFit(batch: TensorLike): this {
    const [before, borrowed] = [this.#changeable(), borrow('batch', batch)];
    const held = extended(before, borrowed);
    if (held.hasState && !held.fit && borrowed.dims.includes(0)) {
      throw new TensorprepError('invalid-argument', 'the first batch must hold at least one value, but is empty');
    }
    this.#held = held;
    return this;
  }

  /** Adds the statistics of another scaler with the same options, such as one that a worker sent as JSON. */
  merge(other: Scaler): this {
    const held = this.#changeable();
    if (!isObject(other) || !(#held in other)) throw mustBe('other', 'a Scaler', other);
    const theirs = other.#live();
    const fit = call((core) => core.scalerMerge(held, theirs));
    this.#held = updated(held, fit);
    return this;
  }

  /** Scales a tensor. Dataset statistics broadcast over it as in torch. */
  transform(tensor: TensorLike, options?: OutOptions): TensorResult {
    return this.#apply(tensor, options, false);
  }

  /** Undoes `transform`. Instance statistics are not kept, so it refuses them. */
  inverse(tensor: TensorLike, options?: OutOptions): TensorResult {
    return this.#apply(tensor, options, true);
  }

  /** The one `normalize` that equals that of `fedBy` followed by this scaler, whose statistics must be per channel. */
  toNormalize(fedBy: Spec): Normalize {
    const held = this.#live();
    return call((core) => core.scalerToNormalize(held, fedBy));
  }

  /** Takes `mean` and `mean_squared`, or `min` and `max`. They come without a count, so they cannot be added to. */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const held = this.#changeable();
    const [[first, second]] = findEntries(state, options, held.hasState ? stateDictKeys(held) : []);
    if (held.hasState) this.#held = { ...held, fit: call((core) => core.scalerLoad(held, first, second)) };
    return this;
  }

  /**
   * The statistics as Python's scaler holds them. It is empty unless they are those of a dataset. `toJSON` keeps more
   * digits.
   */
  stateDict(): StateDict {
    const held = this.#live();
    if (!held.hasState) return {};
    const lists = call((core) => core.scalerStateDict(held));
    return Object.fromEntries(stateDictKeys(held).map((key, i) => [key, nest(lists[i], held.fit!.dims)]));
  }

  /** The options and the whole state, fitted or not. */
  toJSON(): object {
    const held = this.#live();
    return call((core) => core.scalerToJson(held));
  }

  override dispose(): void {
    super.dispose();
    this.#held = { ...this.#held, fit: null };
  }

  /** A pending fit would overwrite any change. */
  #changeable(): HeldScaler {
    if (this.#pendingFits) throw new TensorprepError('not-ready', 'a fit is pending on this Scaler; await it first');
    return this.#live();
  }

  #live(): HeldScaler {
    this.checkLive();
    return this.#held;
  }

  #apply(tensor: TensorLike, options: OutOptions | undefined, inverse: boolean): TensorResult {
    const held = this.#live();
    const { out } = checkOptions(options, ['out']);
    const [result] = scaleInto('tensor', tensor, out, (core, input, allocate) =>
      core.scalerTransform(held, input, inverse, allocate),
    );
    // As in torch, statistics with more axes than the tensor give it those too.
    while (result.dims.length < (held.fit?.dims.length ?? 0)) result.dims.unshift(1);
    return result;
  }
}
