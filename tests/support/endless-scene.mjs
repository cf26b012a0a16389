// The steps of `examples/satellite-segmentation.mjs` on a scene of any size, which is made as it is read.
import { skewed } from './seeded.mjs';

const [TILE, CLASSES, PERIOD] = [256, 2, 100_003];
const pattern = skewed(1, 'uint16', PERIOD + 2 * TILE).data;

/** Each row is a slice of one pattern, so reading it costs only a copy. */
function noiseRaster(side) {
  const read = async ({ x, y, width, height }) => {
    const data = new Uint16Array(height * width);
    for (let row = 0; row < height; row++) {
      const start = ((y + row) * 7919 + x) % PERIOD;
      data.set(pattern.subarray(start, start + width), row * width);
    }
    return { data, dims: [1, height, width] };
  };
  return { width: side, height: side, bands: 1, read };
}

/** Gives the fitted scaler, and how many pixels got a label. `api` is the package. */
export async function segmentNoise(api, side) {
  const fine = noiseRaster(side);
  const image = [fine, api.resampleRaster(noiseRaster(side / 2), fine, { nodata: 0 })];
  const loaderOver = (grid) =>
    new api.DataLoader(new api.TileDataset([{ image }], api.gridWindows(fine, grid), { nodata: 0, imageValue: NaN }));
  const scaler = new api.Scaler({ normtype: 'percentile', axes: [0, 2, 3], nodata: NaN, fill: 0 });
  await scaler.fit(loaderOver({ size: TILE, edge: 'clip' }));

  const stitcher = new api.Stitcher(fine, { channels: CLASSES });
  let labelled = 0;
  for await (const { image: tile, window } of loaderOver({ size: TILE })) {
    labelled += stitcher.flush(window[0].y, { reduce: 'argmax' }).data.length;
    const logits = api.interpolate(scaler.transform(tile), { width: TILE / 4, height: TILE / 4 });
    stitcher.add(window[0], logits, { filter: 'bilinear' });
  }
  return { scaler, labelled: labelled + stitcher.result({ reduce: 'argmax' }).data.length };
}
