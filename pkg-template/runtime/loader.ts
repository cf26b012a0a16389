// Loading a wasm and calling into it. Every build of `bindings/` goes through `Wasm`.
import type * as FramesGlue from '../generated/frames.js';
import { TensorprepError, causedBy, classOf } from './error.js';

/**
 * Where `init` finds the WebAssembly: a URL to fetch, the file's bytes, a response or a compiled module.
 *
 * @example
 * ```ts browser
 * const wasm: WasmSource = await WebAssembly.compileStreaming(fetch('/pkg/core.wasm'));
 * // A compiled module can also be posted to workers, so that they need not compile it again.
 * await init(wasm);
 * console.log(memoryBytes() > 0); // true
 * ```
 */
export type WasmSource = string | URL | BufferSource | Response | WebAssembly.Module;

/**
 * @internal The code of `NAME.wasm`. `generated/NAME-binary.js` has it inlined, or in workerd imports the file. Its name
 * is in its type, so that it cannot be paired with another wasm's glue.
 */
export interface Binary<Name extends string> {
  name: Name;
  read(): WasmSource | Promise<WasmSource>;
}

/** What the JavaScript that wasm-bindgen generates, the glue, has for every wasm. */
type AnyGlue = Pick<typeof FramesGlue, 'instantiate' | 'BUILD' | 'memoryBytes' | 'reserveMemory' | 'takePanic'> & {
  NAME: string;
};

const loaded: AnyGlue[] = [];
let anyHasTrapped = false;

/** @internal One wasm, before and after it is loaded. */
export class Wasm<Glue extends AnyGlue> {
  /** Whether a call has ended in a trap. */
  hasTrapped = false;
  #loading?: Promise<void>;
  #glue?: Glue;

  get isLoaded(): boolean {
    return this.#glue !== undefined;
  }

  /** Loads it once. After a failure, the next call tries again with its own `binary`. */
  load(glue: Glue, binary: Binary<Glue['NAME']>): Promise<void> {
    const attempt = async () => {
      await instantiate(glue, binary);
      loaded.push(glue);
      this.#glue = glue;
    };
    this.#loading = this.#loading ? this.#loading.catch(attempt) : attempt();
    return this.#loading;
  }

  /** Turns the wasm's refusals and panics into our errors. What a getter or a callback throws passes through. */
  call<T>(action: (glue: Glue) => T): T {
    if (!this.#glue) throw notInitialized();
    try {
      return action(this.#glue);
    } catch (thrown) {
      if (classOf(thrown) !== 'Object') {
        this.hasTrapped = true;
        throw errorOfTrap(thrown);
      }
      const failure = thrown as FramesGlue.Failure;
      throw 'passedOn' in failure ? failure.passedOn : new TensorprepError(failure.code, failure.message);
    }
  }
}

async function instantiate(glue: AnyGlue, binary: Binary<string>): Promise<void> {
  const source = binary.read();
  try {
    const module = await compile(await source);
    // Another release's module may instantiate too, and would then misread its arguments.
    if (WebAssembly.Module.customSections(module, glue.BUILD).length === 0) {
      throw new Error(`it is not the 'tensorprep/${binary.name}.wasm' of this release`);
    }
    await glue.instantiate(module);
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
 * It asks every wasm for the panic, since a plan of `frames.wasm` still runs after `core.wasm` has loaded. A trap
 * unwinds nothing, so what the call had on the heap and the stack is leaked.
 */
function errorOfTrap(trap: unknown): TensorprepError {
  anyHasTrapped = true;
  const panic = loaded.map((glue) => glue.takePanic()).find(Boolean);
  const fault = 'a fault in tensorprep';
  if (!panic) return causedBy(trap, 'internal', fault);
  return new TensorprepError('internal', `${fault}: ${panic}`, { cause: trap });
}

/** @internal Frees an object in wasm memory. One that was in use during a trap stays borrowed, and can only be leaked. */
export function free(object: { free(): void } | undefined): void {
  try {
    object?.free();
  } catch (error) {
    if (!anyHasTrapped) throw error;
  }
}

function notInitialized(): TensorprepError {
  return new TensorprepError('not-initialized', 'call `await init()` before using tensorprep');
}

/**
 * The size in bytes of the WebAssembly memory, over all entries that have loaded theirs.
 *
 * @example
 * ```ts
 * // WebAssembly memory comes in pages of 64 KiB.
 * console.log(memoryBytes() % 65_536); // 0
 * ```
 */
export function memoryBytes(): number {
  if (loaded.length === 0) throw notInitialized();
  return loaded.reduce((total, glue) => total + glue.memoryBytes(), 0);
}
