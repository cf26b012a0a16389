// Runs the cases of rasters.json through the public API. For Node and browsers.
import { Stitcher, gridWindows, rasterFromTensor, resampleRaster } from 'tensorprep';
import { close, equal, same, unpack } from './check.mjs';
import { seededTensor } from './map-cases.mjs';
import { skewed } from './seeded.mjs';

export function checkRasterCase(item) {
  return item.kind === 'resample' ? checkResampled(item) : checkStitched(item);
}

async function checkResampled({ seed, size, options, values }) {
  const source = skewed(seed, 'uint8', 2, 7, 9);
  source.data.forEach((_, i) => {
    const [band, y, x] = [Math.floor(i / 63), Math.floor(i / 9) % 7, i % 9];
    if (band === 0 ? y >= 1 && y < 5 && x >= 2 && x < 7 : x % 4 === 0) source.data[i] = 255;
  });
  const raster = resampleRaster(rasterFromTensor(source), size, options);
  const expected = rasterFromTensor({ data: unpack(values), dims: [2, size.height, size.width] });
  for (const window of [{ x: 0, y: 0, ...size }, ...gridWindows(size, { size: 3, stride: 2 })]) {
    const what = JSON.stringify({ size, options, window });
    close((await raster.read(window)).data, (await expected.read(window)).data, 2e-4, what);
  }
}

function checkStitched({ dims, options, values, argmax, above }) {
  const [what, size] = [JSON.stringify({ dims, options }), { width: 17, height: 11 }];
  const stitched = (reduce) => {
    const stitcher = new Stitcher(size, { channels: 3 });
    const grid = { size: { width: 12, height: 8 }, stride: { width: 9, height: 6 }, edge: 'pad' };
    gridWindows(size, grid).forEach((window, seed) =>
      stitcher.add(window, seededTensor(seed, 'float32', dims), options),
    );
    return stitcher.result({ reduce });
  };
  close(stitched().data, unpack(values), 1e-5, what);
  const [labels, mask] = [stitched('argmax'), stitched({ above: 0.25 })];
  same([labels.type, labels.dims, mask.type, mask.dims], ['uint16', [11, 17], 'uint8', [3, 11, 17]]);
  equal(labels.data, unpack(argmax, Uint8Array), `the labels of ${what}`);
  equal(mask.data, unpack(above, Uint8Array), `the mask of ${what}`);
}
