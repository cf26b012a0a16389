import inlined from './generated/core-inlined.js';
import * as glue from './generated/core.js';
import { loadFull, type WasmSource } from './runtime/core.js';
import { unpack } from './runtime/inlined.js';

export * from './api.js';

/** Loads the WebAssembly that is inlined in this entry, or `wasm` in its place. Safe to repeat, and to retry. */
export function init(wasm?: WasmSource): Promise<void> {
  return loadFull(glue, () => wasm ?? unpack(inlined));
}
