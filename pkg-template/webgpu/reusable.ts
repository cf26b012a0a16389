/** A buffer or texture that lasts from frame to frame. A replacement only counts once the device has accepted it. */
export class Reusable<T extends GPUBuffer | GPUTexture> {
  #kept?: T;
  #candidate?: T;
  readonly #onReplaced?: (old: T) => void;

  constructor(onReplaced?: (old: T) => void) {
    this.#onReplaced = onReplaced;
  }

  /** The one at hand if it `fits`, else a new one. */
  get(fits: (kept: T) => boolean, create: () => T): T {
    const latest = this.#candidate ?? this.#kept;
    if (latest && fits(latest)) return latest;
    this.#candidate?.destroy();
    return (this.#candidate = create());
  }

  /** Destroys the old one if the work was accepted, and the new one if not. Work already submitted is unharmed. */
  settle(accepted: boolean): void {
    if (accepted && this.#candidate) {
      if (this.#kept) this.#onReplaced?.(this.#kept);
      [this.#kept, this.#candidate] = [this.#candidate, this.#kept];
    }
    this.#candidate?.destroy();
    this.#candidate = undefined;
  }

  destroy(): void {
    this.#kept?.destroy();
    this.#kept = undefined;
  }
}
