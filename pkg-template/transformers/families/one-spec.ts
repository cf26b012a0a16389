// The classes whose pixel values come from one `Spec`, and the masks and sizes that they return beside those.
import type { ExtraOutput, ClassTraits } from '../../configs/traits.js';
import { pixelMask, type Mapping } from '../../outputs/mapping.js';
import type { Spec } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import type { DType, TensorResult } from '../../runtime/tensor.js';
import { mappingOf, type LazyImage } from '../image.js';
import { sizesTensor, stack, tensorOf } from '../tensors.js';
import { readAllSteps, requireOn, type Family, type Runner } from './family.js';

type MakeOutput = (images: LazyImage[], spec: Spec, mappings: Mapping[]) => TensorResult<DType> | undefined;

const resized: MakeOutput = (images, { resize }) =>
  sizesTensor(images.map(({ size }) => mappingOf({ resize }, size).size));

const EXTRA_OUTPUTS: Record<ExtraOutput, MakeOutput> = {
  pixel_mask: (_, { pad, crop }, mappings) =>
    // The fill that a crop adds around a small image counts as image, so the mask covers the whole crop.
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

export const oneSpec: Family = (resolved) => {
  // SAM 2's video class reports `size` as the resized size, even if it does not resize.
  if (resolved.isVideo && resolved.traits.extraOutputs) requireOn(resolved, 'do_resize');
  return specRunner(readAllSteps(resolved), resolved.traits);
};

/** Returns a runner that applies `steps` to each image and stacks the results. The spec may depend on the image. */
export function specRunner(
  steps: Spec | ((image: LazyImage) => Spec),
  { pixelsKey = 'pixel_values', isClip, extraOutputs = [] }: Partial<ClassTraits> = {},
): Runner {
  const specOf = typeof steps === 'function' ? steps : () => steps;
  return async ({ images, samples }) => {
    if (isClip && samples.some((frames) => frames.length !== samples[0].length)) {
      throw new TensorprepError('invalid-argument', 'images has clips of different lengths');
    }
    const groups = (isClip ? samples : [images]).map((list) => list.map((image) => ({ image, spec: specOf(image) })));
    const { tensor, mappings } = await stack(groups);
    const inputs: Record<string, TensorResult<DType>> = {
      [pixelsKey]: isClip ? tensor : { ...tensor, dims: tensor.dims.slice(1) },
    };
    for (const name of extraOutputs) {
      const extra = EXTRA_OUTPUTS[name](
        isClip ? samples.map(([first]) => first) : images,
        specOf(images[0]),
        mappings!,
      );
      if (extra) inputs[name] = extra;
    }
    return { inputs, mappings };
  };
}
