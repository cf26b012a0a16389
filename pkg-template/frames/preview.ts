import { callFrames } from '../runtime/core.js';
import { causedBy } from '../runtime/error.js';
import { borrow, bytesOf, type TensorLike } from '../runtime/tensor.js';
import type { Spec } from './spec.js';

/** What the model sees: picture `index` (default 0) of a tensor, with the layout, colour and normalisation of `spec` undone. */
export function toImageData(tensor: TensorLike, spec: Spec = {}, options: { index?: number } = {}): ImageData {
  const input = borrow('tensor', tensor);
  let image: ImageData;
  const allocate = ([height, width]: number[]) => {
    try {
      image = new ImageData(width, height);
    } catch (cause) {
      throw causedBy(cause, 'unsupported', `toImageData needs a browser that can make a ${width}x${height} ImageData`);
    }
    return bytesOf(image.data);
  };
  callFrames((core) => core.toRgba(input, spec, options, allocate));
  return image!;
}
