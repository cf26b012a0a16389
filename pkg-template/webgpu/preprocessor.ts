import { copyMapping, type Mapping } from '../frames/mapping.js';
import { Planner, same, type Framing } from '../frames/planner.js';
import type { OutputType, Spec } from '../frames/spec.js';
import type { GpuProgram } from '../generated/frames.js';
import { checkOptions } from '../runtime/arguments.js';
import { callFrames } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { copyRect, type Rect } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, byteCount, bytesOf, type TensorResult } from '../runtime/tensor.js';
import { withCapture, type Capture } from '../sources/capture.js';
import type { Description } from '../sources/picture.js';
import type { Source } from '../sources/types.js';
import { forget, holds } from './contents.js';
import { COPY_DST, COPY_SRC, Gpu, MAP_READ, STORAGE } from './device.js';
import { Dispatcher, roundUp, sizeOf } from './dispatcher.js';

/** A WebGPU class's type if the program has WebGPU's types, else `Otherwise`. `dom` lacks them before TypeScript 6. */
type WebGpu<Name extends string, Otherwise> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;

/** `GPUDevice`. */
type Device = WebGpu<'GPUDevice', unknown>;
/** `GPUBuffer`. */
type Buffer = WebGpu<'GPUBuffer', { size: number; mapState: 'unmapped' | 'pending' | 'mapped'; destroy(): void }>;

/**
 * A tensor on the GPU.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create({ normalize: {} }, { device });
 * const result: GpuResult = await prep.run({ data: Uint8Array.of(255, 0, 0, 255), width: 1, height: 1 });
 * console.log((await result.read()).data); // 1, 0, 0
 * ```
 */
export interface GpuResult<T extends OutputType = 'float32'> {
  /** The caller's `out`, or the preprocessor's own buffer, which it keeps while `dims` stay the same. */
  buffer: Buffer;
  /** The element type. */
  type: T;
  /** The length of each axis, outermost first. */
  dims: number[];
  /** Where the source lies in the tensor, for `toSource`. */
  mapping: Mapping;
  /** Copies the tensor back. It rejects once a later run has gone into the same buffer. */
  read(): Promise<TensorResult<T>>;
}

/**
 * A `Preprocessor` whose tensors stay on the GPU. It never falls back to the CPU.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create(presets.imagenet, { device });
 * // For onnxruntime-web: ort.Tensor.fromGpuBuffer(buffer, { dataType: type, dims })
 * const { buffer, type, dims } = await prep.run(video);
 * console.log(type, dims, buffer.size); // 'float32', [1, 3, 224, 224], 3 * 224 * 224 * 4
 * ```
 */
export class GpuPreprocessor<T extends OutputType = 'float32'> extends Resource {
  readonly #planner: Planner<T>;
  readonly #gpu: Gpu;
  readonly #dispatcher: Dispatcher;
  #own?: GPUBuffer;
  #planned?: { key: unknown; program: GpuProgram };

  /**
   * Makes a preprocessor. Call it after `init()`, with the device that the model runs on, which it never destroys.
   *
   * @example
   * ```ts browser
   * // With onnxruntime-web, the device is `await ort.env.webgpu.device`, once a session exists.
   * const prep = await GpuPreprocessor.create({ ...presets.clip, dtype: 'float16' }, { device });
   * console.log((await prep.run(video)).type); // 'float16'
   * ```
   */
  static async create<T extends OutputType = 'float32'>(
    spec: Spec<T>,
    options: { device: Device },
  ): Promise<GpuPreprocessor<T>> {
    const [planner, { device }] = [new Planner(spec), checkOptions(options, ['device'])];
    if (typeof device?.createComputePipelineAsync !== 'function') throw mustBe('options.device', 'a GPUDevice', device);
    const gpu = Gpu.of(device);
    return new GpuPreprocessor(planner, gpu, new Dispatcher(gpu, await gpu.pipelines()));
  }

  /** @internal */
  private constructor(planner: Planner<T>, gpu: Gpu, dispatcher: Dispatcher) {
    super('GpuPreprocessor');
    if (!(planner instanceof Planner)) {
      throw new TensorprepError('invalid-argument', 'use `await GpuPreprocessor.create(spec, { device })`, not `new`');
    }
    this.#planner = planner;
    this.#gpu = gpu;
    this.#dispatcher = dispatcher;
  }

  /**
   * Resolves once the work is submitted and the device has accepted it. Later work on that device sees the tensor.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create(presets.imagenet, { device });
   * const first = await prep.run(video);
   * // The next run overwrites the same buffer, so let the model finish with it first.
   * const second = await prep.run(video);
   * console.log(second.buffer === first.buffer); // true
   * ```
   */
  async run(source: Source, options?: { out?: Buffer; roi?: Rect }): Promise<GpuResult<T>> {
    this.checkLive();
    const { out, roi } = checkOptions(options, ['out', 'roi']);
    const framing = { roi: copyRect(roi) };
    return withCapture(source, (capture) => this.#planner.queue.add(() => this.#run(capture, framing, out)));
  }

  /**
   * Destroys the buffers and textures that this object made, once pending calls have been submitted.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create(presets.imagenet, { device });
   * const tensor = await (await prep.run(video)).read();
   * prep.dispose();
   * // What was read back is plain data, and outlives the buffer.
   * console.log(tensor.data.length); // 3 * 224 * 224
   * ```
   */
  override dispose(): void {
    super.dispose();
    void this.#planner.queue.add(() => this.#dispatcher.destroy());
  }

  async #run(capture: Capture, framing: Framing, out?: GPUBuffer): Promise<GpuResult<T>> {
    const image = await capture.image();
    const program = this.#plan('description' in image ? image.description : sizeOf(image), framing);
    const { type } = this.#planner;
    const bytes = byteCount(type, program.dims);
    if (out !== undefined) checkOut(out, bytes);
    const id = Symbol('run');
    const buffer = await this.#dispatcher.run({ id, image, program, bytes, out });
    if (!out) {
      // Replacing our own buffer counts as a run into it.
      if (this.#own && this.#own !== buffer) forget(this.#own);
      this.#own = buffer;
    }
    const read = () => this.#read(buffer, program.dims, id);
    return { buffer, type, dims: [...program.dims], mapping: copyMapping(program.mapping), read };
  }

  #plan(description: Description, framing: Framing): GpuProgram {
    const key = [description, framing];
    if (!this.#planned || !same(this.#planned.key, key)) {
      this.#planned = {
        key,
        program: callFrames((core) =>
          core.gpuProgram(JSON.parse(this.#planner.spec) as unknown, description, framing.roi),
        ),
      };
    }
    return this.#planned.program;
  }

  async #read(buffer: GPUBuffer, dims: number[], run: symbol): Promise<TensorResult<T>> {
    this.checkLive();
    const { device } = this.#gpu;
    // In the queue, so that it takes effect in call order, like a run.
    return this.#planner.queue.add(async () => {
      if (!holds(buffer, run)) {
        throw new TensorprepError('invalid-argument', 'read() came after a later run into the same buffer');
      }
      const tensor = allocate(this.#planner.type, dims);
      const size = roundUp(tensor.data.byteLength, 4);
      let staging: GPUBuffer | undefined;
      try {
        await this.#gpu.checked(() => {
          staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
          const encoder = device.createCommandEncoder();
          encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
          device.queue.submit([encoder.finish()]);
          return staging.mapAsync(MAP_READ);
        });
        bytesOf(tensor.data).set(new Uint8Array(staging!.getMappedRange(), 0, tensor.data.byteLength));
        return tensor;
      } finally {
        staging?.destroy();
      }
    });
  }
}

function checkOut(out: GPUBuffer, bytes: number): void {
  if (typeof out?.mapAsync !== 'function') throw mustBe('out', 'a GPUBuffer', out);
  if (out.size < roundUp(bytes, 4)) throw mustBe('out.size', `at least ${roundUp(bytes, 4)}`, out.size);
  if (~out.usage & (STORAGE | COPY_SRC)) throw mustBe('out.usage', 'STORAGE | COPY_SRC at least', out.usage);
}
