/** Runs async tasks one at a time, so that overlapping calls take effect in call order. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  /** Runs `task` once all earlier ones have settled. */
  add<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    // Neither a failure nor a result is kept for the next task.
    this.#last = result.then(
      () => {},
      () => {},
    );
    return result;
  }
}
