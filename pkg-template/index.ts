import inlined from './inlined.js';
import { load, type WasmSource } from './runtime/core.js';

export * from './api.js';

/** Loads the WebAssembly that is inlined in this entry, or `wasm` in its place. Safe to repeat, and to retry. */
export function init(wasm?: WasmSource): Promise<void> {
  return load(() => wasm ?? decode(inlined));
}

function decode(base64: string): BufferSource {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
