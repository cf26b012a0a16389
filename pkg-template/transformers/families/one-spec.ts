// The classes whose pixels are one `Spec`, with the masks and sizes that come beside them.
import type { Companion, Row } from '../../configs/row.js';
import { pixelMask, type Mapping } from '../../frames/mapping.js';
import type { Spec } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import type { DType, TensorResult } from '../../runtime/tensor.js';
import { mappingOf, type Image } from '../image.js';
import { sizesTensor, stack, tensorOf } from '../tensors.js';
import { readSteps, requireOn, type Family, type Run } from './family.js';

type Make = (images: Image[], spec: Spec, mappings: Mapping[]) => TensorResult<DType> | undefined;

const resized: Make = (images, { resize }) => sizesTensor(images.map(({ size }) => mappingOf({ resize }, size).size));

const COMPANIONS: Record<Companion, Make> = {
  pixel_mask: (_, { pad, crop }, mappings) =>
    // What a crop adds to a small picture counts as picture, so the mask covers the whole crop.
    pad &&
    pixelMask(
      mappings.map((each) =>
        crop ? { ...each, content: { x: 0, y: 0, width: crop.width, height: crop.height } } : each,
      ),
    ),
  original_sizes: (images) => sizesTensor(images.map(({ size }) => size)),
  reshaped_input_sizes: resized,
  image_sizes: resized,
  num_crops: (images) => tensorOf(images.map(() => 0)),
  num_patches: (images) => tensorOf(images.map(() => 1)),
  grids: (images) => tensorOf(images.map(() => [1, 1])),
};

export const oneSpec: Family = (reading) => {
  // SAM 2's video class reports `size` as the resized size, even if it does not resize.
  if (reading.isVideo && reading.row.companions) requireOn(reading, 'do_resize');
  return ofSpec(readSteps(reading), reading.row);
};

/** Runs `steps`, which may depend on the picture. */
export function ofSpec(
  steps: Spec | ((image: Image) => Spec),
  { key = 'pixel_values', isClip, companions = [] }: Partial<Row> = {},
): Run {
  const specOf = typeof steps === 'function' ? steps : () => steps;
  return async ({ images, samples }) => {
    if (isClip && samples.some((frames) => frames.length !== samples[0].length)) {
      throw new TensorprepError('invalid-argument', 'images has clips of different lengths');
    }
    const groups = (isClip ? samples : [images]).map((list) => list.map((image) => ({ image, spec: specOf(image) })));
    const { tensor, mappings } = await stack(groups);
    const inputs: Record<string, TensorResult<DType>> = {
      [key]: isClip ? tensor : { ...tensor, dims: tensor.dims.slice(1) },
    };
    for (const name of companions) {
      const companion = COMPANIONS[name](
        isClip ? samples.map(([first]) => first) : images,
        specOf(images[0]),
        mappings!,
      );
      if (companion) inputs[name] = companion;
    }
    return { inputs, mappings };
  };
}
