import type { Normalize, Spec } from '../frames/spec.js';
import type { LayerState } from '../generated/core.js';
import { checkFlag, checkOptions, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type ResultArray, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { scaleInto, type OutOptions } from './result.js';
import { findEntries, isGiven, toEntry, type StateDict, type StateDictOptions } from './state.js';

/**
 * The options of PyTorch's layer. A state dict does not hold them, so give the values that Python used.
 *
 * @example
 * ```ts
 * const options: BatchNormOptions = { momentum: 0.5 };
 * const layer = new BatchNorm2d(1, options);
 * layer.forward({ data: Float32Array.of(10, 30), dims: [1, 1, 2] }, { training: true });
 * // The running mean moves half of the way from 0 to 20.
 * console.log(layer.stateDict().running_mean); // [10]
 * ```
 */
export interface BatchNormOptions {
  /** Added to the variance. Default 1e-5. */
  eps?: number;
  /**
   * The weight of a training batch in the moving average of the running statistics, from 0 to 1, or `null` for a
   * cumulative average. Default 0.1.
   */
  momentum?: number | null;
}

/**
 * The gradients of a layer's input and parameters.
 *
 * @example
 * ```ts
 * const x = { data: Float32Array.of(2, 3), dims: [1, 1, 2] };
 * const ones = { data: Float32Array.of(1, 1), dims: [1, 1, 2] };
 * const grads: BatchNormGradients = new BatchNorm2d(1, { eps: 0 }).backward(x, ones, { training: false });
 * console.log(grads.input.dims, grads.weight, grads.bias); // [1, 1, 2], 5, 2
 * ```
 */
export interface BatchNormGradients {
  /** The gradient of the input, in the input's shape. */
  input: TensorResult;
  /** The gradient of the weight, one number for each channel. */
  weight: ResultArray<'float32'>;
  /** The gradient of the bias, one number for each channel. */
  bias: ResultArray<'float32'>;
}

/**
 * `torch.nn.BatchNorm2d`, for `[C, H, W]` and `[B, C, H, W]`.
 *
 * @example
 * ```ts
 * const state = { running_mean: [10], running_var: [4], weight: [3], bias: [1] };
 * const layer = new BatchNorm2d(1).loadStateDict(state);
 * // (x - 10) / √4 × 3 + 1
 * console.log(layer.forward({ data: Float32Array.of(10, 12), dims: [1, 1, 2] }).data); // about 1, 4
 * ```
 */
export class BatchNorm2d extends Resource {
  /** Immutable, and replaced only on success, so a call that fails changes nothing. */
  #state: LayerState;

  constructor(channels: number, options: BatchNormOptions = {}) {
    super('BatchNorm2d');
    this.#state = coreWasm.call((core) => core.layerNew(channels, options));
  }

  /**
   * Opens what `toJSON` gave, in this release or an earlier one.
   *
   * @example
   * ```ts
   * const saved = JSON.stringify(new BatchNorm2d(2).loadStateDict({ running_mean: [1, 2], running_var: [4, 9] }));
   * console.log(BatchNorm2d.fromJSON(JSON.parse(saved)).stateDict().running_var); // [4, 9]
   * ```
   */
  static fromJSON(json: object): BatchNorm2d {
    const layer = new BatchNorm2d(1);
    layer.#state = coreWasm.call((core) => core.layerFromJson(json));
    return layer;
  }

  /**
   * Normalises `x` by the running statistics. With `training`, it uses the statistics of `x` instead, and updates the
   * running ones. That needs more than one value for each channel.
   *
   * @example
   * ```ts
   * const layer = new BatchNorm2d(1, { eps: 0 });
   * const x = { data: Float32Array.of(10, 30), dims: [1, 1, 1, 2] };
   * // A new layer has a running mean of 0 and a running variance of 1.
   * console.log(layer.forward(x).data); // 10, 30
   * console.log(layer.forward(x, { training: true }).data); // about -1, 1
   * ```
   */
  forward(x: TensorLike, options?: OutOptions & { training?: boolean }): TensorResult {
    const state = this.#live();
    const { training = false, out } = checkOptions(options, ['training', 'out']);
    checkFlag('options.training', training);
    const [result, trained] = scaleInto('x', x, out, (core, input, allocate) =>
      core.layerForward(state, input, training, allocate),
    );
    this.#state = trained ?? state;
    return result;
  }

  /**
   * Backpropagates `gradOutput`, the gradient of the result of `forward(x)` with the same `training`. It changes no
   * state, and needs no `forward` before it.
   *
   * @example
   * ```ts
   * const layer = new BatchNorm2d(1, { eps: 0 }).loadStateDict({ running_mean: [0], running_var: [4] });
   * const x = { data: Float32Array.of(2, 6), dims: [1, 1, 2] };
   * const gradOutput = { data: Float32Array.of(1, 3), dims: [1, 1, 2] };
   * // The layer halves its input, and so it halves the gradient too.
   * console.log(layer.backward(x, gradOutput, { training: false }).input.data); // 0.5, 1.5
   * ```
   */
  backward(x: TensorLike, gradOutput: TensorLike, options: { training: boolean }): BatchNormGradients {
    const state = this.#live();
    const { training } = checkOptions(options, ['training']);
    checkFlag('options.training', training);
    const grad = borrow('gradOutput', gradOutput);
    const [result, [weight, bias]] = scaleInto('x', x, undefined, (core, input, allocate) =>
      core.layerBackward(state, input, grad, training, allocate),
    );
    return { input: result, weight: new Float32Array(weight), bias: new Float32Array(bias) };
  }

  /**
   * One step of plain SGD on the weight and the bias. The result of `backward` fits as it is.
   *
   * @example
   * ```ts
   * const layer = new BatchNorm2d(1);
   * layer.step({ weight: [1], bias: [-2] }, 0.25);
   * const { weight, bias } = layer.stateDict();
   * console.log(weight, bias); // [0.75], [0.5]
   * ```
   */
  step(grads: Record<'weight' | 'bias', ArrayLike<number> | TensorLike>, learningRate: number): void {
    const state = this.#live();
    if (!isObject(grads)) throw mustBe('grads', 'an object', grads);
    const [weight, bias] = [toEntry('grads.weight', grads.weight), toEntry('grads.bias', grads.bias)];
    this.#state = coreWasm.call((core) => core.layerStep(state, weight, bias, learningRate));
  }

  /**
   * Restores the weight and the running variance to 1, and the bias and the running mean to 0.
   *
   * @example
   * ```ts
   * const layer = new BatchNorm2d(1).loadStateDict({ running_mean: [10], running_var: [4] });
   * layer.reset();
   * console.log(layer.stateDict().running_mean, layer.stateDict().running_var); // [0], [1]
   * ```
   */
  reset(): void {
    const { channels, eps, momentum } = this.#live();
    this.#state = coreWasm.call((core) => core.layerNew(channels, { eps, momentum }));
  }

  /**
   * Folds this layer, in evaluation mode, into a spec. The result replaces the `normalize` of `fedBy`, and does the
   * work of both in one step.
   *
   * @example
   * ```ts
   * const layer = new BatchNorm2d(1, { eps: 0 }).loadStateDict({ running_mean: [100], running_var: [2500] });
   * const spec = { color: 'gray' } satisfies Spec;
   * const fused = new Preprocessor({ ...spec, normalize: layer.toNormalize(spec) });
   * console.log(fused.runSync({ data: Uint8Array.of(0, 150), width: 2, height: 1, channels: 1 }).data); // about -2, 1
   * ```
   */
  toNormalize(fedBy: Spec): Normalize {
    const state = this.#live();
    return coreWasm.call((core) => core.layerToNormalize(state, fedBy));
  }

  /**
   * Takes `running_mean` and `running_var`, and `weight` (or `scale`) and `bias` unless the layer had neither.
   *
   * @example
   * ```ts
   * // The state of a layer with affine=False has no weight and no bias.
   * const layer = new BatchNorm2d(2).loadStateDict({ running_mean: [1, 2], running_var: [4, 9] });
   * console.log(layer.stateDict().weight, layer.stateDict().bias); // [1, 1], [0, 0]
   * ```
   */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const current = this.#live();
    const [[mean, variance], lookUp] = findEntries(state, options, ['running_mean', 'running_var']);
    const affine = ['weight', 'scale', 'bias', 'gamma', 'beta'].map(lookUp);
    const [weight, scale, bias] = affine;
    // A layer with `affine=False` saves none of these. One that has them under names that we do not read must not be
    // taken for such a layer. dfdx calls the weight `scale`.
    const parameters = affine.some(isGiven) ? [[weight, scale].find(isGiven) ?? weight, bias] : [];
    const batches = current.momentum === null ? [lookUp('num_batches_tracked')].find(isGiven) : undefined;
    this.#state = coreWasm.call((core) =>
      core.layerLoad(current, parameters[0], parameters[1], mean, variance, batches),
    );
    return this;
  }

  /**
   * The weight, the bias and the running statistics under PyTorch's names, and `num_batches_tracked` if `momentum` is
   * null.
   *
   * @example
   * ```ts
   * console.log(new BatchNorm2d(1).stateDict()); // { weight: [1], bias: [0], running_mean: [0], running_var: [1] }
   * ```
   */
  stateDict(): StateDict {
    const state = this.#live();
    return coreWasm.call((core) => core.layerToJson(state)).state;
  }

  /**
   * The options and the whole state.
   *
   * @example
   * ```ts
   * // JSON.stringify calls it. Unlike a state dict, it keeps the options.
   * const text = JSON.stringify(new BatchNorm2d(3, { momentum: 0.25 }));
   * console.log(JSON.parse(text).options.momentum); // 0.25
   * ```
   */
  toJSON(): object {
    const state = this.#live();
    return coreWasm.call((core) => core.layerToJson(state));
  }

  #live(): LayerState {
    this.checkLive();
    return this.#state;
  }
}
