import { init, rasterFromGeoTiff } from 'tensorprep';
import { digest, fails, fixture, fixtureBytes, same } from '../../support/check.mjs';
import { next } from '../../support/elements.mjs';

await init();

const webp = (await fixture('geotiffs')).find(({ name }) => name === 'webp');

/** Reads the file with the copy of geotiff.js that is in `folder`. */
async function readWith(folder) {
  const script = Object.assign(document.createElement('script'), { src: `${folder}/dist-browser/geotiff.js` });
  await next(document.head.appendChild(script), 'load');
  const [start, length] = webp.at;
  const { buffer } = (await fixtureBytes('geotiffs.bin')).slice(start, start + length);
  const raster = rasterFromGeoTiff(await (await globalThis.GeoTIFF.fromArrayBuffer(buffer)).getImage());
  return raster.read({ x: 0, y: 0, width: raster.width, height: raster.height });
}

export const tests = {
  async 'WebP, which only a browser decodes, equals rasterio or is refused'() {
    same(await digest((await readWith('/node_modules/geotiff')).data), webp.digest);
    await fails(() => readWith('/tests/peers/node_modules/geotiff-2'), 'unsupported', /WebP in its version 2/);
  },
};
