// What all preprocessors on one device share, and turning WebGPU's silent failures into errors.
import { TensorprepError, causedBy } from '../runtime/error.js';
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

  static of(device: GPUDevice): Gpu {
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

  /** The pipeline of a shader that `compile` has finished. */
  pipeline(shader: Shader): GPUComputePipeline {
    return this.#pipelines.get(shader)!;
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

  #checkAlive(): void {
    if (this.#lost) {
      throw new TensorprepError('gpu', `the GPU device was lost (${this.#lost.reason}): ${this.#lost.message}`, {
        cause: this.#lost,
      });
    }
  }
}
