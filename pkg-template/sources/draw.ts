// The fallback for a frame whose planes cannot be copied: drawing it on a canvas and reading that back.
import { causedBy } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import type { Pixels } from './types.js';

/** Well below the 16,777,216 pixels at which iOS canvases go blank. */
const STRIP_PIXELS = 1 << 22;

/** A sentinel colour for each attempt. They differ, because the picture's own corner pixel may equal one of them. */
const SENTINELS = [1, 2, 3].map((red) => [red, 254, 127, 255]);

export function draw(name: string, frame: VideoFrame | ImageBitmap): Pixels {
  const [width, height] =
    'displayWidth' in frame ? [frame.displayWidth, frame.displayHeight] : [frame.width, frame.height];
  const { data } = allocate('uint8', [height, width, 4]);
  const rows = Math.min(height, Math.ceil(STRIP_PIXELS / width));
  try {
    const context = readbackContext(width, rows);
    for (let y = 0; y < height; y += rows) {
      drawWithRetries(context, () => context.drawImage(frame, 0, -y));
      data.set(context.getImageData(0, 0, width, Math.min(rows, height - y)).data, y * width * 4);
    }
  } catch (cause) {
    throw causedBy(cause, 'decode', `${name} can be neither copied nor drawn`);
  }
  return { data, width, height };
}

/** A 2D context for `getImageData`, on which each drawing replaces the previous one. */
export function readbackContext(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
  context.globalCompositeOperation = 'copy';
  return context;
}

/** WebKitGTK 2.50 silently draws nothing if a frame is slow to convert. A sentinel pixel that survives detects that. */
export function drawWithRetries(context: OffscreenCanvasRenderingContext2D, drawImage: () => void): void {
  for (const sentinel of SENTINELS) {
    context.putImageData(new ImageData(Uint8ClampedArray.from(sentinel), 1), 0, 0);
    drawImage();
    const { data } = context.getImageData(0, 0, 1, 1);
    if (sentinel.some((value, channel) => data[channel] !== value)) return;
  }
  throw new Error('the browser drew nothing');
}
