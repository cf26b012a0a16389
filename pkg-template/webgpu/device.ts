// What all preprocessors and overlays on one device share, and turning WebGPU's silent failures into errors.
import { TensorprepError, causedBy, mustBe } from '../runtime/error.js';
import { roundUp, type Size } from '../runtime/geometry.js';
import type { CachedResource } from './cached-resource.js';
import { sourceOf, type Shader } from './shaders.js';

// The values are written out, because the `GPUBufferUsage` global is missing when a device comes from a native binding.
export const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

const cache = new WeakMap<GPUDevice, Gpu>();

/** The caller's device, and its cache of compute pipelines. */
export class Gpu {
  readonly device: GPUDevice;
  #lost?: GPUDeviceLostInfo;
  readonly #compiling = new Map<Shader, Promise<unknown>>();
  readonly #pipelines = new Map<Shader, GPUComputePipeline>();

  /** `device` is the caller's `options.device`. */
  static of(device: GPUDevice | undefined): Gpu {
    if (typeof device?.createComputePipelineAsync !== 'function') throw mustBe('options.device', 'a GPUDevice', device);
    if (!cache.has(device)) cache.set(device, new Gpu(device));
    return cache.get(device)!;
  }

  private constructor(device: GPUDevice) {
    this.device = device;
    void device.lost.then((info) => (this.#lost = info));
  }

  /** The shaders do not depend on the spec, so each is compiled once for a device. */
  async compile(shaders: Shader[]): Promise<void> {
    const compile = async (shader: Shader) => {
      const compute = { module: this.device.createShaderModule({ code: sourceOf(shader) }), entryPoint: 'main' };
      this.#pipelines.set(shader, await this.device.createComputePipelineAsync({ layout: 'auto', compute }));
    };
    await this.withErrorScopes(() => {
      for (const shader of shaders) if (!this.#compiling.has(shader)) this.#compiling.set(shader, compile(shader));
      return Promise.all(shaders.map((shader) => this.#compiling.get(shader)));
    });
  }

  hasCompiled(shader: Shader): boolean {
    return this.#pipelines.has(shader);
  }

  /** Encodes `x` by `y` workgroups, rounded up, of a shader that `compile` has finished. */
  dispatch(pass: GPUComputePassEncoder, shader: Shader, resources: GPUBindingResource[], x: number, y: number): void {
    const pipeline = this.#pipelines.get(shader)!;
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(Math.ceil(x), Math.ceil(y));
  }

  /** The storage buffer of `resource`, which is replaced if it is too small. Errors call its contents `what`. */
  bufferOfAtLeast(resource: CachedResource<GPUBuffer>, what: string, bytes: number): GPUBuffer {
    const size = roundUp(bytes, 4);
    this.checkBinding(what, size);
    return resource.get(
      (current) => current.size >= size,
      () => this.device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }),
    );
  }

  /** Runs `action` in error scopes, and rejects if any GPU call that it made before its first await was invalid. */
  async withErrorScopes<T>(action: () => T | Promise<T>): Promise<T> {
    this.#checkAlive();
    const scopes = ['validation', 'internal', 'out-of-memory'] as const;
    for (const scope of scopes) this.device.pushErrorScope(scope);
    const result = (async () => action())();
    const [outcome, ...errors] = await Promise.allSettled([result, ...scopes.map(() => this.device.popErrorScope())]);
    // A lost device reports no errors at all.
    this.#checkAlive();
    if (outcome.status === 'rejected' && outcome.reason instanceof TensorprepError) throw outcome.reason;
    const refusal = errors.map((error) => (error.status === 'fulfilled' ? error.value : error.reason)).find(Boolean);
    if (refusal) throw new TensorprepError('gpu', `the GPU refused the work: ${refusal.message}`, { cause: refusal });
    if (outcome.status === 'rejected') throw causedBy(outcome.reason, 'gpu', 'the GPU refused the work');
    return outcome.value;
  }

  /** Refuses a storage buffer that the device could not bind. */
  checkBinding(what: string, bytes: number): void {
    const limit = Math.min(this.device.limits.maxStorageBufferBindingSize, this.device.limits.maxBufferSize);
    if (bytes > limit)
      throw new TensorprepError('unsupported', `${what} needs ${bytes} bytes, past the device's limit of ${limit}`);
  }

  /** Refuses a texture that the device could not make. */
  checkTexture(name: string, { width, height }: Size): void {
    const limit = this.device.limits.maxTextureDimension2D;
    if (Math.max(width, height) > limit) {
      const message = `${name} is ${width}x${height}, past the device's limit of ${limit} a side`;
      throw new TensorprepError('unsupported', message);
    }
  }

  #checkAlive(): void {
    if (this.#lost) {
      throw new TensorprepError('gpu', `the GPU device was lost (${this.#lost.reason}): ${this.#lost.message}`, {
        cause: this.#lost,
      });
    }
  }
}

/** Refuses what is not a buffer of at least `bytes`, with all of the `usage` flags, which errors call `flags`. */
export function checkBuffer(name: string, buffer: GPUBuffer, bytes: number, usage: number, flags: string): void {
  if (typeof buffer?.mapAsync !== 'function') throw mustBe(name, 'a GPUBuffer', buffer);
  if (buffer.size < roundUp(bytes, 4)) throw mustBe(`${name}.size`, `at least ${roundUp(bytes, 4)}`, buffer.size);
  if (~buffer.usage & usage) throw mustBe(`${name}.usage`, `${flags} at least`, buffer.usage);
}
