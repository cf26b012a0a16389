// Adding batches and other fits to a scaler's statistics.
import type { HeldFit, HeldScaler } from '../generated/core.js';
import { call } from '../runtime/core.js';
import type { Borrowed } from '../runtime/tensor.js';

/** Rust gives `null` where the fit stays as it is. */
function updated(held: HeldScaler, fit: HeldFit | null): HeldScaler {
  return fit ? { ...held, fit } : held;
}

/** @internal */
export function extended(held: HeldScaler, batch: Borrowed, nodata?: number): HeldScaler {
  const fit = call((core) => core.scalerExtend(held, batch, nodata));
  return updated(held, fit);
}

/** @internal */
export function merged(held: HeldScaler, other: HeldScaler): HeldScaler {
  const fit = call((core) => core.scalerMerge(held, other));
  return updated(held, fit);
}

/** A sketch that has more bytes than this for each byte of a batch takes longer to copy than the batch to count. */
const SKETCH_PER_BATCH = 8;

const sketchBytes = ({ fit }: HeldScaler) => fit?.marks.length ?? 0;

/**
 * @internal The fit of one batch after another.
 *
 * Adding to a fit of percentiles copies its whole sketch. So small batches go to a small fit, and fits are merged once
 * they are of like size, as the runs of a merge sort are. Other fits have no sketch, and stay in one piece.
 */
export class RunningFit {
  /** The fits of earlier batches. Each has more than twice the sketch of the next. */
  readonly #earlier: HeldScaler[] = [];
  readonly #batches?: number;
  #latest: HeldScaler;

  /** For this many `batches`, if that is known. */
  constructor(unfitted: HeldScaler, batches?: number) {
    this.#latest = unfitted;
    this.#batches = batches;
  }

  /** A batch may have a `nodata` of its own. */
  add(batch: Borrowed, nodata?: number): void {
    if (!this.#latest.fit) call((core) => core.scalerCheckCapacity(this.#latest, batch, this.#batches));
    const isSmall = sketchBytes(this.#latest) > SKETCH_PER_BATCH * batch.bytes.length;
    const alone = isSmall ? extended({ ...this.#latest, fit: null }, batch, nodata) : undefined;
    // A batch of another shape takes the usual way, to be refused there.
    if (alone?.fit && String(alone.fit.dims) === String(this.#latest.fit!.dims)) {
      this.#earlier.push(this.#latest);
      this.#latest = alone;
    } else {
      this.#latest = extended(this.#latest, batch, nodata);
    }
    this.#mergeWhile((earlier) => sketchBytes(earlier) <= 2 * sketchBytes(this.#latest));
  }

  total(): HeldScaler {
    this.#mergeWhile(() => true);
    return this.#latest;
  }

  #mergeWhile(isDue: (earlier: HeldScaler) => boolean): void {
    while (this.#earlier.length > 0 && isDue(this.#earlier.at(-1)!)) {
      this.#latest = merged(this.#earlier.pop()!, this.#latest);
    }
  }
}
