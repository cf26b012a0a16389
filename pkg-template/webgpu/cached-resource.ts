/** A buffer or texture that is reused across frames. A replacement is kept only once the device has accepted it. */
export class CachedResource<T extends GPUBuffer | GPUTexture> {
  #current?: T;
  #candidate?: T;
  readonly #onReplaced?: (old: T) => void;

  constructor(onReplaced?: (old: T) => void) {
    this.#onReplaced = onReplaced;
  }

  /** Returns the cached resource if it `fits`, and otherwise creates a candidate to replace it. */
  get(fits: (current: T) => boolean, create: () => T): T {
    const latest = this.#candidate ?? this.#current;
    if (latest && fits(latest)) return latest;
    this.#candidate?.destroy();
    return (this.#candidate = create());
  }

  /** Destroys the old one if the work was accepted, and the new one if not. Work already submitted is unharmed. */
  commitOrRollBack(accepted: boolean): void {
    if (accepted && this.#candidate) {
      if (this.#current) this.#onReplaced?.(this.#current);
      [this.#current, this.#candidate] = [this.#candidate, this.#current];
    }
    this.#candidate?.destroy();
    this.#candidate = undefined;
  }

  destroy(): void {
    this.#current?.destroy();
    this.#current = undefined;
  }
}
