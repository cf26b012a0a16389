// Whether a video element turns or mirrors its frames. WebKit tells that only by how it draws the two.
import { contextOf, paint } from './draw.js';

/** The side of the thumbnails that are compared. They are square, so that a quarter turn fits too. */
const SIDE = 32;
/** As the first four arguments of `setTransform`. The first leaves a picture as it is. */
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

const known = new WeakMap<HTMLVideoElement, { src: string; isTurned: boolean }>();

/** The answer is kept for the element's file, once a frame has settled it. A symmetric one, as in a fade, does not. */
export function isTurned(video: HTMLVideoElement, frame: VideoFrame): boolean {
  const [src, last] = [video.currentSrc, known.get(video)];
  if (last?.src === src) return last.isTurned;
  const shown = thumbnailOf(video).getImageData(0, 0, SIDE, SIDE).data;
  const [stored, context] = [thumbnailOf(frame).canvas, contextOf(SIDE, SIDE)];
  const [asStored, ...others] = ORIENTATIONS.map(([a, b, c, d]) => {
    context.setTransform(a, b, c, d, SIDE / 2, SIDE / 2);
    context.drawImage(stored, -SIDE / 2, -SIDE / 2);
    return context.getImageData(0, 0, SIDE, SIDE).data.reduce((sum, level, at) => sum + Math.abs(level - shown[at]), 0);
  });
  const asTurned = Math.min(...others);
  // The margin is a level in each pixel, for the rounding of two drawings.
  const isSettled = Math.max(asStored, asTurned) > 2 * Math.min(asStored, asTurned) + SIDE * SIDE;
  if (isSettled) known.set(video, { src, isTurned: asTurned < asStored });
  return asTurned < asStored;
}

function thumbnailOf(source: HTMLVideoElement | VideoFrame): OffscreenCanvasRenderingContext2D {
  const context = contextOf(SIDE, SIDE);
  paint(context, () => context.drawImage(source, 0, 0, SIDE, SIDE));
  return context;
}
