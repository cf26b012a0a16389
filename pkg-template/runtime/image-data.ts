import { causedBy } from './error.js';

/** @internal A blank picture for the result of the function `caller`. */
export function allocateImageData(caller: string, width: number, height: number): ImageData {
  try {
    return new ImageData(width, height);
  } catch (cause) {
    throw causedBy(cause, 'unsupported', `${caller} needs a browser that can make a ${width}x${height} ImageData`);
  }
}
