/// <reference lib="esnext.disposable" preserve="true" />
import { TensorprepError } from './error.js';

/** An object that can be released early. Forgetting to is harmless: the garbage collector takes all that it holds. */
export class Resource {
  readonly #name: string;
  #disposed = false;

  /** @internal */
  constructor(name: string) {
    this.#name = name;
  }

  /** Releases what this object holds. Calls already made still finish, and later ones fail as `'disposed'`. */
  dispose(): void {
    this.#disposed = true;
  }

  /** The same as `dispose`, for `using`. Where the symbol is missing, the key is the one that compilers fall back to. */
  declare [Symbol.dispose]: () => void;

  static {
    const key = Symbol.dispose ?? Symbol.for('Symbol.dispose');
    Object.defineProperty(this.prototype, key, {
      value(this: Resource) {
        this.dispose();
      },
      configurable: true,
      writable: true,
    });
  }

  /** @internal */
  protected checkLive(): void {
    if (this.#disposed) throw new TensorprepError('disposed', `this ${this.#name} has been disposed`);
  }
}
