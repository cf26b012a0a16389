const MAX_PLANS = 8;

/** The plans that were used last. One that drops out is freed, so none may be held across an `await`. */
export class Recent<Entry extends { plan: { free(): void } }> {
  /** The latest first. */
  readonly #entries: Entry[] = [];

  find(matches: (entry: Entry) => boolean): Entry | undefined {
    const index = this.#entries.findIndex(matches);
    if (index > 0) this.#entries.unshift(...this.#entries.splice(index, 1));
    return index < 0 ? undefined : this.#entries[0];
  }

  add(entry: Entry): Entry {
    if (this.#entries.unshift(entry) > MAX_PLANS) this.#entries.pop()!.plan.free();
    return entry;
  }
}
