// One picture's GPU work: bring it in, and submit the two passes for each part of the tensor that it fills.
import type { GpuProgram } from '../generated/frames.js';
import { TensorprepError, classOf } from '../runtime/error.js';
import { unreadable } from '../sources/capture.js';
import { claim } from './contents.js';
import { COPY_DST, COPY_SRC, STORAGE, type Gpu } from './device.js';
import type { Target } from './outputs.js';
import { Reusable } from './reusable.js';
import { FIRST_GROUP, SECOND_GROUP, type Route, type Shader } from './shaders.js';

/** A picture, and its place in a tensor of `bytes`. */
export interface Job {
  id: symbol;
  /** What errors call the picture. */
  name: string;
  image: Uint8Array | VideoFrame | ImageBitmap;
  /** It fills `count` items of the batch from `first` on, and `program` gives the work for each. */
  first: number;
  count: number;
  program(index: number): GpuProgram;
  /** Whether any of them is a warp. */
  hasWarps?: boolean;
  itemBytes: number;
  bytes: number;
  target: Target;
}

/** `copyExternalImageToTexture` renders into its target. */
const TEXTURE_USAGE = 0x2 | 0x4 | 0x10; // COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT
/** Below the 65,535 workgroups that every device allows along an axis. */
const MAX_GROUPS = 32_768;

export function roundUp(bytes: number, multiple: number): number {
  return Math.ceil(bytes / multiple) * multiple;
}

/** The buffers of one preprocessor, and the work that it submits. */
export class Dispatcher {
  readonly #gpu: Gpu;
  readonly #buffers = {
    program: new Reusable<GPUBuffer>(),
    upload: new Reusable<GPUBuffer>(),
    between: new Reusable<GPUBuffer>(),
  };
  readonly #texture = new Reusable<GPUTexture>();
  #uploaded?: GpuProgram;

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
  }

  /** Submits the work, and gives the buffer that the tensor of `job.bytes` will be in. */
  async run(job: Job): Promise<GPUBuffer> {
    this.#gpu.checkBinding('the tensor', roundUp(job.bytes, 16));
    // Few programs warp, and those shaders are the slowest to compile.
    const warp: Shader = `${routeOf(job.image)} warp`;
    if (job.hasWarps && !this.#gpu.hasCompiled(warp)) await this.#gpu.compile([warp]);
    try {
      return await this.#attempt(job, true);
    } catch (error) {
      if ('out' in job.target || (error as TensorprepError).code !== 'gpu') throw error;
      // The caller may have destroyed the buffer that we last gave out, which only a refusal reveals.
      return this.#attempt(job, false);
    }
  }

  async #attempt(job: Job, reuseOutput: boolean): Promise<GPUBuffer> {
    let [accepted, unclaim] = [false, () => {}];
    try {
      const buffer = await this.#gpu.checked(() => {
        const source = this.#bringIn(job);
        const target = 'out' in job.target ? job.target.out : this.#ownOutput(job.target.own, job.bytes, reuseOutput);
        unclaim = claim(target, job.id);
        for (let index = 0; index < job.count; index++) this.#submitItem(job, index, source, target);
        return target;
      });
      accepted = true;
      return buffer;
    } finally {
      // Of several items, the first ones may have been written, and then the earlier tensor is gone.
      if (!accepted && job.count <= 1) unclaim();
      if (!accepted) this.#uploaded = undefined;
      for (const reusable of this.#all()) reusable.settle(accepted);
      if ('own' in job.target) job.target.own.settle(accepted);
    }
  }

  destroy(): void {
    for (const reusable of this.#all()) reusable.destroy();
  }

  #all() {
    return [...Object.values(this.#buffers), this.#texture];
  }

  #ownOutput(own: Reusable<GPUBuffer>, bytes: number, reuse: boolean): GPUBuffer {
    const size = roundUp(bytes, 16);
    const create = () => this.#gpu.device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    return own.get((kept) => reuse && kept.size === size, create);
  }

  /** Writes and submits take effect in order, so each item can use the same buffers as the one before. */
  #submitItem(job: Job, index: number, source: GPUBindingResource, target: GPUBuffer): void {
    const { device } = this.#gpu;
    const program = job.program(index);
    const between = this.#atLeast(this.#buffers.between, 'the half-resized picture', program.intermediateBytes);
    const words = this.#atLeast(this.#buffers.program, 'the plan', program.words.byteLength);
    if (program !== this.#uploaded) device.queue.writeBuffer(words, 0, program.words);
    this.#uploaded = program;
    device.queue.writeBuffer(words, 0, Uint32Array.of(job.first + index));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    const dispatch = (shader: Shader, own: GPUBindingResource, x: number, y: number) => {
      const pipeline = this.#gpu.pipeline(shader);
      const entries = [{ buffer: words }, { buffer: between }, own].map((resource, binding) => ({ binding, resource }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(Math.ceil(x), Math.ceil(y));
    };
    const route = routeOf(job.image);
    dispatch(
      program.mapping.transform ? `${route} warp` : route,
      source,
      program.grid[0] / FIRST_GROUP,
      program.grid[1] / FIRST_GROUP,
    );
    // An item may start in the middle of a word, and so reach one more.
    const groups = Math.ceil((job.itemBytes / 4 + 1) / SECOND_GROUP);
    const tensor = { buffer: target, size: roundUp(job.bytes, 4) };
    dispatch('second', tensor, Math.min(groups, MAX_GROUPS), groups / MAX_GROUPS);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  #atLeast(reusable: Reusable<GPUBuffer>, what: string, bytes: number): GPUBuffer {
    const size = roundUp(bytes, 4);
    this.#gpu.checkBinding(what, size);
    return reusable.get(
      (kept) => kept.size >= size,
      () => this.#gpu.device.createBuffer({ size, usage: STORAGE | COPY_DST }),
    );
  }

  #bringIn({ name, image }: Job): GPUBindingResource {
    const { device } = this.#gpu;
    if (ArrayBuffer.isView(image)) {
      const pixels = image as Uint8Array<ArrayBuffer>;
      // WebGPU takes no view of a buffer whose length can change.
      const { resizable, growable } = pixels.buffer as { resizable?: boolean; growable?: boolean };
      const bytes = resizable || growable ? pixels.slice() : pixels;
      const buffer = this.#atLeast(this.#buffers.upload, 'the source', bytes.length);
      // Writes come in whole words.
      const whole = bytes.length & ~3;
      device.queue.writeBuffer(buffer, 0, bytes, 0, whole);
      if (whole < bytes.length)
        device.queue.writeBuffer(buffer, whole, Uint8Array.of(...bytes.subarray(whole), 0, 0, 0), 0, 4);
      return { buffer };
    }
    const { width, height } = textureSize(image);
    const limit = device.limits.maxTextureDimension2D;
    if (Math.max(width, height) > limit) {
      throw new TensorprepError(
        'unsupported',
        `${name} is ${width}x${height}, past the device's limit of ${limit} a side`,
      );
    }
    if (routeOf(image) === 'video') return device.importExternalTexture({ source: image as VideoFrame });
    const create = () => device.createTexture({ size: [width, height], format: 'rgba8unorm', usage: TEXTURE_USAGE });
    const texture = this.#texture.get((kept) => kept.width === width && kept.height === height, create);
    try {
      device.queue.copyExternalImageToTexture({ source: image }, { texture }, [width, height]);
    } catch (cause) {
      throw unreadable(name, cause, 'could not be copied to the GPU; pass its file as a Blob, or raw pixels');
    }
    return texture.createView();
  }
}

export function routeOf(image: Job['image']): Route {
  return ArrayBuffer.isView(image) ? 'upload' : classOf(image) === 'VideoFrame' ? 'video' : 'texture';
}

/** WebGPU sees a frame upright and at its display size. */
export function textureSize(image: VideoFrame | ImageBitmap): { width: number; height: number } {
  return 'displayWidth' in image
    ? { width: image.displayWidth, height: image.displayHeight }
    : { width: image.width, height: image.height };
}
