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

  /**
   * Releases what this object holds. Calls already made still finish, and later ones fail as `'disposed'`.
   *
   * @example
   * ```ts
   * const prep = new Preprocessor(presets.imagenet);
   * prep.dispose();
   * const error = await prep.run({ data: new Uint8Array(4), width: 1, height: 1 }).catch((error) => error);
   * console.log(error.code); // 'disposed'
   * ```
   */
  dispose(): void {
    this.#disposed = true;
  }

  /**
   * The same as `dispose`, for `using`. In an engine without `Symbol.dispose`, its key is
   * `Symbol.for('Symbol.dispose')`, which compilers fall back to.
   *
   * @example
   * ```ts
   * // It is disposed when the enclosing block ends.
   * using prep = new Preprocessor({ dtype: 'uint8' });
   * console.log(prep.runSync({ data: Uint8Array.of(1, 2, 3, 255), width: 1, height: 1 }).data); // 1, 2, 3
   * ```
   */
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
