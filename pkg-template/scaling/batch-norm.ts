import type { Normalize, Spec } from '../frames/spec.js';
import type { HeldLayer } from '../generated/core.js';
import { checkFlag, checkOptions, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type ResultArray, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { scaleInto, type OutOptions } from './result.js';
import { findEntries, isGiven, toEntry, type StateDict, type StateDictOptions } from './state.js';

/** The options of PyTorch's layer. A state dict holds neither. */
export interface BatchNormOptions {
  /** Added to the variance. Default 1e-5. */
  eps?: number;
  /**
   * The share that a training batch takes in the running statistics, from 0 to 1, or `null` for equal shares. Default
   * 0.1.
   */
  momentum?: number | null;
}

/** The gradients of a layer's input and parameters. */
export interface BatchNormGradients {
  input: TensorResult;
  weight: ResultArray<'float32'>;
  bias: ResultArray<'float32'>;
}

/** `torch.nn.BatchNorm2d`, for `[C, H, W]` and `[B, C, H, W]`. */
export class BatchNorm2d extends Resource {
  /** It is never changed, only replaced, so a call that fails leaves no trace. */
  #held: HeldLayer;

  constructor(channels: number, options: BatchNormOptions = {}) {
    super('BatchNorm2d');
    this.#held = call((core) => core.layerNew(channels, options));
  }

  /** Opens what `toJSON` gave, in this release or an earlier one. */
  static fromJSON(json: object): BatchNorm2d {
    const layer = new BatchNorm2d(1);
    layer.#held = call((core) => core.layerFromJson(json));
    return layer;
  }

  /** Normalises by the running statistics, or with `training` by those of `x`, which then move the running ones. */
  forward(x: TensorLike, options?: OutOptions & { training?: boolean }): TensorResult {
    const held = this.#live();
    const { training = false, out } = checkOptions(options, ['training', 'out']);
    checkFlag('options.training', training);
    const [result, trained] = scaleInto('x', x, out, (core, input, allocate) =>
      core.layerForward(held, input, training, allocate),
    );
    this.#held = trained ?? held;
    return result;
  }

  /** The gradients, given that of what `forward` made of `x` in the same mode. It changes no state. */
  backward(x: TensorLike, gradOutput: TensorLike, options: { training: boolean }): BatchNormGradients {
    const held = this.#live();
    const { training } = checkOptions(options, ['training']);
    checkFlag('options.training', training);
    const grad = borrow('gradOutput', gradOutput);
    const [result, [weight, bias]] = scaleInto('x', x, undefined, (core, input, allocate) =>
      core.layerBackward(held, input, grad, training, allocate),
    );
    return { input: result, weight: new Float32Array(weight), bias: new Float32Array(bias) };
  }

  /** One step of plain SGD on the weight and the bias. The result of `backward` fits as it is. */
  step(grads: Record<'weight' | 'bias', ArrayLike<number> | TensorLike>, learningRate: number): void {
    const held = this.#live();
    if (!isObject(grads)) throw mustBe('grads', 'an object', grads);
    const [weight, bias] = [toEntry('grads.weight', grads.weight), toEntry('grads.bias', grads.bias)];
    this.#held = call((core) => core.layerStep(held, weight, bias, learningRate));
  }

  /** Restores the weight and the running variance to 1, and the bias and the running mean to 0. */
  reset(): void {
    const { channels, eps, momentum } = this.#live();
    this.#held = call((core) => core.layerNew(channels, { eps, momentum }));
  }

  /** The one `normalize` that equals that of `fedBy` followed by this layer in evaluation. */
  toNormalize(fedBy: Spec): Normalize {
    const held = this.#live();
    return call((core) => core.layerToNormalize(held, fedBy));
  }

  /** Takes `running_mean` and `running_var`, and `weight` (or `scale`) and `bias` unless the layer had neither. */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const held = this.#live();
    const [[mean, variance], lookUp] = findEntries(state, options, ['running_mean', 'running_var']);
    const affine = ['weight', 'scale', 'bias', 'gamma', 'beta'].map(lookUp);
    const [weight, scale, bias] = affine;
    // A layer with `affine=False` saves none of these. One that has them under names that we do not read must not be
    // taken for such a layer. dfdx calls the weight `scale`.
    const parameters = affine.some(isGiven) ? [[weight, scale].find(isGiven) ?? weight, bias] : [];
    const batches = held.momentum === null ? [lookUp('num_batches_tracked')].find(isGiven) : undefined;
    this.#held = call((core) => core.layerLoad(held, parameters[0], parameters[1], mean, variance, batches));
    return this;
  }

  /** The four lists under PyTorch's names, and `num_batches_tracked` if `momentum` is null. */
  stateDict(): StateDict {
    const held = this.#live();
    return call((core) => core.layerToJson(held)).state;
  }

  /** The options and the whole state. */
  toJSON(): object {
    const held = this.#live();
    return call((core) => core.layerToJson(held));
  }

  #live(): HeldLayer {
    this.checkLive();
    return this.#held;
  }
}
