// SuperPoint, and the keypoint matchers that take image pairs. Their greyscale output has three equal channels.
import { framesWasm } from '../../runtime/core.js';
import { TensorprepError } from '../../runtime/error.js';
import { allocate, bytesOf } from '../../runtime/tensor.js';
import type { LazyImage } from '../image.js';
import { area, checkSameSize, mappingsOf } from '../tensors.js';
import { readAllSteps, requireOn, type Family, type Runner } from './family.js';
import { specRunner } from './one-spec.js';

function inGrayBytes(image: LazyImage): LazyImage {
  return image.derive(image.size, image.mappingAfter({}), async () => {
    const rgb = await image.rgb();
    const gray = allocate('uint8', [area(image.size)]).data;
    framesWasm.call((core) => core.gray(rgb, image.size, undefined, gray));
    return gray;
  });
}

export const keypoints: Family = (resolved) => {
  const spec = readAllSteps(resolved);
  const isGray = resolved.isExtraFlagOn('do_grayscale');
  const inPairs = resolved.traits.variant === 'pairs';
  const plain = specRunner(spec);
  // Only SuperPoint with the torchvision backend converts to grey before it resizes.
  if (!inPairs && !resolved.pil) return (job) => plain({ ...job, images: job.images.map(inGrayBytes) });
  if (isGray) requireOn(resolved, 'do_rescale');

  const gray: Runner = async ({ images }) => {
    const resized = images.map((image) => image.apply({ resize: spec.resize }));
    const { size } = resized[0];
    for (const image of resized) checkSameSize(image, image.size, resized[0], size);
    const tensor = allocate('float32', [images.length, 3, size.height, size.width]);
    for (const [index, image] of resized.entries()) {
      const rgb = await image.rgb();
      const planes = tensor.data.subarray(index * 3 * area(size));
      framesWasm.call((core) => core.gray(rgb, size, spec.normalize?.scale, bytesOf(planes)));
    }
    return { inputs: { pixel_values: tensor }, mappings: mappingsOf(resized.map((image) => ({ image, spec: {} }))) };
  };
  if (!inPairs) return gray;
  return async (job) => {
    if (job.samples.some(({ length }) => length !== 2)) {
      throw new TensorprepError('invalid-argument', 'images must be a pair of pictures, or an array of pairs');
    }
    const outputs = await (isGray ? gray : plain)(job);
    outputs.inputs.pixel_values.dims.splice(0, 1, job.samples.length, 2);
    return outputs;
  };
};
