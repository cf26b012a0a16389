// The pixels of a frame whose planes cannot be had, by way of a canvas.
import { causedBy } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import type { Pixels } from './types.js';

/** Well below the 16,777,216 pixels at which iOS canvases go blank. */
const STRIP_PIXELS = 1 << 22;

/** One colour for each try at a drawing. They differ, because the picture's own corner may have one of them. */
const MARKS = [1, 2, 3].map((red) => [red, 254, 127, 255]);

export function draw(name: string, frame: VideoFrame): Pixels {
  const { displayWidth: width, displayHeight: height } = frame;
  const { data } = allocate('uint8', [height, width, 4]);
  const rows = Math.min(height, Math.ceil(STRIP_PIXELS / width));
  try {
    const context = contextOf(width, rows);
    for (let y = 0; y < height; y += rows) {
      paint(context, () => context.drawImage(frame, 0, -y));
      data.set(context.getImageData(0, 0, width, Math.min(rows, height - y)).data, y * width * 4);
    }
  } catch (cause) {
    throw causedBy(cause, 'decode', `${name} can be neither copied nor drawn`);
  }
  return { data, width, height };
}

/** A canvas to read back, on which each drawing replaces the last. */
export function contextOf(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
  context.globalCompositeOperation = 'copy';
  return context;
}

/** WebKitGTK 2.50 silently draws nothing if a frame is slow to convert. A mark painted beforehand then still shows. */
export function paint(context: OffscreenCanvasRenderingContext2D, drawImage: () => void): void {
  for (const mark of MARKS) {
    context.putImageData(new ImageData(Uint8ClampedArray.from(mark), 1), 0, 0);
    drawImage();
    const { data } = context.getImageData(0, 0, 1, 1);
    if (mark.some((value, channel) => data[channel] !== value)) return;
  }
  throw new Error('the browser drew nothing');
}
