import * as glue from '../generated/frames.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
// It follows the code, since gzip finds no repeats across so much base64.
import binary from '../generated/frames-binary.js';

export * from '../runtime/index.js';
export * from '../frames/index.js';
export * from '../live/frames.js';
export * from '../outputs/index.js';
export * from '../configs/index.js';

/**
 * Loads the smaller WebAssembly that comes with this entry. It serves this entry and `tensorprep/webgpu`, and is not
 * loaded once the full one is. Safe to repeat, and to retry.
 *
 * @example
 * ```ts
 * import { init, Preprocessor, presets } from 'tensorprep/frames';
 *
 * await init();
 * const frame = { data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 };
 * console.log(new Preprocessor(presets.imagenet).runSync(frame).dims); // [1, 3, 224, 224]
 * ```
 */
export function init(): Promise<void>;
export async function init(wasm?: unknown): Promise<void> {
  if (wasm !== undefined) {
    throw new TensorprepError('invalid-argument', "this init takes no argument; to pass a wasm, use 'tensorprep/slim'");
  }
  return framesWasm.load(glue, binary);
}
