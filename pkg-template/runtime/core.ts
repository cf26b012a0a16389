// Loading the wasm and calling into it. No other file touches the glue.
import * as glue from '../glue.js';
import { TensorprepError, causedBy, mustBe, type ErrorCode } from './error.js';

/** Where `init` finds the WebAssembly. */
export type WasmSource = string | URL | BufferSource | Response | WebAssembly.Module;

/** @internal The functions of `src/bindings`. */
export type Core = typeof glue;

let memory: WebAssembly.Memory | undefined;
let loading: Promise<void> | undefined;

/** @internal Loads the wasm once. After a failure, the next call tries again with its own source. */
export function load(source: () => WasmSource | undefined): Promise<void> {
  loading = loading ? loading.catch(() => instantiate(source())) : instantiate(source());
  return loading;
}

async function instantiate(wasm: WasmSource | undefined): Promise<void> {
  if (!wasm) throw mustBe("init's argument", "the URL, bytes or module of 'tensorprep/core.wasm'", wasm);
  try {
    memory = (await glue.default({ module_or_path: wasm })).memory;
    glue.reserveMemory();
  } catch (cause) {
    const needs = "it needs WebAssembly SIMD, and 'wasm-unsafe-eval' under a content security policy";
    const hint = cause instanceof WebAssembly.CompileError ? ` (${needs})` : '';
    throw causedBy(cause, 'not-initialized', `the WebAssembly could not be loaded${hint}`);
  }
}

/** @internal Calls into the wasm, and turns its errors into ours. `action` must not run the caller's code. */
export function call<T>(action: (core: Core) => T): T {
  if (!memory) throw new TensorprepError('not-initialized', 'call `await init()` before using tensorprep');
  try {
    return action(glue);
  } catch (thrown) {
    if (Array.isArray(thrown)) throw new TensorprepError(thrown[0] as ErrorCode, thrown[1]);
    throw thrown instanceof TensorprepError ? thrown : causedBy(thrown, 'internal', 'a fault in tensorprep');
  }
}

/** The size of the WebAssembly memory in bytes. */
export function memoryBytes(): number {
  return call(() => memory!.buffer.byteLength);
}
