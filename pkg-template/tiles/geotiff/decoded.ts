// Checks on decoded data, for the mistakes of geotiff.js that no tag predicts.
import { DEFLATE, misread } from './refusals.js';
import { FLOAT, LERC, WEBP, type Storage, type TaggedImage } from './tags.js';

/** The same image, failing on a block that does not decode to its own size, for the compressions where that happens. */
export function withBlockSizeCheck<Image extends TaggedImage>(image: Image, storage: Storage): Image {
  const cause = {
    // A block that LERC stored raw comes back with its header, and an alpha in a mask does not come back.
    [LERC]: 'LERC with alpha in a mask, or with blocks that did not compress',
    [WEBP]: 'WebP in its version 2, which adds an alpha',
  }[storage.compression];
  if (!cause) return image;
  const rowBytes = image.getTileWidth() * (storage.interleaved ? storage.bands : 1) * Math.ceil(storage.bits / 8);
  const getTileOrStrip: TaggedImage['getTileOrStrip'] = async (x, y, ...rest) => {
    const block = await image.getTileOrStrip(x, y, ...rest);
    if (block.data.byteLength === rowBytes * image.getBlockHeight(y)) return block;
    throw misread([cause, DEFLATE]);
  };
  return Object.assign(Object.create(image), { getTileOrStrip });
}

/** LERC keeps NaN in a mask, which geotiff.js drops, leaving 0. So only floats with no 0 are known to be right. */
export function checkNoNaNLost(values: ArrayBufferView, { format }: Storage): void {
  if (format === FLOAT && (values as Float32Array).includes(0)) {
    const cause = 'NaN as 0 under LERC compression, and this window has a 0 that may be one';
    throw misread([`${cause} (if the file has no NaN, pass { assumeNoNaN: true })`, DEFLATE]);
  }
}
