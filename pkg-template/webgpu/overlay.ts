import type { OverlayProgram } from '../generated/frames.js';
import type { Mapping } from '../outputs/mapping.js';
import type { MapToSourceOptions } from '../outputs/maps.js';
import type { MaskImageOptions } from '../outputs/shapes.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { roundUp } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import { Queue } from '../runtime/queue.js';
import { Resource } from '../runtime/resource.js';
import { copySettings } from '../runtime/settings.js';
import { Capture, checkPictureOptions } from '../sources/capture.js';
import type { Source, YuvOptions } from '../sources/types.js';
import { CachedResource } from './cached-resource.js';
import { GpuCanvas, strideOf } from './canvas.js';
import { Gpu, STORAGE, checkBuffer } from './device.js';
import { FrameUploader } from './frame-uploader.js';
import { LastPlan } from './last-plan.js';
import { OVERLAY_WORKGROUP_SIZE } from './overlay-shaders.js';
import type { Buffer, Device } from './types.js';

/**
 * A model's output on the GPU. A `GpuResult` fits as it is.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create(presets.yolo, { device });
 * const { buffer, mapping } = await prep.run(new ImageData(320, 240));
 * // From onnxruntime-web: { buffer: tensor.gpuBuffer, dims: tensor.dims, type: tensor.type }
 * const output: GpuOutput = { buffer, dims: [1, 1, 640, 640] };
 * await (await GpuOverlay.create(canvas, { device })).draw(mapping, output);
 * console.log(canvas.width, canvas.height); // 320, 240
 * ```
 */
export interface GpuOutput {
  /** A `STORAGE` buffer of the overlay's device, which starts with the elements in row-major order. */
  buffer: Buffer;
  /** The length of each axis, outermost first. */
  dims: readonly number[];
  /** The element type, which may be any but float64. Default `'float32'`. */
  type?: string;
}

/**
 * The options of `mapToSource` and of `maskToImageData`, and a picture to cut out.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create({ color: 'gray', normalize: {} }, { device });
 * const matte = await prep.run({ data: Uint8Array.of(0, 255), width: 2, height: 1, format: 'gray' });
 * const frame = { data: Uint8Array.of(1, 2, 3, 255, 4, 5, 6, 255), width: 2, height: 1 };
 * const options: OverlayOptions = { frame };
 * await (await GpuOverlay.create(canvas, { device })).draw(matte.mapping, matte, options);
 * const context = new OffscreenCanvas(2, 1).getContext('2d')!;
 * context.drawImage(canvas, 0, 0);
 * console.log(context.getImageData(0, 0, 2, 1).data); // 0, 0, 0, 0, 4, 5, 6, 255
 * ```
 */
export interface OverlayOptions extends Omit<MapToSourceOptions, 'out'>, MaskImageOptions, YuvOptions {
  /**
   * A picture of the size of `mapping.source`. Each pixel gets its colour, and the alpha of the painted mask. The
   * picture's own alpha is dropped.
   */
  frame?: Source;
}

/**
 * Paints a model's output on a canvas, at the size of its source, without reading it back from the GPU.
 *
 * @example
 * ```ts browser
 * const prep = await GpuPreprocessor.create(presets.yolo, { device });
 * const overlay = await GpuOverlay.create(canvas, { device });
 * // The three channels stand in for a model's logits of three classes.
 * const logits = await prep.run(new ImageData(320, 240));
 * await overlay.draw(logits.mapping, logits, { reduce: 'argmax', palette: [0, 0, 0, 0, 255, 0, 0, 128] });
 * console.log(canvas.width, canvas.height); // 320, 240
 * ```
 */
export class GpuOverlay extends Resource {
  readonly #gpu: Gpu;
  readonly #canvas: GpuCanvas;
  readonly #frames: FrameUploader;
  readonly #queue = new Queue();
  readonly #lastPlan = new LastPlan<OverlayProgram>();
  readonly #buffers = {
    program: new CachedResource<GPUBuffer>(),
    call: new CachedResource<GPUBuffer>(),
    picture: new CachedResource<GPUBuffer>(),
  };
  #uploaded?: OverlayProgram;

  /**
   * Makes an overlay. Call it after `init()`, with the device that the model runs on. It gives the canvas a WebGPU
   * context, so the canvas must have no other kind.
   *
   * @example
   * ```ts browser
   * await GpuOverlay.create(canvas, { device });
   * console.log(canvas.getContext('2d')); // null
   * ```
   */
  static async create(canvas: HTMLCanvasElement | OffscreenCanvas, options: { device: Device }): Promise<GpuOverlay> {
    const gpu = Gpu.of(checkOptions(options, ['device']).device);
    await gpu.compile(['paint', 'upload', 'texture', 'second']);
    return new GpuOverlay(gpu, await gpu.withErrorScopes(() => new GpuCanvas(canvas, gpu.device)));
  }

  /** @internal */
  private constructor(gpu: Gpu, canvas: GpuCanvas) {
    super('GpuOverlay');
    if (!(gpu instanceof Gpu)) {
      throw new TensorprepError('invalid-argument', 'use `await GpuOverlay.create(canvas, { device })`, not `new`');
    }
    this.#gpu = gpu;
    this.#canvas = canvas;
    this.#frames = new FrameUploader(gpu);
  }

  /**
   * `mapToSource` and then `maskToImageData`, onto the canvas, which takes the size of the source. It resolves once the
   * work is submitted. From then on, the canvas can be read, and the output's buffer may be reused or destroyed.
   *
   * Draws take effect in call order, and one that fails leaves the canvas as it was. The canvas premultiplies, so
   * `getImageData` loses colour where alpha is low. A new mapping of a warped region needs a table from the CPU, of 16
   * bytes for each source pixel in or near the region.
   *
   * @example
   * ```ts browser
   * const prep = await GpuPreprocessor.create({ color: 'gray', normalize: {} }, { device });
   * const overlay = await GpuOverlay.create(canvas, { device });
   * // The picture's brightness stands in for a model's matte.
   * const matte = await prep.run(video);
   * await overlay.draw(matte.mapping, matte, { frame: video });
   * console.log(canvas.width === video.videoWidth); // true
   * ```
   */
  async draw(mapping: Mapping, output: GpuOutput, options?: OverlayOptions): Promise<void> {
    this.checkLive();
    const known = ['reduce', 'color', 'palette', 'frame', 'filter', 'alignCorners', 'fill'] as const;
    const { frame, matrix, fullRange, ...settings } = checkPictureOptions(options, [...known]);
    const { buffer, dims, type } = checkOutput(output);
    const key = [mapping, { type, dims }, settings].map((part) => copySettings<unknown>(part, 4 * limits.CLASSES));
    const program = this.#lastPlan.get(key, (core) => core.overlayProgram(key[0], key[1], key[2]));
    checkBuffer('output.buffer', buffer, program.tensorBytes, STORAGE, 'STORAGE');
    this.#gpu.checkBinding('output', roundUp(program.tensorBytes, 4));
    this.#gpu.checkTexture('mapping.source', program.size);

    const capture = frame === undefined ? undefined : new Capture('options.frame', frame);
    try {
      await this.#queue.add(async () => {
        // Few masks need this shader, so it is compiled on first use.
        if (program.mayBeBinary && !this.#gpu.hasCompiled('scan')) await this.#gpu.compile(['scan']);
        const rgb = capture && (await this.#frames.upload(capture, { matrix, fullRange }, program.size));
        // The canvas comes last, with no wait after it. So a draw that fails leaves it as it was, and the caller can
        // read it before it is presented, after which Chromium reads it as empty.
        this.#canvas.show(await this.#paint(program, buffer, rgb), program.size);
      });
    } finally {
      capture?.close();
    }
  }

  /**
   * Destroys the buffers and textures that this object made, once pending calls have been submitted. The canvas keeps
   * its last picture.
   *
   * @example
   * ```ts browser
   * const result = await (await GpuPreprocessor.create({ color: 'gray' }, { device })).run(video);
   * const overlay = await GpuOverlay.create(canvas, { device });
   * overlay.dispose();
   * console.log((await overlay.draw(result.mapping, result).catch((error) => error)).code); // 'disposed'
   * ```
   */
  override dispose(): void {
    super.dispose();
    void this.#queue.add(() => {
      for (const resource of [this.#frames, ...Object.values(this.#buffers)]) resource.destroy();
    });
  }

  /** Gives the buffer of the painted picture, once the device has accepted the work. */
  async #paint(program: OverlayProgram, tensor: GPUBuffer, rgb?: GPUBuffer): Promise<GPUBuffer> {
    let picture: GPUBuffer | undefined;
    try {
      return (picture = await this.#gpu.withErrorScopes(() => this.#submit(program, tensor, rgb)));
    } finally {
      this.#uploaded = picture && program;
      for (const resource of Object.values(this.#buffers)) resource.commitOrRollBack(picture !== undefined);
    }
  }

  #submit(program: OverlayProgram, tensor: GPUBuffer, rgb?: GPUBuffer): GPUBuffer {
    const gpu = this.#gpu;
    const [{ device }, { width, height }, stride] = [gpu, program.size, strideOf(program.size)];
    const isBgra = this.#canvas.format === 'bgra8unorm';
    // The shaders' `Call`.
    const settings = Uint32Array.of(width, height, stride, isBgra ? 1 : 0, rgb ? 1 : 0, 0);
    const words = gpu.bufferOfAtLeast(this.#buffers.program, 'the plan', program.words.byteLength);
    const call = gpu.bufferOfAtLeast(this.#buffers.call, 'the settings', settings.byteLength);
    const picture = gpu.bufferOfAtLeast(this.#buffers.picture, 'the painted picture', 4 * stride * height);
    if (program !== this.#uploaded) device.queue.writeBuffer(words, 0, program.words);
    device.queue.writeBuffer(call, 0, settings);

    const resources = [{ buffer: words }, { buffer: tensor, size: roundUp(program.tensorBytes, 4) }, { buffer: call }];
    const [x, y] = [width / OVERLAY_WORKGROUP_SIZE, height / OVERLAY_WORKGROUP_SIZE];
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    if (program.mayBeBinary) gpu.dispatch(pass, 'scan', resources, x, y);
    // Without a frame, any buffer that is only read can fill its binding.
    gpu.dispatch(pass, 'paint', [...resources, { buffer: picture }, { buffer: rgb ?? words }], x, y);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return picture;
  }
}

/** Says what to do with the tensors that are most likely to be passed in place of a buffer and its dims. */
function checkOutput(output: GpuOutput): GpuOutput {
  if (!isObject(output)) throw mustBe('output', 'an object with a buffer and dims', output);
  if ('buffer' in output) return output;
  const tensor: { location?: string } = output;
  const remedy =
    tensor.location === 'gpu-buffer'
      ? 'for a tensor of onnxruntime-web, pass { buffer: tensor.gpuBuffer, dims: tensor.dims, type: tensor.type }'
      : "for a tensor on the CPU, use mapToSource, or keep it on the GPU by preferredOutputLocation: 'gpu-buffer'";
  throw new TensorprepError('invalid-argument', `output has no buffer; ${remedy}`);
}
