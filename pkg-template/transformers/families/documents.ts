// Donut and Nougat: crop the margins, rotate to align the long axis, resize, shrink to a thumbnail, and pad with black.
import { readHeightWidth } from '../../configs/sizes.js';
import type { Convention } from '../../frames/spec.js';
import { framesWasm } from '../../runtime/core.js';
import { TensorprepError } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import { isSameSize, mappingOf, type LazyImage } from '../image.js';
import * as limits from '../../runtime/limits.js';
import { mapSides, shorterSide, stackFlat, type StackItem } from '../tensors.js';
import { readResizeSteps, type Family } from './family.js';

function thumbnail({ width, height }: Size, page: Size): Size {
  const fitted = { width: Math.min(width, page.width), height: Math.min(height, page.height) };
  if (isSameSize(fitted, { width, height })) return fitted;
  if (height > width) fitted.width = (width * fitted.height) / height;
  if (width > height) fitted.height = (height * fitted.width) / width;
  return mapSides(fitted, (side) => Math.max(1, Math.trunc(side)));
}

/** The first resize is by the shortest edge, so it can make a long page far larger than the final tensor. */
function checkFirstResize({ name, size: { width, height } }: LazyImage, shortest = 0): void {
  const longest = Math.trunc((shortest * Math.max(width, height)) / Math.min(width, height));
  if (longest <= limits.SIDE) return;
  const message = `${name} is a page of ${width}x${height}, which this class would first resize to a length of ${longest}`;
  throw new TensorprepError('too-large', `${message}, past the limit of ${limits.SIDE}`);
}

export const documents: Family = (resolved) => {
  const { settings, pil } = resolved;
  const { convention, outputSteps } = readResizeSteps(resolved);
  const isNougat = resolved.traits.variant === 'nougat';
  const box = readHeightWidth(settings, 'size');
  // Donut's older configs list the width first.
  const page = !isNougat && Array.isArray(settings.get('size')) ? { width: box.height, height: box.width } : box;
  const [cropsMargin, alignsLongAxis, makesThumbnail] = ['do_crop_margin', 'do_align_long_axis', 'do_thumbnail'].map(
    (key) => resolved.isExtraFlagOn(key),
  );
  const firstResize = resolved.appliesStep('do_resize') ? { shortestEdge: shorterSide(page) } : undefined;
  const thumbnailConvention: Convention =
    isNougat || (pil && settings.get('resample') === 0) ? { ...convention, filter: 'bicubic' } : convention;
  const lastSteps = { ...outputSteps, pad: resolved.appliesStep('do_pad') ? page : undefined };

  async function itemOf(source: LazyImage): Promise<StackItem> {
    let image = source;
    if (cropsMargin) {
      const rgb = await image.rgb();
      image = image.crop(framesWasm.call((core) => core.inkBounds(rgb, source.size, pil ? 'pillow' : 'torchvision')));
    }
    if (alignsLongAxis && (page.width - page.height) * (image.size.width - image.size.height) < 0)
      image = image.rotated();
    checkFirstResize(image, firstResize?.shortestEdge);
    const { size } = mappingOf({ resize: firstResize }, image.size);
    const final = makesThumbnail ? thumbnail(size, page) : size;
    if (lastSteps.pad && (final.width > page.width || final.height > page.height)) {
      throw settings.refuse('do_thumbnail', `${image.name} is then larger than the size that it is padded to`);
    }
    if (isSameSize(final, size)) return { image, spec: { ...lastSteps, resize: { ...size, ...convention } } };
    if (isNougat && pil && Math.max(size.width / final.width, size.height / final.height) >= 4) {
      const message = `${image.name} is so long that the backend 'pil' would use Pillow's reducing_gap`;
      throw new TensorprepError('unsupported', `${message}, which is not reproduced; use 'torchvision'`);
    }
    return {
      image: image.resized(size, convention),
      spec: { ...lastSteps, resize: { ...final, ...thumbnailConvention } },
    };
  }

  return async ({ images }) => {
    const items = [];
    for (const image of images) items.push(await itemOf(image));
    const { tensor, mappings } = await stackFlat(items);
    return { inputs: { pixel_values: tensor }, mappings };
  };
};
