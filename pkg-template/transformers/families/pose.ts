// ViTPose: a crop around each person.
import { readBox } from '../../configs/sizes.js';
import { callFrames } from '../../runtime/core.js';
import { mustBe } from '../../runtime/error.js';
import { allocate } from '../../runtime/tensor.js';
import { area } from '../tensors.js';
import { readEnding, type Family } from './family.js';
import { ofSpec } from './one-spec.js';

export const pose: Family = (reading) => {
  const { settings } = reading;
  const ending = readEnding(reading);
  if (!settings.flag('do_affine_transform')) return ofSpec(ending);
  const size = readBox(settings, 'size');
  const zoom = settings.divisor('normalize_factor');
  return async ({ images, boxes }) => {
    if (!boxes) throw mustBe('options.boxes', 'a list of boxes for each picture', boxes);
    const tensor = allocate(ending.dtype ?? 'float32', [boxes.flat().length, 3, size.height, size.width]);
    const mappings = [];
    for (const [index, image] of images.entries()) {
      const rgb = boxes[index].length > 0 ? await image.rgb() : undefined;
      for (const { name, values } of boxes[index]) {
        const crop = allocate('uint8', [3 * area(size)]).data;
        const mapping = callFrames((core) => core.poseCrop(rgb!, image.size, name, values, size, zoom, crop));
        await image
          .made(size, mapping, () => Promise.resolve(crop))
          .store(ending, tensor, mappings.length * crop.length);
        mappings.push(mapping);
      }
    }
    return { inputs: { pixel_values: tensor }, mappings };
  };
};
