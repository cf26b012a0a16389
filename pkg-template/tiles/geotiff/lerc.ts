// What geotiff.js gets wrong under LERC compression. No tag gives it away, so each read is checked.
import { DEFLATE, misread } from './refusals.js';
import { FLOAT, type Storage, type TaggedImage } from './tags.js';

/**
 * The same image, failing on a block that does not decode to its own size. That happens to a block of bytes that LERC
 * stored raw, which comes back with its header, and to one whose alpha is in a mask, which comes back without it.
 */
export function withBlocksChecked<Image extends TaggedImage>(image: Image, storage: Storage): Image {
  const rowBytes = image.getTileWidth() * (storage.interleaved ? storage.bands : 1) * Math.ceil(storage.bits / 8);
  const getTileOrStrip: TaggedImage['getTileOrStrip'] = async (x, y, ...rest) => {
    const block = await image.getTileOrStrip(x, y, ...rest);
    if (block.data.byteLength === rowBytes * image.getBlockHeight(y)) return block;
    throw misread(['LERC with alpha in a mask, or with blocks that did not compress', DEFLATE]);
  };
  return Object.assign(Object.create(image), { getTileOrStrip });
}

/** LERC keeps NaN in a mask, which geotiff.js drops, leaving 0. So only floats with no 0 are known to be right. */
export function checkNoNaNLost(values: ArrayBufferView, { format }: Storage): void {
  if (format === FLOAT && (values as Float32Array).includes(0)) {
    throw misread([
      'NaN as 0 under LERC compression, and this window has a 0 that may be one (if the file has no NaN, pass { assumeNoNaN: true })',
      DEFLATE,
    ]);
  }
}
