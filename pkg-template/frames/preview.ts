import { call } from '../runtime/core.js';
import { borrow, type TensorLike } from '../runtime/tensor.js';
import type { Spec } from './spec.js';

/** What the model sees: picture `index` (default 0) of a tensor, with the layout, colour and normalisation of `spec` undone. */
export function toImageData(tensor: TensorLike, spec: Spec = {}, options: { index?: number } = {}): ImageData {
  const { header, bytes } = borrow('tensor', tensor);
  return call((core) => core.toImageData(header, bytes, spec, options));
}
