// One frame's GPU work: bring the picture in, run the two passes, submit once.
import type { GpuProgram } from '../generated/frames.js';
import { TensorprepError, classOf } from '../runtime/error.js';
import { unreadable } from '../sources/capture.js';
import type { Picture } from '../sources/picture.js';
import { claim } from './contents.js';
import { COPY_DST, COPY_SRC, STORAGE, type Gpu } from './device.js';
import { Reusable } from './reusable.js';
import { FIRST_GROUP, SECOND_GROUP, type Shader } from './shaders.js';

/** One frame to turn into a tensor of `bytes`, in `out` or else in a buffer of ours. */
export interface Job {
  id: symbol;
  image: Picture | VideoFrame | ImageBitmap;
  program: GpuProgram;
  bytes: number;
  out?: GPUBuffer;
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
  readonly #pipelines: Record<Shader, GPUComputePipeline>;
  readonly #buffers = {
    program: new Reusable<GPUBuffer>(),
    upload: new Reusable<GPUBuffer>(),
    between: new Reusable<GPUBuffer>(),
  };
  readonly #texture = new Reusable<GPUTexture>();
  readonly #output = new Reusable<GPUBuffer>();
  #uploaded?: GpuProgram;

  constructor(gpu: Gpu, pipelines: Record<Shader, GPUComputePipeline>) {
    this.#gpu = gpu;
    this.#pipelines = pipelines;
  }

  /** Submits the work, and gives the buffer that the tensor of `job.bytes` will be in. */
  async run(job: Job): Promise<GPUBuffer> {
    try {
      return await this.#attempt(job, true);
    } catch (error) {
      if (job.out || (error as TensorprepError).code !== 'gpu') throw error;
      // The caller may have destroyed the buffer that we last gave out, which only a refusal reveals.
      return this.#attempt(job, false);
    }
  }

  async #attempt(job: Job, reuseOutput: boolean): Promise<GPUBuffer> {
    let [accepted, unclaim] = [false, () => {}];
    try {
      const buffer = await this.#gpu.checked(() => {
        const written = this.#submit(job, reuseOutput);
        unclaim = claim(written, job.id);
        return written;
      });
      accepted = true;
      return buffer;
    } finally {
      if (!accepted) unclaim();
      this.#uploaded = accepted ? job.program : undefined;
      for (const reusable of this.#all()) reusable.settle(accepted);
    }
  }

  destroy(): void {
    for (const reusable of this.#all()) reusable.destroy();
  }

  #all() {
    return [...Object.values(this.#buffers), this.#texture, this.#output];
  }

  #submit({ image, program, bytes, out }: Job, reuseOutput: boolean): GPUBuffer {
    const { device } = this.#gpu;
    this.#gpu.checkBinding('the tensor', roundUp(bytes, 16));
    const between = this.#atLeast(this.#buffers.between, 'the half-resized picture', program.intermediateBytes);
    const words = this.#atLeast(this.#buffers.program, 'the plan', program.words.byteLength);
    const [kind, source] = this.#bringIn(image);
    if (program !== this.#uploaded) device.queue.writeBuffer(words, 0, program.words);
    const size = roundUp(bytes, 16);
    const create = () => device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    const buffer = out ?? this.#output.get((kept) => reuseOutput && kept.size === size, create);

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    const dispatch = (pipeline: GPUComputePipeline, own: GPUBindingResource, x: number, y: number) => {
      const entries = [{ buffer: words }, { buffer: between }, own].map((resource, binding) => ({ binding, resource }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(Math.ceil(x), Math.ceil(y));
    };
    dispatch(this.#pipelines[kind], source, program.grid[0] / FIRST_GROUP, program.grid[1] / FIRST_GROUP);
    const groups = Math.ceil(bytes / 4 / SECOND_GROUP);
    dispatch(
      this.#pipelines.second,
      { buffer, size: roundUp(bytes, 4) },
      Math.min(groups, MAX_GROUPS),
      groups / MAX_GROUPS,
    );
    pass.end();
    device.queue.submit([encoder.finish()]);
    return buffer;
  }

  #atLeast(reusable: Reusable<GPUBuffer>, what: string, bytes: number): GPUBuffer {
    const size = roundUp(bytes, 4);
    this.#gpu.checkBinding(what, size);
    return reusable.get(
      (kept) => kept.size >= size,
      () => this.#gpu.device.createBuffer({ size, usage: STORAGE | COPY_DST }),
    );
  }

  #bringIn(image: Picture | VideoFrame | ImageBitmap): [Shader, GPUBindingResource] {
    const { device } = this.#gpu;
    if ('content' in image) {
      const pixels = image.content as Uint8Array<ArrayBuffer>;
      if (pixels.length !== image.description.byteLength) {
        throw new TensorprepError('invalid-argument', 'source.data was detached or shrunk while the call was pending');
      }
      // WebGPU takes no view of a buffer whose length can change.
      const { resizable, growable } = pixels.buffer as { resizable?: boolean; growable?: boolean };
      const bytes = resizable || growable ? pixels.slice() : pixels;
      const buffer = this.#atLeast(this.#buffers.upload, 'the source', bytes.length);
      // Writes come in whole words.
      const whole = bytes.length & ~3;
      device.queue.writeBuffer(buffer, 0, bytes, 0, whole);
      if (whole < bytes.length)
        device.queue.writeBuffer(buffer, whole, Uint8Array.of(...bytes.subarray(whole), 0, 0, 0), 0, 4);
      return ['upload', { buffer }];
    }
    const { width, height } = sizeOf(image);
    const limit = device.limits.maxTextureDimension2D;
    if (Math.max(width, height) > limit) {
      throw new TensorprepError(
        'unsupported',
        `source is ${width}x${height}, past the device's limit of ${limit} a side`,
      );
    }
    if (classOf(image) === 'VideoFrame')
      return ['video', device.importExternalTexture({ source: image as VideoFrame })];
    const create = () => device.createTexture({ size: [width, height], format: 'rgba8unorm', usage: TEXTURE_USAGE });
    const texture = this.#texture.get((kept) => kept.width === width && kept.height === height, create);
    try {
      device.queue.copyExternalImageToTexture({ source: image }, { texture }, [width, height]);
    } catch (cause) {
      throw unreadable('source', cause, 'could not be copied to the GPU; pass its file as a Blob, or raw pixels');
    }
    return ['texture', texture.createView()];
  }
}

/** WebGPU sees a frame upright and at its display size. */
export function sizeOf(image: VideoFrame | ImageBitmap): { width: number; height: number } {
  return 'displayWidth' in image
    ? { width: image.displayWidth, height: image.displayHeight }
    : { width: image.width, height: image.height };
}
