// Loading the wasm and calling into it. No other file touches the glue.
import * as glue from '../glue.js';
import { TensorprepError, causedBy, classOf, mustBe, type ErrorCode } from './error.js';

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
    const module = await compile(await wasm);
    // The glue keeps the first module that it can instantiate for good, so it must never see a wrong one.
    if (WebAssembly.Module.customSections(module, glue.BUILD).length === 0) {
      throw new Error("it is not the 'tensorprep/core.wasm' of this release");
    }
    memory = (await glue.default({ module_or_path: module })).memory;
    glue.reserveMemory();
  } catch (cause) {
    const needs = "it needs WebAssembly SIMD, and 'wasm-unsafe-eval' under a content security policy";
    const hint = cause instanceof WebAssembly.CompileError ? ` (${needs})` : '';
    throw causedBy(cause, 'not-initialized', `the WebAssembly could not be loaded${hint}`);
  }
}

async function compile(wasm: WasmSource): Promise<WebAssembly.Module> {
  const kind = classOf(wasm);
  if (kind === 'WebAssembly.Module') return wasm;
  if (!/^(String|URL|Request|Response)$/.test(kind)) return WebAssembly.compile(wasm as BufferSource);
  const response = kind === 'Response' ? (wasm as Response) : await fetch(wasm as string);
  if (!response.ok) throw new Error(`fetching '${response.url}' gave status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * @internal Calls into the wasm, and turns its errors into ours. What a getter of the caller's throws passes through.
 */
export function call<T>(action: (core: Core) => T): T {
  if (!memory) throw new TensorprepError('not-initialized', 'call `await init()` before using tensorprep');
  let result: T;
  try {
    result = action(glue);
  } catch (thrown) {
    rethrowCallersError();
    if (Array.isArray(thrown)) throw new TensorprepError(thrown[0] as ErrorCode, thrown[1]);
    throw thrown instanceof TensorprepError ? thrown : causedBy(thrown, 'internal', 'a fault in tensorprep');
  }
  rethrowCallersError();
  return result;
}

function rethrowCallersError(): void {
  const thrown = glue.takeThrown();
  if (thrown) throw thrown[0];
}

/** The size of the WebAssembly memory in bytes. */
export function memoryBytes(): number {
  return call(() => memory!.buffer.byteLength);
}
