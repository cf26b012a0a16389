// A map of classes for a scene whose bands come in two GeoTIFFs, at 10 m and at 20 m. Only the map is ever held whole.
import { writeArrayBuffer } from 'geotiff';
import { DataLoader, Scaler, Stitcher, TileDataset } from 'tensorprep';
import { gridWindows, interpolate, rasterFromGeoTiff, resampleRaster } from 'tensorprep';

/** @import { GeoTIFFImage } from 'geotiff' */
/** @import { Raster, Tensor, TensorLike } from 'tensorprep' */

/**
 * @typedef {object} Model
 * @property {number} side The side of its square input.
 * @property {number} classes Up to 256.
 * @property {(image: Tensor) => Promise<TensorLike>} run From `[1, bands, side, side]` to logits of any resolution.
 */

/**
 * Gives the bytes of a GeoTIFF. Call `init()` first.
 * @param {{ fine: GeoTIFFImage, coarse: GeoTIFFImage }} images each as `await (await fromBlob(file)).getImage()` gives
 * @param {Model} model
 */
export async function segmentScene(images, model, { size = 256, stride = 192 } = {}) {
  const fine = rasterFromGeoTiff(images.fine);
  const coarse = resampleRaster(rasterFromGeoTiff(images.coarse), fine);
  // Missing pixels become NaN, which no band can hold by chance.
  const options = { imageValue: NaN };
  const loaderOver = (/** @type {Parameters<typeof gridWindows>[1]} */ grid) =>
    new DataLoader(new TileDataset([{ image: [fine, coarse] }], gridWindows(fine, grid), options));

  // Clipped windows hold each pixel once. The model sees a 0 for each missing one.
  const stretch = new Scaler({ normtype: 'percentile', axes: [0, 2, 3], nodata: NaN, fill: 0 });
  await stretch.fit(loaderOver({ size, edge: 'clip' }));

  const stitcher = new Stitcher(fine, { channels: model.classes });
  const labels = new Uint8Array(fine.width * fine.height);
  const finishRowsAbove = (/** @type {number} */ y) => {
    const rows = stitcher.flush(y, { reduce: 'argmax' });
    labels.set(rows.data, rows.y * fine.width);
  };
  for await (const batch of loaderOver({ size, stride })) {
    const [window] = batch.window;
    finishRowsAbove(window.y);
    const input = interpolate(stretch.transform(batch.image), { width: model.side, height: model.side });
    stitcher.add(window, await model.run(input), { filter: 'bilinear' });
  }
  finishRowsAbove(fine.height);
  return toGeoTiff(labels, fine);
}

/** @param {Uint8Array} labels @param {Raster} like a raster on a projected grid, such as UTM */
function toGeoTiff(labels, { width, height, georeference }) {
  if (!georeference?.crs?.startsWith('EPSG:')) throw new Error("the scene's coordinate system has no EPSG code");
  const [a, b, c, d, e, f] = georeference.transform;
  return writeArrayBuffer(labels, {
    width,
    height,
    ModelTransformation: [a, b, 0, c, d, e, 0, f, 0, 0, 0, 0, 0, 0, 0, 1],
    // A projected system, whose coordinates are those of the corners of pixels.
    GTModelTypeGeoKey: 1,
    GTRasterTypeGeoKey: 1,
    ProjectedCSTypeGeoKey: Number(georeference.crs.replace('EPSG:', '')),
  });
}
