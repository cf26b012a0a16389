// Adding batches and other fits to a scaler's statistics.
import type { FitState, ScalerState } from '../generated/core.js';
import { coreWasm } from '../runtime/core.js';
import type { Borrowed } from '../runtime/tensor.js';

/** Rust gives `null` where the fit stays as it is. */
function updated(state: ScalerState, fit: FitState | null): ScalerState {
  return fit ? { ...state, fit } : state;
}

/** @internal */
export function extended(state: ScalerState, batch: Borrowed, nodata?: number): ScalerState {
  const fit = coreWasm.call((core) => core.scalerExtend(state, batch, nodata));
  return updated(state, fit);
}

/** @internal */
export function merged(state: ScalerState, other: ScalerState): ScalerState {
  const fit = coreWasm.call((core) => core.scalerMerge(state, other));
  return updated(state, fit);
}

/** Past this ratio of sketch bytes to batch bytes, copying the sketch costs more than sketching the batch. */
const SKETCH_PER_BATCH = 8;

const sketchBytes = ({ fit }: ScalerState) => fit?.sketches.length ?? 0;

/**
 * @internal An incremental fit.
 *
 * Extending a percentile fit copies its whole quantile sketch. So small batches start a new fit, and fits are merged
 * once they are of similar size, as the runs of a merge sort are. Other fits have no sketch, and stay in one piece.
 */
export class RunningFit {
  /** A stack of earlier fits. The sketch of each is more than twice as large as that of the next. */
  readonly #earlier: ScalerState[] = [];
  readonly #batches?: number;
  #latest: ScalerState;

  /** For this many `batches`, if that is known. */
  constructor(unfitted: ScalerState, batches?: number) {
    this.#latest = unfitted;
    this.#batches = batches;
  }

  /** A batch may have a `nodata` of its own. */
  add(batch: Borrowed, nodata?: number): void {
    if (!this.#latest.fit) coreWasm.call((core) => core.scalerCheckCapacity(this.#latest, batch, this.#batches));
    const isSmall = sketchBytes(this.#latest) > SKETCH_PER_BATCH * batch.bytes.length;
    const alone = isSmall ? extended({ ...this.#latest, fit: null }, batch, nodata) : undefined;
    // A batch of another shape goes to the latest fit, which refuses it.
    if (alone?.fit && String(alone.fit.dims) === String(this.#latest.fit!.dims)) {
      this.#earlier.push(this.#latest);
      this.#latest = alone;
    } else {
      this.#latest = extended(this.#latest, batch, nodata);
    }
    this.#mergeWhile((earlier) => sketchBytes(earlier) <= 2 * sketchBytes(this.#latest));
  }

  total(): ScalerState {
    this.#mergeWhile(() => true);
    return this.#latest;
  }

  #mergeWhile(isDue: (earlier: ScalerState) => boolean): void {
    while (this.#earlier.length > 0 && isDue(this.#earlier.at(-1)!)) {
      this.#latest = merged(this.#earlier.pop()!, this.#latest);
    }
  }
}
