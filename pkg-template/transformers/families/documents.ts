// Donut and Nougat: a page is trimmed, turned, resized twice, and centred on black.
import { MAX_SIDE } from '../../configs/settings.js';
import { readBox } from '../../configs/sizes.js';
import type { Convention } from '../../frames/spec.js';
import { callFrames } from '../../runtime/core.js';
import { TensorprepError } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import { isSame, mappingOf, type Image } from '../image.js';
import { eachSide, shorter, stackFlat, type Piece } from '../tensors.js';
import { readStretch, type Family } from './family.js';

function thumbnail({ width, height }: Size, page: Size): Size {
  const fitted = { width: Math.min(width, page.width), height: Math.min(height, page.height) };
  if (isSame(fitted, { width, height })) return fitted;
  if (height > width) fitted.width = (width * fitted.height) / height;
  if (width > height) fitted.height = (height * fitted.width) / width;
  return eachSide(fitted, (side) => Math.max(1, Math.trunc(side)));
}

/** The first resize can make a long page far larger than the tensor. */
function checkFirstResize({ name, size: { width, height } }: Image, shortest = 0): void {
  const longest = Math.trunc((shortest * Math.max(width, height)) / Math.min(width, height));
  if (longest <= MAX_SIDE) return;
  const message = `${name} is a page of ${width}x${height}, which this class would first resize to a length of ${longest}`;
  throw new TensorprepError('too-large', `${message}, past the limit of ${MAX_SIDE}`);
}

export const documents: Family = (reading) => {
  const { settings, pil } = reading;
  const { convention, ending } = readStretch(reading);
  const isNougat = reading.row.form === 'nougat';
  const box = readBox(settings, 'size');
  // Donut's older configs list the width first.
  const page = !isNougat && Array.isArray(settings.get('size')) ? { width: box.height, height: box.width } : box;
  const [trims, turns, shrinks] = ['do_crop_margin', 'do_align_long_axis', 'do_thumbnail'].map((key) =>
    reading.isOn(key),
  );
  const first = reading.does('do_resize') ? { shortestEdge: shorter(page) } : undefined;
  const second: Convention =
    isNougat || (pil && settings.get('resample') === 0) ? { ...convention, filter: 'bicubic' } : convention;
  const last = { ...ending, pad: reading.does('do_pad') ? page : undefined };

  async function pieceOf(source: Image): Promise<Piece> {
    let image = source;
    if (trims) {
      const rgb = await image.rgb();
      image = image.part(callFrames((core) => core.inkBounds(rgb, source.size, pil ? 'pillow' : 'torchvision')));
    }
    if (turns && (page.width - page.height) * (image.size.width - image.size.height) < 0) image = image.turned();
    checkFirstResize(image, first?.shortestEdge);
    const { size } = mappingOf({ resize: first }, image.size);
    const final = shrinks ? thumbnail(size, page) : size;
    if (last.pad && (final.width > page.width || final.height > page.height)) {
      throw settings.refuse('do_thumbnail', `${image.name} is then larger than the size that it is padded to`);
    }
    if (isSame(final, size)) return { image, spec: { ...last, resize: { ...size, ...convention } } };
    if (isNougat && pil && Math.max(size.width / final.width, size.height / final.height) >= 4) {
      const message = `${image.name} is so long that the backend 'pil' would use Pillow's reducing_gap`;
      throw new TensorprepError('unsupported', `${message}, which is not reproduced; use 'torchvision'`);
    }
    return { image: image.resized(size, convention), spec: { ...last, resize: { ...final, ...second } } };
  }

  return async ({ images }) => {
    const pieces = [];
    for (const image of images) pieces.push(await pieceOf(image));
    const { tensor, mappings } = await stackFlat(pieces);
    return { inputs: { pixel_values: tensor }, mappings };
  };
};
