// Small objects in a large photo, as SAHI finds them: a detector sees overlapping slices, and their boxes are merged.
import { DataLoader, TileDataset, gridWindows, mergeBoxes, rasterFromSource } from 'tensorprep';

/** @import { Source, Tensor } from 'tensorprep' */

/**
 * Gives `x0, y0, x1, y1, score, class` for each object, in the photo's pixels. Call `init()` first.
 * @param {Source} photo
 * @param {(slice: Tensor) => Promise<number[][]>} detect from `[1, 3, size, size]` of 0 to 1, to such a row for each box
 */
export async function detectInSlices(photo, detect, { size = 640, stride = 512 } = {}) {
  const image = await rasterFromSource(photo);
  const slices = new TileDataset([{ image }], gridWindows(image, { size, stride }), { scale: 1 / 255 });
  const found = [];
  for await (const slice of new DataLoader(slices)) {
    const [{ x, y }] = slice.window;
    for (const [x0, y0, x1, y1, score, label] of await detect(slice.image)) {
      found.push(x + x0, y + y0, x + x1, y + y1, score, label);
    }
  }
  // An object that a slice cuts short lies inside its whole box, so the overlap is measured against the smaller one.
  return mergeBoxes(found, { metric: 'ios', merge: true });
}
