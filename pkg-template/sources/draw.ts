// The pixels of a frame whose planes cannot be had, by way of a canvas.
import { causedBy } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import type { Pixels } from './types.js';

/** Well below the 16,777,216 pixels at which iOS canvases go blank. */
const STRIP_PIXELS = 1 << 22;

/** One colour for each try at a strip. They differ, because the picture's own corner may have one of them. */
const MARKS = [1, 2, 3].map((red) => [red, 254, 127, 255]);

export function draw(name: string, frame: VideoFrame): Pixels {
  const { displayWidth: width, displayHeight: height } = frame;
  const { data } = allocate('uint8', [height, width, 4]);
  const rows = Math.min(height, Math.ceil(STRIP_PIXELS / width));
  try {
    const context = new OffscreenCanvas(width, rows).getContext('2d', { willReadFrequently: true })!;
    context.globalCompositeOperation = 'copy';
    for (let y = 0; y < height; y += rows) {
      data.set(drawStrip(context, frame, y, Math.min(rows, height - y)), y * width * 4);
    }
  } catch (cause) {
    throw causedBy(cause, 'decode', `${name} can be neither copied nor drawn`);
  }
  return { data, width, height };
}

/** WebKitGTK silently draws nothing if a frame is slow to convert. A mark painted beforehand then still shows. */
function drawStrip(
  context: OffscreenCanvasRenderingContext2D,
  frame: VideoFrame,
  y: number,
  rows: number,
): Uint8ClampedArray {
  for (const mark of MARKS) {
    context.putImageData(new ImageData(Uint8ClampedArray.from(mark), 1), 0, 0);
    context.drawImage(frame, 0, -y);
    const { data } = context.getImageData(0, 0, frame.displayWidth, rows);
    if (mark.some((value, channel) => data[channel] !== value)) return data;
  }
  throw new Error('the browser drew nothing');
}
