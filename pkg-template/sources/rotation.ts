// Detects whether a video element rotates or mirrors its frames. WebKitGTK 2.50 has no `VideoFrame.rotation`, so this
// draws the element and its frame, and compares the two.
import { readbackContext, drawWithRetries } from './draw.js';

/** The side of the thumbnails that are compared. They are square, so that a 90-degree rotation fits too. */
const SIDE = 32;
/** The eight orientations, as the first four arguments of `setTransform`. The first is the identity. */
const ORIENTATIONS = [
  [1, 0, 0, 1],
  [-1, 0, 0, -1],
  [-1, 0, 0, 1],
  [1, 0, 0, -1],
  [0, 1, -1, 0],
  [0, -1, 1, 0],
  [0, 1, 1, 0],
  [0, -1, -1, 0],
];

const cache = new WeakMap<HTMLVideoElement, { src: string; isRotated: boolean }>();

/** The answer is cached for the element's file once a frame is conclusive. A symmetric frame, as in a fade, is not. */
export function isRotated(video: HTMLVideoElement, frame: VideoFrame): boolean {
  const [src, last] = [video.currentSrc, cache.get(video)];
  if (last?.src === src) return last.isRotated;
  const shown = thumbnailOf(video).getImageData(0, 0, SIDE, SIDE).data;
  const [stored, context] = [thumbnailOf(frame).canvas, readbackContext(SIDE, SIDE)];
  const [asStored, ...others] = ORIENTATIONS.map(([a, b, c, d]) => {
    context.setTransform(a, b, c, d, SIDE / 2, SIDE / 2);
    context.drawImage(stored, -SIDE / 2, -SIDE / 2);
    return context.getImageData(0, 0, SIDE, SIDE).data.reduce((sum, level, at) => sum + Math.abs(level - shown[at]), 0);
  });
  const asRotated = Math.min(...others);
  // The margin of 1 for each pixel allows for rounding in the two drawings.
  const isConclusive = Math.max(asStored, asRotated) > 2 * Math.min(asStored, asRotated) + SIDE * SIDE;
  if (isConclusive) cache.set(video, { src, isRotated: asRotated < asStored });
  return asRotated < asStored;
}

function thumbnailOf(source: HTMLVideoElement | VideoFrame): OffscreenCanvasRenderingContext2D {
  const context = readbackContext(SIDE, SIDE);
  drawWithRetries(context, () => context.drawImage(source, 0, 0, SIDE, SIDE));
  return context;
}
