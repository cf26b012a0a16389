// ViTPose: a crop around each person.
import { readHeightWidth } from '../../configs/sizes.js';
import { framesWasm } from '../../runtime/core.js';
import { mustBe } from '../../runtime/error.js';
import { allocate } from '../../runtime/tensor.js';
import { area } from '../tensors.js';
import { readOutputSteps, type Family } from './family.js';
import { specRunner } from './one-spec.js';

export const pose: Family = (resolved) => {
  const { settings } = resolved;
  const outputSteps = readOutputSteps(resolved);
  if (!settings.flag('do_affine_transform')) return specRunner(outputSteps);
  const size = readHeightWidth(settings, 'size');
  const zoom = settings.divisor('normalize_factor');
  return async ({ images, boxes }) => {
    if (!boxes) throw mustBe('options.boxes', 'a list of boxes for each picture', boxes);
    const tensor = allocate(outputSteps.dtype ?? 'float32', [boxes.flat().length, 3, size.height, size.width]);
    const mappings = [];
    for (const [index, image] of images.entries()) {
      const rgb = boxes[index].length > 0 ? await image.rgb() : undefined;
      for (const { name, values } of boxes[index]) {
        const crop = allocate('uint8', [3 * area(size)]).data;
        const mapping = framesWasm.call((core) => core.poseCrop(rgb!, image.size, name, values, size, zoom, crop));
        await image
          .derive(size, mapping, () => Promise.resolve(crop))
          .writeTo(outputSteps, tensor, mappings.length * crop.length);
        mappings.push(mapping);
      }
    }
    return { inputs: { pixel_values: tensor }, mappings };
  };
};
