import type { GpuProgram } from '../generated/frames.js';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { byteCount } from '../runtime/tensor.js';
import { Staging, type PictureSource } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import { CachedResource } from './cached-resource.js';
import type { Gpu } from './device.js';
import { Dispatcher } from './dispatcher.js';
import { inputOf } from './input.js';
import { LastPlan } from './last-plan.js';

const RGB = { dtype: 'uint8', layout: 'nhwc' };

/** Puts the picture that an overlay cuts out on the GPU, as upright RGB bytes, by the passes of a preprocessor. */
export class FrameUploader {
  readonly #gpu: Gpu;
  readonly #dispatcher: Dispatcher;
  readonly #staging = new Staging();
  readonly #lastPlan = new LastPlan<GpuProgram>();
  readonly #rgb = new CachedResource<GPUBuffer>();

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
    this.#dispatcher = new Dispatcher(gpu);
  }

  /** The picture must be of `size`. Calls must not overlap, and each replaces the bytes of the one before. */
  async upload(frame: PictureSource, yuv: YuvOptions, size: Size): Promise<GPUBuffer> {
    const { name, description, read } = await inputOf(this.#gpu, frame, yuv, false, this.#staging);
    const program = this.#lastPlan.get(description, (core) =>
      core.gpuProgram(RGB, name, description, undefined, undefined),
    );
    const [given, wanted] = [program.mapping.source, size].map(({ width, height }) => `${width}x${height}`);
    if (given !== wanted) {
      throw new TensorprepError('invalid-argument', `${name} is ${given}, but mapping.source is ${wanted}`);
    }
    const bytes = byteCount('uint8', program.dims);
    const items = { id: Symbol('frame'), first: 0, count: 1, program: () => program, target: { own: this.#rgb } };
    return this.#dispatcher.run({ ...items, bytes, itemBytes: bytes, name, image: await read(program.copy) });
  }

  destroy(): void {
    this.#dispatcher.destroy();
    this.#rgb.destroy();
  }
}
