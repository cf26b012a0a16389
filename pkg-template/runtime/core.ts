// Loading the wasm and calling into it. `init` loads one of two builds of `bindings/`: the full one, or one with only
// frames. An entry hands its own to this runtime, which all entries share.
import type * as FullGlue from '../generated/core.js';
import type * as FramesGlue from '../generated/frames.js';
import { TensorprepError, causedBy, classOf, mustBe } from './error.js';
import { fromBase64, gunzip } from './inlined.js';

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

/** @internal The functions of the full wasm. */
export type Core = typeof FullGlue;
/** @internal The functions that both builds have. */
export type FramesCore = typeof FramesGlue;

type Source = () => WasmSource | Promise<WasmSource> | undefined;

/** What the glue of every build has. */
type AnyGlue = Pick<FramesCore, 'default' | 'BUILD' | 'reserveMemory'>;

/** One build of the wasm, before and after it is loaded. */
interface Build<Glue> {
  loading?: Promise<void>;
  loaded?: Glue;
}

const full: Build<Core> = {};
const frames: Build<FramesCore> = {};
/** One for each build that is loaded. */
const memories: WebAssembly.Memory[] = [];

/** @internal Loads `wasm`, or without one what the entry has `inlined`. */
export function loadFull(glue: Core, wasm: WasmSource | undefined, inlined?: string): Promise<void> {
  return load(full, glue, () => (inlined ? (wasm ?? fromBase64(inlined)) : wasm));
}

/** @internal */
export async function loadFrames(glue: FramesCore, inlined: string): Promise<void> {
  if (!full.loaded) await load(frames, glue, () => gunzip(fromBase64(inlined)));
}

/** @internal A build that one entry keeps to itself, and loads when it first needs it. */
export class OwnBuild<Glue extends AnyGlue> {
  readonly #build: Build<Glue> = {};

  constructor(
    private readonly glue: Glue,
    private readonly inlined: string,
  ) {}

  load(): Promise<void> {
    return load(this.#build, this.glue, () => fromBase64(this.inlined));
  }

  call<T>(action: (core: Glue) => T): T {
    return callInto(this.#build.loaded, action);
  }
}

/** Loads a build once. After a failure, the next call tries again with its own source. */
function load<Glue extends AnyGlue>(build: Build<Glue>, glue: Glue, source: Source): Promise<void> {
  const attempt = async () => {
    memories.push(await instantiate(glue, source));
    build.loaded = glue;
  };
  build.loading = build.loading ? build.loading.catch(attempt) : attempt();
  return build.loading;
}

async function instantiate(glue: AnyGlue, source: Source): Promise<WebAssembly.Memory> {
  const wasm = source();
  if (!wasm) throw mustBe("init's argument", "the URL, bytes or module of 'tensorprep/core.wasm'", wasm);
  try {
    const module = await compile(await wasm);
    // The glue keeps the first module that it can instantiate for good, so it must never see a wrong one.
    if (WebAssembly.Module.customSections(module, glue.BUILD).length === 0) {
      throw new Error("it is not the 'tensorprep/core.wasm' of this release");
    }
    const { memory } = await glue.default({ module_or_path: module });
    glue.reserveMemory();
    return memory;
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

/** @internal Calls into the full wasm. */
export function call<T>(action: (core: Core) => T): T {
  return callInto(full.loaded, action);
}

/** @internal Calls into whichever wasm is loaded. */
export function callFrames<T>(action: (core: FramesCore) => T): T {
  return callInto<FramesCore, T>(full.loaded ?? frames.loaded, action);
}

/** Turns the wasm's refusals into our errors. What a getter or a callback throws passes through. */
function callInto<Glue, T>(glue: Glue | undefined, action: (core: Glue) => T): T {
  if (!glue) throw notInitialized();
  try {
    return action(glue);
  } catch (thrown) {
    if (classOf(thrown) !== 'Object') throw causedBy(thrown, 'internal', 'a fault in tensorprep');
    const failure = thrown as FullGlue.Failure;
    throw 'passedOn' in failure ? failure.passedOn : new TensorprepError(failure.code, failure.message);
  }
}

function notInitialized(): TensorprepError {
  const message = frames.loaded
    ? "this call needs the init of 'tensorprep'; the init of 'tensorprep/frames' loads only the frame functions"
    : 'call `await init()` before using tensorprep';
  return new TensorprepError('not-initialized', message);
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
  if (memories.length === 0) throw notInitialized();
  return memories.reduce((total, { buffer }) => total + buffer.byteLength, 0);
}
