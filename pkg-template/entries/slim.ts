import * as glue from '../generated/core.js';
import { coreWasm, givenBinary } from '../runtime/core.js';
import type { WasmSource } from '../runtime/loader.js';

export * from './api.js';

/**
 * Loads `tensorprep/core.wasm` from a URL, a response, its bytes or a module. Safe to repeat, and to retry.
 *
 * @example
 * ```ts browser
 * import { init, memoryBytes } from 'tensorprep/slim';
 *
 * // The address at which your site serves 'tensorprep/core.wasm'.
 * await init('/pkg/core.wasm');
 * console.log(memoryBytes() > 0); // true
 * ```
 */
export function init(wasm?: WasmSource): Promise<void> {
  return coreWasm.load(glue, givenBinary(wasm));
}
