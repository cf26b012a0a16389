// The wasm of the picture decoders. It is loaded with the first file, so a page that has none never fetches it.
import binary from '../generated/decode-binary.js';
import * as glue from '../generated/decode.js';
import { Wasm, free } from './loader.js';

/** A wasm's memory never shrinks. Past this size it is replaced, which is the only way to give the memory back. */
const MAX_IDLE_BYTES = 64 << 20;

const wasm = /* @__PURE__ */ new Wasm<typeof glue>();
let openDecoders = 0;

/** @internal */
export const decodeWasm = {
  load: (): Promise<void> => wasm.load(glue, binary),

  call: <T>(action: (decoders: typeof glue) => T): T => wasm.call(action),

  /** Reads a file's header. The decoder must be passed to `close`. */
  open(name: string, bytes: Uint8Array, asStored = false): glue.ImageDecoder {
    try {
      const decoder = wasm.call(() => new glue.ImageDecoder(name, bytes, asStored));
      openDecoders++;
      return decoder;
    } finally {
      restartIfIdle();
    }
  },

  close(decoder: glue.ImageDecoder): void {
    openDecoders--;
    free(decoder);
    restartIfIdle();
  },
};

/** Files come from anywhere, so no number of panics in the codecs may use up the stack that each one leaks. */
function restartIfIdle(): void {
  if (openDecoders > 0 || !(wasm.hasTrapped || glue.memoryBytes() > MAX_IDLE_BYTES)) return;
  glue.__wbg_reset_state();
  wasm.hasTrapped = false;
}
