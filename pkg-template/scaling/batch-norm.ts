import type { Normalize, Spec } from '../frames/spec.js';
import { checkFlag, checkOptions, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type ResultArray, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { prepare, type OutOptions } from './result.js';
import { decode, pickEntries, plain, type StateDict, type StateDictOptions } from './state.js';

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

/** All that a layer is: its JSON, with typed arrays. It is only ever replaced, so a call that fails leaves no trace. */
interface Held {
  channels: number;
  options: BatchNormOptions;
  state: object;
}

/** `torch.nn.BatchNorm2d`, for `[C, H, W]` and `[B, C, H, W]`. */
export class BatchNorm2d extends Resource {
  #held: Held;

  constructor(channels: number, options: BatchNormOptions = {}) {
    super('BatchNorm2d');
    this.#held = call((core) => core.batchNormNew(channels, options));
  }

  /** Opens what `toJSON` gave, in this release or an earlier one. */
  static fromJSON(json: object): BatchNorm2d {
    const layer = new BatchNorm2d(1);
    layer.#held = call((core) => core.batchNormCopy(json));
    return layer;
  }

  /** Normalises by the running statistics, or with `training` by those of `x`, which then move the running ones. */
  forward(x: TensorLike, options?: OutOptions & { training?: boolean }): TensorResult {
    const held = this.#live();
    const { training = false, out } = checkOptions(options, ['training', 'out']);
    checkFlag('options.training', training);
    const { header, bytes, result, output } = prepare('x', x, out);
    this.#held = call((core) => core.batchNormForward(held, header, bytes, training, output));
    return result;
  }

  /** The gradients, given that of what `forward` made of `x` in the same mode. It changes no state. */
  backward(x: TensorLike, gradOutput: TensorLike, options: { training: boolean }): BatchNormGradients {
    const held = this.#live();
    const { training } = checkOptions(options, ['training']);
    checkFlag('options.training', training);
    const { header, bytes, result, output } = prepare('x', x);
    const grad = borrow('gradOutput', gradOutput);
    const { weight, bias } = call((core) =>
      core.batchNormBackward(held, header, bytes, grad.header, grad.bytes, training, output),
    );
    return { input: result, weight: new Float32Array(weight), bias: new Float32Array(bias) };
  }

  /** One step of plain SGD on the weight and the bias. The result of `backward` fits as it is. */
  step(grads: Record<'weight' | 'bias', ArrayLike<number> | TensorLike>, learningRate: number): void {
    const held = this.#live();
    if (!isObject(grads)) throw mustBe('grads', 'an object', grads);
    const lists = { weight: decode('grads.weight', grads.weight), bias: decode('grads.bias', grads.bias) };
    this.#held = call((core) => core.batchNormStep(held, lists, learningRate));
  }

  /** Restores the weight and the running variance to 1, and the bias and the running mean to 0. */
  reset(): void {
    const { channels, options } = this.#live();
    this.#held = call((core) => core.batchNormNew(channels, options));
  }

  /** The one `normalize` that equals that of `fedBy` followed by this layer in evaluation. */
  toNormalize(fedBy: Spec): Normalize {
    const held = this.#live();
    return plain(call((core) => core.batchNormToNormalize(held, fedBy)));
  }

  /** Takes `running_mean` and `running_var`, and `weight` (or `scale`) and `bias` unless the layer had neither. */
  loadStateDict(state: StateDict, options?: StateDictOptions): this {
    const held = this.#live();
    const optional = ['weight', 'scale', 'bias', 'gamma', 'beta'];
    if (held.options.momentum === null) optional.push('num_batches_tracked');
    const [entries, prefix] = pickEntries(state, options, ['running_mean', 'running_var'], optional);
    this.#held = call((core) => core.batchNormLoad(held, entries, prefix));
    return this;
  }

  /** The four lists under PyTorch's names, and `num_batches_tracked` if `momentum` is null. */
  stateDict(): StateDict {
    return plain(this.#live().state);
  }

  /** The options and the whole state. */
  toJSON(): object {
    return plain(this.#live());
  }

  #live(): Held {
    this.checkLive();
    return this.#held;
  }
}
