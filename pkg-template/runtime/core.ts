// The two wasms that an `init` loads, and that all entries share. `core.wasm` has every function of `frames.wasm`.
// `scripts/build/bundle.mjs` fails if an entry calls one that its users may not have loaded.
import type * as CoreGlue from '../generated/core.js';
import type * as FramesGlue from '../generated/frames.js';
import { TensorprepError, mustBe } from './error.js';
import { Wasm, type Binary, type WasmSource } from './loader.js';

/** @internal The functions of `core.wasm`. */
export type Core = typeof CoreGlue;
/** @internal The functions that both wasms have. */
export type FramesCore = Omit<typeof FramesGlue, 'NAME'>;

const core = /* @__PURE__ */ new Wasm<Core>();
const frames = /* @__PURE__ */ new Wasm<typeof FramesGlue>();

/** @internal For functions that only `core.wasm` has. */
export const coreWasm = {
  load: (glue: Core, binary: Binary<'core'>): Promise<void> => core.load(glue, binary),

  call<T>(action: (core: Core) => T): T {
    if (frames.isLoaded && !core.isLoaded) {
      const cause = "the init of 'tensorprep/frames' loads only the frame functions";
      throw new TensorprepError('not-initialized', `this call needs the init of 'tensorprep'; ${cause}`);
    }
    return core.call(action);
  },
};

/** @internal For functions that both have. Once `core.wasm` is loaded, it serves them. */
export const framesWasm = {
  async load(glue: typeof FramesGlue, binary: Binary<'frames'>): Promise<void> {
    if (!core.isLoaded) await frames.load(glue, binary);
  },

  call: <T>(action: (core: FramesCore) => T): T => (core.isLoaded ? core.call(action) : frames.call(action)),
};

/** @internal `core.wasm` as a caller gave it to `init`, or else the entry's `own`. */
export function givenBinary(wasm: WasmSource | undefined, own?: Binary<'core'>): Binary<'core'> {
  return {
    name: 'core',
    read() {
      const source = wasm ?? own?.read();
      if (!source) throw mustBe("init's argument", "the URL, bytes or module of 'tensorprep/core.wasm'", wasm);
      return source;
    },
  };
}
