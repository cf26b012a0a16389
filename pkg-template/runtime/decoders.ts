// The wasm of the picture decoders. It is loaded with the first file, so a page that has none never fetches it.
//
// A trap leaks its call's stack and heap, so the instance is replaced after one.
import binary from '../generated/decode-binary.js';
import * as glue from '../generated/decode.js';
import { TensorprepError } from './error.js';
import { Wasm, free } from './loader.js';
import { Queue } from './queue.js';
import { TimeSlicer } from './time-slicer.js';

/** A wasm's memory never shrinks. Past this size it is replaced, which is the only way to give the memory back. */
const MAX_IDLE_BYTES = 64 << 20;

const wasm = /* @__PURE__ */ new Wasm<typeof glue>();

/** Files take turns. On one thread that costs no time, and memory is that of one file however many calls overlap. */
const queue = /* @__PURE__ */ new Queue();

/** One for all files, so that a batch of small ones yields too. The slice is short enough for a page to keep painting. */
const slicer = /* @__PURE__ */ new TimeSlicer(10);

/** @internal An open file. */
export interface Decoding {
  call<T>(action: (decoder: glue.ImageDecoder) => T): T;
  /** Repeats a step until it returns true, and yields to the page in between. */
  inSteps(step: (decoder: glue.ImageDecoder) => boolean): Promise<void>;
}

/** @internal */
export const decodeWasm = {
  load: (): Promise<void> => wasm.load(glue, binary),

  canDecode: (start: Uint8Array): boolean => wasm.call(() => glue.canDecode(start)),

  /** Opens a file for `use` when its turn comes. `use` must not wait for another file. */
  withFile<T>(name: string, bytes: Uint8Array, asStored: boolean, use: (file: Decoding) => T | Promise<T>): Promise<T> {
    return queue.add(async () => {
      let decoder: glue.ImageDecoder | undefined;
      const call: Decoding['call'] = (action) =>
        callOnFile(name, bytes, () => action((decoder ??= new glue.ImageDecoder(name, bytes, asStored))));
      const inSteps: Decoding['inSteps'] = async (step) => {
        for (let isDone = false; !isDone; await slicer.yieldIfDue()) isDone = call(step);
      };
      try {
        return await use({ call, inSteps });
      } finally {
        // Files come from anywhere, so no number of panics may use up the stack that each one leaks.
        if (wasm.hasTrapped || glue.memoryBytes() > MAX_IDLE_BYTES) restart();
        else free(decoder);
      }
    });
  },
};

function callOnFile<T>(name: string, bytes: Uint8Array, action: () => T): T {
  if (bytes.length === 0)
    throw new TensorprepError('invalid-argument', `${name} was detached while the call was pending`);
  try {
    return wasm.call(action);
  } catch (cause) {
    if (!wasm.hasTrapped) throw cause;
    const { message } = cause as Error;
    throw new TensorprepError('decode', `${name} may be damaged, as its decoder stopped with ${message}`, { cause });
  }
}

function restart(): void {
  glue.__wbg_reset_state();
  wasm.hasTrapped = false;
}
