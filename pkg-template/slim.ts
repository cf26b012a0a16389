import * as glue from './generated/core.js';
import { loadFull, type WasmSource } from './runtime/core.js';

export * from './api.js';

/** Loads `tensorprep/core.wasm` from a URL, a response, its bytes or a module. Safe to repeat, and to retry. */
export function init(wasm?: WasmSource): Promise<void> {
  return loadFull(glue, () => wasm);
}
