import { free } from './loader.js';

const MAX_PLANS = 8;

/** An LRU cache of plans. One that is evicted is freed, so none may be held across an `await`. */
export class PlanCache<Entry extends { plan: { free(): void } }> {
  /** The most recently used first. */
  readonly #entries: Entry[] = [];

  find(matches: (entry: Entry) => boolean): Entry | undefined {
    const index = this.#entries.findIndex(matches);
    if (index > 0) this.#entries.unshift(...this.#entries.splice(index, 1));
    return index < 0 ? undefined : this.#entries[0];
  }

  add(entry: Entry): Entry {
    if (this.#entries.unshift(entry) > MAX_PLANS) free(this.#entries.pop()!.plan);
    return entry;
  }
}
