import { framesWasm } from '../runtime/core.js';
import { allocateImageData } from '../runtime/image-data.js';
import { borrow, bytesOf, type TensorLike } from '../runtime/tensor.js';
import type { Spec } from './spec.js';

/**
 * Shows what the model sees: picture `index` (default 0) of a tensor, with the layout, colour and normalisation of
 * `spec` undone. It needs a browser.
 *
 * @example
 * ```ts browser
 * const tensor = await new Preprocessor(presets.imagenet).run(video);
 * const image = toImageData(tensor, presets.imagenet);
 * canvas.getContext('2d')?.putImageData(image, 0, 0);
 * console.log(image.width, image.height); // 224, 224
 * ```
 */
export function toImageData(tensor: TensorLike, spec: Spec = {}, options: { index?: number } = {}): ImageData {
  const input = borrow('tensor', tensor);
  let image: ImageData;
  const allocate = ([height, width]: number[]) =>
    bytesOf((image = allocateImageData('toImageData', width, height)).data);
  framesWasm.call((core) => core.toRgba(input, spec, options, allocate));
  return image!;
}
