// ViTMatte: the trimap is a fourth channel, which is rescaled but not normalised.
import type { Spec } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import { allocate } from '../../runtime/tensor.js';
import { isSameSize, mappingOf } from '../image.js';
import { area, checkSameSize, mappingsOf } from '../tensors.js';
import { readAllSteps, refuseImage, type Family } from './family.js';

export const matting: Family = (resolved) => {
  const spec = readAllSteps(resolved);
  const normalize = resolved.appliesStep('do_rescale') ? { scale: spec.normalize!.scale } : undefined;
  const trimapSpec: Spec = { color: 'gray', pad: spec.pad, normalize };
  return async ({ images, trimaps = [] }) => {
    if (trimaps.length !== images.length) {
      const message = `options.trimaps must have one for each of the ${images.length} pictures, but has ${trimaps.length}`;
      throw new TensorprepError('invalid-argument', message);
    }
    const { size } = mappingOf(spec, images[0].size);
    for (const [index, image] of images.entries()) {
      checkSameSize(image, mappingOf(spec, image.size).size, images[0], size);
      if (!isSameSize(trimaps[index].size, image.size))
        throw refuseImage(trimaps[index], `${image.name} has another size`);
    }
    const tensor = allocate(spec.dtype ?? 'float32', [images.length, 4, size.height, size.width]);
    for (const [index, image] of images.entries()) {
      await image.writeTo(spec, tensor, 4 * index * area(size));
      await trimaps[index].writeTo(trimapSpec, tensor, (4 * index + 3) * area(size));
    }
    return { inputs: { pixel_values: tensor }, mappings: mappingsOf(images.map((image) => ({ image, spec }))) };
  };
};
