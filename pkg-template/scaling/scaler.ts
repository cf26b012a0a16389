import type { Normalize, Spec } from '../frames/spec.js';
import { unlessAborted } from '../runtime/abort.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Queue } from '../runtime/queue.js';
import { Resource } from '../runtime/resource.js';
import { borrow, bytesOf, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { walker, type FitOptions } from './fitting.js';
import { prepare, type OutOptions } from './result.js';
import { nest, pickEntries, plain, type StateDict, type StateDictOptions } from './state.js';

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

/** `scaler::Fit`. */
interface Fit {
  dims: number[];
  counted: boolean;
  summaries: Float64Array;
}

/** All that a scaler is. It is never changed, only replaced, so a call that fails leaves no trace. */
interface Held {
  options: { normtype: ScalerOptions['normtype'] };
  hasState: boolean;
  fit?: Fit;
  bytes: Uint8Array;
}

function withFit(held: Omit<Held, 'bytes'>, fit: Fit | null | undefined): Held {
  return { ...held, fit: fit ?? undefined, bytes: fit ? bytesOf(fit.summaries) : new Uint8Array() };
}

function create(from: unknown, saved: boolean): Held {
  const held = call((core) => core.scalerNew(from, saved));
  return withFit(held, held.fit);
}

/** Rust gives `null` where the fit stays as it is. */
function updated(held: Held, fit: Fit | null): Held {
  return fit ? withFit(held, fit) : held;
}

function extended(held: Held, batch: TensorLike): Held {
  const { header, bytes } = borrow('batch', batch);
  const fit = call((core) => core.scalerExtend(held, header, bytes));
  return updated(held, fit);
}

/** Scales tensors by the statistics of a dataset or of each instance, as `TorchScaler` of DESED_task does. */
export class Scaler extends Resource {
  #held: Held;
  readonly #queue = new Queue();
  #pendingFits = 0;

  constructor(options: ScalerOptions = {}) {
    super('Scaler');
    this.#held = create(options, false);
  }

  /** Opens what `toJSON` gave, in this release or an earlier one. */
  static fromJSON(json: object): Scaler {
    const scaler = new Scaler();
    scaler.#held = create(json, true);
    return scaler;
  }

  /** Replaces the statistics by those of `batches`, if all goes well. Every element counts equally. */
  async fit<Batch>(batches: Iterable<Batch> | AsyncIterable<Batch>, options?: FitOptions<Batch>): Promise<this> {
    let held = withFit(this.#live(), null);
    const walk = walker(batches, options);
    const task = async () => {
      const count = await walk((tensor) => (held = extended(held, tensor)));
      if (!count || (held.hasState && !held.fit)) {
        const found = count ? 'is empty or all nodata' : 'is empty';
        throw new TensorprepError('invalid-argument', `batches must hold at least one value to fit, but ${found}`);
      }
    };
    const { signal } = options ?? {};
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
    const held = extended(this.#changeable(), batch);
    if (held.hasState && !held.fit && batch.dims.includes(0)) {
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
    return plain(call((core) => core.scalerToNormalize(held, fedBy)));
  }

  /** Takes `mean` and `mean_squared`, or `min` and `max`. They come without a count, so they cannot be added to. */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const held = this.#changeable();
    const keys = held.options.normtype === 'minmax' ? ['min', 'max'] : ['mean', 'mean_squared'];
    const [entries, prefix] = pickEntries(state, options, held.hasState ? keys : []);
    const fit = call((core) => core.scalerLoad(held, entries, prefix));
    this.#held = updated(held, fit);
    return this;
  }

  /**
   * The statistics as Python's scaler holds them. It is empty unless they are those of a dataset. `toJSON` keeps more
   * digits.
   */
  stateDict(): StateDict {
    const held = this.#live();
    const saved: { dims: number[]; entries: Record<string, Float64Array> } | null = call((core) =>
      core.scalerSave(held, false),
    );
    if (!saved) return {};
    return Object.fromEntries(Object.entries(saved.entries).map(([key, values]) => [key, nest(values, saved.dims)]));
  }

  /** The options and the whole state, fitted or not. */
  toJSON(): object {
    const held = this.#live();
    return plain(call((core) => core.scalerSave(held, true)));
  }

  override dispose(): void {
    super.dispose();
    this.#held = withFit(this.#held, null);
  }

  /** A pending fit would overwrite any change. */
  #changeable(): Held {
    if (this.#pendingFits) throw new TensorprepError('not-ready', 'a fit is pending on this Scaler; await it first');
    return this.#live();
  }

  #live(): Held {
    this.checkLive();
    return this.#held;
  }

  #apply(tensor: TensorLike, options: OutOptions | undefined, inverse: boolean): TensorResult {
    const held = this.#live();
    const { header, bytes, result, output } = prepare('tensor', tensor, checkOptions(options, ['out']).out);
    call((core) => core.scalerTransform(held, header, bytes, inverse, output));
    while (result.dims.length < (held.fit?.dims.length ?? 0)) result.dims.unshift(1);
    return result;
  }
}
