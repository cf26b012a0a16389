import { deepEqual } from '../frames/planner.js';
import { framesWasm, type FramesCore } from '../runtime/core.js';

/** A cache of one plan, which is enough for a frame loop. */
export class LastPlan<T> {
  #last?: { key: unknown; plan: T };

  /** `key` is plain data with all that `make` depends on, and must not change later. */
  get(key: unknown, make: (core: FramesCore) => T): T {
    if (!this.#last || !deepEqual(this.#last.key, key)) this.#last = { key, plan: framesWasm.call(make) };
    return this.#last.plan;
  }
}
