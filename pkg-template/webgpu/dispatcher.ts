// One picture's GPU work: uploads or imports it, and submits the two resize passes for each batch item that it fills.
import type { GpuProgram } from '../generated/frames.js';
import { classOf, type TensorprepError } from '../runtime/error.js';
import { roundUp } from '../runtime/geometry.js';
import { unreadable } from '../sources/capture.js';
import { recordWrite } from './last-writer.js';
import { COPY_DST, COPY_SRC, STORAGE, type Gpu } from './device.js';
import type { Target } from './output-pool.js';
import { CachedResource } from './cached-resource.js';
import { FIRST_WORKGROUP_SIZE, SECOND_WORKGROUP_SIZE, type InputKind, type Shader } from './shaders.js';

/** A picture, and where its output goes in a tensor of `bytes` bytes. */
export interface Job {
  id: symbol;
  /** The picture's name in error messages. */
  name: string;
  image: Uint8Array | VideoFrame | ImageBitmap;
  /** It fills `count` items of the batch from `first` on, and `program` gives the work for each. */
  first: number;
  count: number;
  program(index: number): GpuProgram;
  /** Whether any of those items is an affine or perspective warp. */
  hasWarps?: boolean;
  itemBytes: number;
  bytes: number;
  target: Target;
}

/** `copyExternalImageToTexture` renders into its target. */
const TEXTURE_USAGE = 0x2 | 0x4 | 0x10; // COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT
/** Below the 65,535 workgroups that every device allows along an axis. */
const MAX_GROUPS = 32_768;

/** The buffers of one preprocessor, and the work that it submits. */
export class Dispatcher {
  readonly #gpu: Gpu;
  readonly #buffers = {
    program: new CachedResource<GPUBuffer>(),
    upload: new CachedResource<GPUBuffer>(),
    intermediate: new CachedResource<GPUBuffer>(),
    rectifyProgram: new CachedResource<GPUBuffer>(),
    rectified: new CachedResource<GPUBuffer>(),
  };
  readonly #texture = new CachedResource<GPUTexture>();
  #uploaded?: GpuProgram;

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
  }

  /** Submits the work, and gives the buffer that the tensor of `job.bytes` will be in. */
  async run(job: Job): Promise<GPUBuffer> {
    this.#gpu.checkBinding('the tensor', roundUp(job.bytes, 16));
    // The warp shaders are compiled on first use, since few programs need them and they compile slowest.
    const warp: Shader = `${inputKindOf(job.image)} warp`;
    if (job.hasWarps && !this.#gpu.hasCompiled(warp)) await this.#gpu.compile([warp]);
    try {
      return await this.#attempt(job, true);
    } catch (error) {
      if ('out' in job.target || (error as TensorprepError).code !== 'gpu') throw error;
      // The caller may have destroyed the buffer that we last returned. Only a validation error reveals that.
      return this.#attempt(job, false);
    }
  }

  async #attempt(job: Job, reuseOutput: boolean): Promise<GPUBuffer> {
    let [accepted, undoRecord] = [false, () => {}];
    try {
      const buffer = await this.#gpu.withErrorScopes(() => {
        const source = this.#bindSource(job);
        const target = 'out' in job.target ? job.target.out : this.#ownOutput(job.target.own, job.bytes, reuseOutput);
        undoRecord = recordWrite(target, job.id);
        for (let index = 0; index < job.count; index++) this.#submitItem(job, index, source, target);
        return target;
      });
      accepted = true;
      return buffer;
    } finally {
      // Of several items, the first ones may have been written, and then the earlier tensor is gone.
      if (!accepted && job.count <= 1) undoRecord();
      if (!accepted) this.#uploaded = undefined;
      for (const resource of this.#all()) resource.commitOrRollBack(accepted);
      if ('own' in job.target) job.target.own.commitOrRollBack(accepted);
    }
  }

  destroy(): void {
    for (const resource of this.#all()) resource.destroy();
  }

  #all() {
    return [...Object.values(this.#buffers), this.#texture];
  }

  #ownOutput(own: CachedResource<GPUBuffer>, bytes: number, reuse: boolean): GPUBuffer {
    const size = roundUp(bytes, 16);
    const create = () => this.#gpu.device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    return own.get((current) => reuse && current.size === size, create);
  }

  /** Queue writes and submits take effect in order, so each item can reuse the previous item's buffers. */
  #submitItem(job: Job, index: number, source: GPUBindingResource, target: GPUBuffer): void {
    const { device } = this.#gpu;
    const program = job.program(index);
    const intermediate = this.#gpu.bufferOfAtLeast(
      this.#buffers.intermediate,
      'the half-resized picture',
      program.intermediateBytes,
    );
    const words = this.#gpu.bufferOfAtLeast(this.#buffers.program, 'the plan', program.words.byteLength);
    if (program !== this.#uploaded) device.queue.writeBuffer(words, 0, program.words);
    this.#uploaded = program;
    device.queue.writeBuffer(words, 0, Uint32Array.of(job.first + index));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    const dispatch = (shader: Shader, buffers: GPUBuffer[], own: GPUBindingResource, x: number, y: number) =>
      this.#gpu.dispatch(pass, shader, [...buffers.map((buffer) => ({ buffer })), own], x, y);
    const firstPass = (shader: Shader, buffers: GPUBuffer[], input: GPUBindingResource, { grid }: GpuProgram) =>
      dispatch(shader, buffers, input, grid[0] / FIRST_WORKGROUP_SIZE, grid[1] / FIRST_WORKGROUP_SIZE);
    const [inputKind, buffers, { rectify }] = [inputKindOf(job.image), [words, intermediate], program];
    if (rectify) {
      const warp = this.#gpu.bufferOfAtLeast(this.#buffers.rectifyProgram, 'the plan', rectify.words.byteLength);
      const rectified = this.#gpu.bufferOfAtLeast(this.#buffers.rectified, 'the quad', rectify.intermediateBytes);
      device.queue.writeBuffer(warp, 0, rectify.words);
      firstPass(`${inputKind} warp`, [warp, rectified], source, rectify);
      firstPass('upload', buffers, { buffer: rectified }, program);
    } else {
      firstPass(program.mapping.transform ? `${inputKind} warp` : inputKind, buffers, source, program);
    }
    // An item may start in the middle of a 32-bit word, and so touch one more word.
    const groups = Math.ceil((job.itemBytes / 4 + 1) / SECOND_WORKGROUP_SIZE);
    const tensor = { buffer: target, size: roundUp(job.bytes, 4) };
    dispatch('second', buffers, tensor, Math.min(groups, MAX_GROUPS), groups / MAX_GROUPS);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  #bindSource({ name, image }: Job): GPUBindingResource {
    const { device } = this.#gpu;
    if (ArrayBuffer.isView(image)) {
      const pixels = image as Uint8Array<ArrayBuffer>;
      // WebGPU takes no view of a buffer whose length can change.
      const { resizable, growable } = pixels.buffer as { resizable?: boolean; growable?: boolean };
      const bytes = resizable || growable ? pixels.slice() : pixels;
      const buffer = this.#gpu.bufferOfAtLeast(this.#buffers.upload, 'the source', bytes.length);
      // `writeBuffer` needs a multiple of 4 bytes, so the tail is padded and written separately.
      const whole = bytes.length & ~3;
      device.queue.writeBuffer(buffer, 0, bytes, 0, whole);
      if (whole < bytes.length)
        device.queue.writeBuffer(buffer, whole, Uint8Array.of(...bytes.subarray(whole), 0, 0, 0), 0, 4);
      return { buffer };
    }
    const { width, height } = textureSize(image);
    this.#gpu.checkTexture(name, { width, height });
    if (inputKindOf(image) === 'video') return device.importExternalTexture({ source: image as VideoFrame });
    const create = () => device.createTexture({ size: [width, height], format: 'rgba8unorm', usage: TEXTURE_USAGE });
    const texture = this.#texture.get((current) => current.width === width && current.height === height, create);
    try {
      device.queue.copyExternalImageToTexture({ source: image }, { texture }, [width, height]);
    } catch (cause) {
      throw unreadable(name, cause, 'could not be copied to the GPU; pass its file as a Blob, or raw pixels');
    }
    return texture.createView();
  }
}

export function inputKindOf(image: Job['image']): InputKind {
  return ArrayBuffer.isView(image) ? 'upload' : classOf(image) === 'VideoFrame' ? 'video' : 'texture';
}

/** WebGPU sees a frame upright and at its display size. */
export function textureSize(image: VideoFrame | ImageBitmap): { width: number; height: number } {
  return 'displayWidth' in image
    ? { width: image.displayWidth, height: image.displayHeight }
    : { width: image.width, height: image.height };
}
