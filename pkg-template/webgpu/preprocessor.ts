import { withBatch, type Batch } from '../frames/batch.js';
import { copyMapping, type Mapping } from '../outputs/mapping.js';
import { Planner, type PlanOptions } from '../frames/planner.js';
import type { Region, RegionOptions } from '../frames/regions.js';
import type { OutputType, Spec } from '../frames/spec.js';
import type { GpuProgram } from '../generated/frames.js';
import { checkFlag, checkOptions } from '../runtime/arguments.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import { copyRect, roundUp, type Rect } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, byteCount, bytesOf, type TensorResult } from '../runtime/tensor.js';
import { checkPictureOptions, withCapture } from '../sources/capture.js';
import type { Clip } from '../sources/clip.js';
import type { PictureSource } from '../sources/picture.js';
import type { Source, YuvOptions } from '../sources/types.js';
import { wasLastWrittenBy } from './last-writer.js';
import { COPY_DST, COPY_SRC, Gpu, MAP_READ, STORAGE, checkBuffer } from './device.js';
import { Dispatcher, type Job } from './dispatcher.js';
import { inputOf, type GpuInput } from './input.js';
import { LastPlan } from './last-plan.js';
import { OutputPool, type Target } from './output-pool.js';
import type { Buffer, Device } from './types.js';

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
  /**
   * The caller's `out`, or a buffer of the preprocessor's, which a run that starts after this one may use again. The
   * preprocessor's are `STORAGE | COPY_SRC | COPY_DST`. If you destroy one, the next run makes another.
   */
  buffer: Buffer;
  /** The element type. */
  type: T;
  /** The length of each axis, outermost first. */
  dims: number[];
  /** Where the source lies in the tensor, for `toSource`. */
  mapping: Mapping;
  /**
   * Copies the tensor back. It rejects once a later run has gone into the same buffer. That includes a run of another
   * preprocessor, and a batch that failed midway.
   */
  read(): Promise<TensorResult<T>>;
}

/**
 * A batch on the GPU.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create(presets.imagenet, { device });
 * const batch: GpuBatch = await prep.runBatch([video, new ImageData(320, 240)]);
 * console.log(batch.dims, batch.mappings.length); // [2, 3, 224, 224], 2
 * ```
 */
export interface GpuBatch<T extends OutputType = 'float32'> extends Omit<GpuResult<T>, 'mapping'> {
  /** Where the source lies in each item of the batch. */
  mappings: Mapping[];
}

/** The options of every run on the GPU. */
interface GpuOptions extends YuvOptions {
  /**
   * A buffer of yours, to be filled in place of the preprocessor's own. It must be `STORAGE | COPY_SRC` at least. For
   * onnxruntime-web, round its size up to 16 bytes.
   */
  out?: Buffer;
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
  readonly #zeroCopy: boolean;
  readonly #outputs = new OutputPool();
  readonly #lastPlan = new LastPlan<GpuProgram>();

  /**
   * Makes a preprocessor. Call it after `init()`, with the device that the model runs on, which it never destroys. With
   * `zeroCopy`, video frames are imported as textures, and have the browser's colours in place of Python's. Float16
   * does not need `shader-f16`.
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
    options: { device: Device; zeroCopy?: boolean },
  ): Promise<GpuPreprocessor<T>> {
    const planner = new Planner(spec);
    const { device, zeroCopy = false } = checkOptions(options, ['device', 'zeroCopy']);
    checkFlag('options.zeroCopy', zeroCopy);
    const gpu = Gpu.of(device);
    if (zeroCopy && typeof gpu.device.importExternalTexture !== 'function') {
      const message = 'options.zeroCopy needs importExternalTexture, which this device lacks; leave it out';
      throw new TensorprepError('unsupported', message);
    }
    await gpu.compile(['upload', 'texture', 'second', ...(zeroCopy ? (['video'] as const) : [])]);
    return new GpuPreprocessor(planner, gpu, zeroCopy);
  }

  /** @internal */
  private constructor(planner: Planner<T>, gpu: Gpu, zeroCopy: boolean) {
    super('GpuPreprocessor');
    if (!(planner instanceof Planner)) {
      throw new TensorprepError('invalid-argument', 'use `await GpuPreprocessor.create(spec, { device })`, not `new`');
    }
    this.#planner = planner;
    this.#gpu = gpu;
    this.#dispatcher = new Dispatcher(gpu);
    this.#zeroCopy = zeroCopy;
  }

  /**
   * Resolves once the work is submitted and the device has accepted it. Later work on that device sees the tensor. In a
   * frame loop, it makes no new buffer, texture or pipeline, and reads nothing back.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create(presets.imagenet, { device });
   * // Runs that overlap get a buffer each, and a later run uses the first again.
   * const [first, second] = await Promise.all([prep.run(video), prep.run(video)]);
   * const later = await prep.run(video);
   * console.log(second.buffer === first.buffer, later.buffer === first.buffer); // false, true
   * ```
   */
  async run(source: Source, options?: GpuOptions & { roi?: Rect }): Promise<GpuResult<T>> {
    this.checkLive();
    const { out, roi, ...yuv } = checkPictureOptions(options, ['out', 'roi']);
    const planOptions = { roi: copyRect(roi) };
    return this.#withInput(source, yuv, out, async (input, target) => {
      const program = this.#plan(input, planOptions);
      const items = { id: Symbol('run'), first: 0, count: 1, program: () => program, target };
      return { ...(await this.#fill(input, program, items)), mapping: copyMapping(program.mapping) };
    });
  }

  /**
   * Makes one batch of several pictures or of a clip's frames, as `Preprocessor.runBatch` does.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create(presets.vjepa2, { device });
   * const { dims } = await prep.runBatch((await openVideo('video.mp4')).clip({ count: 2 }));
   * console.log(dims); // [2, 3, 256, 256]
   * ```
   */
  async runBatch(sources: readonly Source[] | Clip, options?: GpuOptions): Promise<GpuBatch<T>> {
    this.checkLive();
    const { out, ...yuv } = checkPictureOptions(options, ['out']);
    return this.#outputs.withTarget(out, (target) =>
      withBatch(this.#planner, sources, yuv, (batch) => this.#batch(batch, target, yuv)),
    );
  }

  /**
   * Makes one batch of regions of a picture, as `Preprocessor.runRegions` does. The picture is uploaded once.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create({ resize: { width: 112, height: 112 }, normalize: {} }, { device });
   * const { dims } = await prep.runRegions(video, [{ box: [10.5, 8, 40, 36] }, { quad: [5, 0, 50, 4, 46, 40, 0, 36] }]);
   * console.log(dims); // [2, 3, 112, 112]
   * ```
   */
  async runRegions(
    source: Source,
    regions: readonly Region[],
    options?: GpuOptions & Pick<RegionOptions, 'border' | 'value'>,
  ): Promise<GpuBatch<T>> {
    this.checkLive();
    const { out, border, value, ...yuv } = checkPictureOptions(options, ['border', 'value', 'out']);
    return this.#planner.withRegions(regions, { border, value }, (job) =>
      this.#withInput(source, yuv, out, async (input, target) => {
        const { mappings, ...planned } = framesWasm.call(() => job.plan(input.name, input.description));
        const program = (index: number) => framesWasm.call(() => job.gpuProgram(index));
        const hasWarps = mappings.some(({ transform }) => transform);
        const items = { id: Symbol('run'), first: 0, count: mappings.length, program, hasWarps, target };
        return { ...(await this.#fill(input, planned, items)), mappings };
      }),
    );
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
    void this.#planner.queue.add(() => {
      this.#dispatcher.destroy();
      this.#outputs.destroy();
    });
  }

  /** Captures `source` now, and queues `task` with it and with the target for its tensor. */
  #withInput<R>(
    source: Source,
    yuv: YuvOptions,
    out: GPUBuffer | undefined,
    task: (input: GpuInput, target: Target) => Promise<R>,
  ): Promise<R> {
    return this.#outputs.withTarget(out, (target) =>
      withCapture(source, (pictureSource) =>
        this.#planner.queue.add(async () => task(await this.#inputOf(pictureSource, yuv), target)),
      ),
    );
  }

  #inputOf(pictureSource: PictureSource, yuv: YuvOptions): Promise<GpuInput> {
    return inputOf(this.#gpu, pictureSource, yuv, this.#zeroCopy, this.#planner.staging);
  }

  async #batch(batch: Batch, target: Target, yuv: YuvOptions): Promise<Omit<GpuResult<T>, 'mapping'>> {
    const id = Symbol('run');
    let result: Omit<GpuResult<T>, 'mapping'> | undefined;
    await batch.frames.forEach(async (frame, position) => {
      const input = await this.#inputOf(frame, yuv);
      const program = this.#plan(input, batch.planOptions);
      const dims = batch.add(input.name, position, program);
      const into = result ? { out: result.buffer } : target;
      const items = { id, first: position, count: 1, program: () => program, target: into };
      result = await this.#fill(input, { dims, copy: program.copy }, items);
    });
    return result!;
  }

  /** Fills some `items` of a tensor of `dims` from one picture. */
  async #fill(
    input: GpuInput,
    { dims, copy }: Pick<GpuProgram, 'dims' | 'copy'>,
    items: Omit<Job, 'name' | 'image' | 'itemBytes' | 'bytes'>,
  ): Promise<Omit<GpuResult<T>, 'mapping'>> {
    const { type } = this.#planner;
    const sizes = { bytes: byteCount(type, dims), itemBytes: byteCount(type, dims.slice(1)) };
    if ('out' in items.target)
      checkBuffer('out', items.target.out, sizes.bytes, STORAGE | COPY_SRC, 'STORAGE | COPY_SRC');
    const buffer = await this.#dispatcher.run({ ...items, ...sizes, name: input.name, image: await input.read(copy) });
    return { buffer, type, dims: [...dims], read: () => this.#read(buffer, dims, items.id) };
  }

  #plan({ name, description }: GpuInput, planOptions: PlanOptions): GpuProgram {
    return this.#lastPlan.get([description, planOptions], (core) =>
      core.gpuProgram(JSON.parse(this.#planner.spec) as unknown, name, description, planOptions.roi, planOptions.batch),
    );
  }

  async #read(buffer: GPUBuffer, dims: number[], run: symbol): Promise<TensorResult<T>> {
    this.checkLive();
    const { device } = this.#gpu;
    // In the queue, so that it takes effect in call order, like a run.
    return this.#planner.queue.add(async () => {
      if (!wasLastWrittenBy(buffer, run)) {
        throw new TensorprepError('invalid-argument', 'read() came after a later run into the same buffer');
      }
      const tensor = allocate(this.#planner.type, dims);
      const size = roundUp(tensor.data.byteLength, 4);
      let staging: GPUBuffer | undefined;
      try {
        await this.#gpu.withErrorScopes(() => {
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
