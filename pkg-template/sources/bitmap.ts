// What the browser decodes for us: elements, bitmaps, and files in formats that we have no decoder for.
import { TensorprepError, causedBy } from '../runtime/error.js';
import type { FileSource } from './types.js';

/** Asks for what Pillow gives: no premultiplied alpha and no colour management. */
const AS_STORED: ImageBitmapOptions = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' };

const NOT_OURS = 'is not a JPEG, PNG, WebP, GIF, BMP or PNM file';

export function bitmapOf(source: ImageBitmapSource): Promise<ImageBitmap> {
  return createImageBitmap(source, AS_STORED);
}

export async function decodeInBrowser(name: string, file: FileSource): Promise<ImageBitmap> {
  if (typeof createImageBitmap === 'undefined')
    throw new TensorprepError(
      'unsupported',
      `${name} ${NOT_OURS}, and other formats need a browser; here, pass raw pixels as { data, width, height }`,
    );
  const blob = 'size' in file ? file : new Blob([file as BufferSource]);
  return bitmapOf(blob).catch((cause) => {
    const element = blob.type.startsWith('video/') ? '<video>' : blob.type === 'image/svg+xml' ? '<img>' : undefined;
    const remedy = element ? `; load it into ${element} and pass that` : '';
    throw causedBy(cause, 'decode', `${name} ${NOT_OURS}, and the browser could not decode it${remedy}`);
  });
}
