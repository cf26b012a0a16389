// The usual way to resize in a browser, and how far it is from Python's.
import type { Mapping, Spec } from 'tensorprep';

export interface Comparison {
  /** Each value's difference, magnified. */
  picture: ImageData;
  /** The fraction of the tensor's values that differ. */
  share: number;
  /** The largest difference, from 0 to 255. */
  largest: number;
}

const GAIN = 8;

/**
 * Draws `frame` on a canvas with the tensor's geometry and padding, and compares that with `ours`, the tensor as
 * pixels.
 */
export function compareWithCanvas(
  frame: VideoFrame,
  ours: ImageData,
  { source, size, scaleX, scaleY, offsetX, offsetY }: Mapping,
  { pad }: Spec,
  quality: ImageSmoothingQuality,
): Comparison {
  const grey = pad?.value ?? 0;
  const context = new OffscreenCanvas(size.width, size.height).getContext('2d', { willReadFrequently: true })!;
  Object.assign(context, { imageSmoothingQuality: quality, fillStyle: `rgb(${grey} ${grey} ${grey})` });
  context.fillRect(0, 0, size.width, size.height);
  context.drawImage(frame, offsetX, offsetY, Math.round(source.width * scaleX), Math.round(source.height * scaleY));

  const picture = context.getImageData(0, 0, size.width, size.height);
  const [{ data }, levels] = [picture, ours.data];
  let [differing, largest] = [0, 0];
  for (let pixel = 0; pixel < data.length; pixel += 4) {
    for (let i = pixel; i < pixel + 3; i++) {
      const error = Math.abs(data[i] - levels[i]);
      if (error > 0) differing++;
      if (error > largest) largest = error;
      data[i] = GAIN * error;
    }
  }
  return { picture, share: differing / (3 * size.width * size.height), largest };
}
