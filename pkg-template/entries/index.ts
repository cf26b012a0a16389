import binary from '../generated/core-binary.js';
import * as glue from '../generated/core.js';
import { coreWasm, givenBinary } from '../runtime/core.js';
import type { WasmSource } from '../runtime/loader.js';

export * from './api.js';

/**
 * Loads the WebAssembly that comes with this entry, or `wasm` in its place. Safe to repeat, and to retry.
 *
 * @example
 * ```ts
 * import { init, Preprocessor } from 'tensorprep';
 *
 * await init();
 * const { dims } = new Preprocessor({}).runSync({ data: new Uint8Array(4 * 2 * 4), width: 4, height: 2 });
 * console.log(dims); // [1, 3, 2, 4]
 * ```
 */
export function init(wasm?: WasmSource): Promise<void> {
  return coreWasm.load(glue, givenBinary(wasm, binary));
}
