// SuperPoint, and the matchers that take pairs of pictures. Their grey is three equal channels.
import { callFrames } from '../../runtime/core.js';
import { TensorprepError } from '../../runtime/error.js';
import { allocate, bytesOf } from '../../runtime/tensor.js';
import type { Image } from '../image.js';
import { area, checkSameSize, mappingsOf } from '../tensors.js';
import { readSteps, requireOn, type Family, type Run } from './family.js';
import { ofSpec } from './one-spec.js';

function inGrayBytes(image: Image): Image {
  return image.made(image.size, image.mappingAfter({}), async () => {
    const rgb = await image.rgb();
    const gray = allocate('uint8', [area(image.size)]).data;
    callFrames((core) => core.gray(rgb, image.size, undefined, gray));
    return gray;
  });
}

export const keypoints: Family = (reading) => {
  const spec = readSteps(reading);
  const isGray = reading.isOn('do_grayscale');
  const inPairs = reading.row.form === 'pairs';
  const plain = ofSpec(spec);
  // Only SuperPoint with torchvision turns grey before it resizes.
  if (!inPairs && !reading.pil) return (job) => plain({ ...job, images: job.images.map(inGrayBytes) });
  if (isGray) requireOn(reading, 'do_rescale');

  const gray: Run = async ({ images }) => {
    const resized = images.map((image) => image.through({ resize: spec.resize }));
    const { size } = resized[0];
    for (const image of resized) checkSameSize(image, image.size, resized[0], size);
    const tensor = allocate('float32', [images.length, 3, size.height, size.width]);
    for (const [index, image] of resized.entries()) {
      const rgb = await image.rgb();
      const planes = tensor.data.subarray(index * 3 * area(size));
      callFrames((core) => core.gray(rgb, size, spec.normalize?.scale, bytesOf(planes)));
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
