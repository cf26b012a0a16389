// Each file of make_geotiffs.py gives rasterio's values, or is refused for a cause that is real.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import * as geotiff3 from 'geotiff';
import { TileDataset, init, rasterFromGeoTiff, rasterFromTensor } from 'tensorprep';
import { close, difference, digest, equal, fails, fixture, fixtureBytes, unpack } from '../support/check.mjs';

await init();

const geotiff2 = createRequire(new URL('../peers/', import.meta.url))('geotiff-2');
const archive = await fixtureBytes('geotiffs.bin');
// The others are in tests/browser/pages/geotiff.mjs.
const cases = (await fixture('geotiffs')).filter(({ needsBrowser }) => !needsBrowser);
assert.ok(cases.length >= 150);

/** geotiff.js has a JPEG decoder of its own, which rounds otherwise than libjpeg. These pictures are smooth. */
const jpegTolerance = (name) => (name.includes('flat') ? 0 : 1);

const named = (name) => cases.find((item) => item.name === name);
const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });

async function open({ at: [start, length] }, library = geotiff3) {
  return (await library.fromArrayBuffer(archive.slice(start, start + length).buffer)).getImage();
}

async function checkEqualsRasterio(item, raster) {
  const all = await raster.read(whole(raster));
  assert.deepEqual([all.type, all.dims], [item.type, item.dims]);
  if (item.values) close(all.data, unpack(item.values, Uint8Array), jpegTolerance(item.name));
  else assert.equal(await digest(all.data), item.digest);

  const window = { x: raster.width - 2, y: 7, width: 2, height: 11 };
  for (const part of [window, { ...window, x: 1, width: raster.width - 1 }]) {
    equal((await raster.read(part)).data, (await rasterFromTensor(all).read(part)).data);
  }
}

/** What geotiff.js gives by itself, if that is anything. */
async function uncheckedDigest(image) {
  const planes = await image.readRasters().catch(() => []);
  return digest(Buffer.concat(planes.map((plane) => new Uint8Array(plane.buffer))));
}

for (const item of cases.filter(({ refusal }) => !refusal)) {
  test(`${item.name} equals rasterio`, async () =>
    checkEqualsRasterio(item, rasterFromGeoTiff(await open(item), item.options)));
}

for (const item of cases.filter(({ refusal }) => refusal)) {
  test(`${item.name} is refused by name, and geotiff.js does misread it`, async () => {
    const image = await open(item);
    const read = () => rasterFromGeoTiff(image).read(whole({ width: item.dims[2], height: item.dims[1] }));
    const code = /LZMA|CCITT/.test(item.refusal) ? 'decode' : 'unsupported';
    await fails(read, code, RegExp(`${item.refusal}.*gdal_translate`));
    assert.notEqual(await uncheckedDigest(image), item.digest ?? (await digest(unpack(item.values, Uint8Array))));
  });
}

test('with geotiff.js 2.1, each file equals rasterio or is refused', async (t) => {
  const refused = [];
  for (const item of cases) {
    try {
      await checkEqualsRasterio(item, rasterFromGeoTiff(await open(item, geotiff2), item.options));
    } catch (error) {
      // That version reads neither ZSTD nor sparse files.
      const isExpected = item.refusal || /^zstd|sparse/.test(item.name);
      assert.ok(isExpected && error.name === 'TensorprepError', `${item.name}: ${error.message}`);
      refused.push(item);
    }
  }
  t.diagnostic(`${cases.length - refused.length} equal, ${refused.length} refused`);
});

test('YCbCr JPEG reads as RGB', async (t) => {
  const pixel = await rasterFromGeoTiff(await open(named('flat jpeg cog'))).read({ x: 5, y: 5, width: 1, height: 1 });
  equal(pixel.data, [201, 40, 30]);
  for (const item of ['ycbcr jpeg', 'rgb jpeg', 'grey jpeg'].map(named)) {
    const raster = rasterFromGeoTiff(await open(item));
    const { share, largest } = difference((await raster.read(whole(raster))).data, unpack(item.values, Uint8Array));
    t.diagnostic(`${item.name}: ${Math.round(100 * share)}% / ${largest}`);
  }
});

test('float LERC is refused only where a NaN may have been lost', async () => {
  const images = [await open(named('lerc with nan')), await open(named('deflate with nan'))];
  const [raster, exact] = images.map(rasterFromGeoTiff);
  const window = { x: 10, y: 0, width: 11, height: 19 };
  equal((await raster.read(window)).data, (await exact.read(window)).data);
});

const place = async (name, library) => rasterFromGeoTiff(await open(named(`place: ${name}`), library));

test("a raster's georeference is rasterio's transform", async () => {
  for (const library of [geotiff2, geotiff3]) {
    for (const name of ['here', 'here, by pixel centres', 'turned', 'larger pixels']) {
      const { transform, crs } = (await place(name, library)).georeference;
      close(transform, named(`place: ${name}`).transform, 1e-9, name);
      assert.equal(crs, 'EPSG:32633');
    }
  }
});

test('a scene whose files lie apart is refused, and checkGeoreferencing says how strictly', async () => {
  const here = await place('here');
  const check = (scene) => new TileDataset([scene], [whole(here)], { checkGeoreferencing: true });
  for (const name of ['here', 'here, by pixel centres', 'a millimetre off']) {
    assert.deepEqual((await check({ image: [here, await place(name)] }).get(0)).image.dims, [2, 19, 21]);
  }
  for (const [name, pattern] of [
    ['10 km off', /^scenes\[0\]\.(image\[1\]|mask) lies up to 10000 map units \(1000 pixels\) from scenes\[0\]\.image/],
    ['half a pixel off', /0\.5 pixels/],
    ['larger pixels', /lies up to/],
    ['turned', /lies up to/],
    ['the next zone', /crs must be 'EPSG:32633'.*but is 'EPSG:32634'/],
    ['nowhere', /georeference must be a transform/],
  ]) {
    const other = await place(name);
    await fails(() => check({ image: [here, other] }), 'invalid-argument', pattern);
    await fails(() => check({ image: here, mask: other }), 'invalid-argument', pattern);
    const make = (options) => new TileDataset([{ image: here, mask: other }], [whole(here)], options);
    assert.equal(make({ checkGeoreferencing: false }).length, 1);
    if (/half|nowhere/.test(name)) assert.equal(make().length, 1);
    else await fails(make, 'invalid-argument', pattern);
  }
});

test("a dataset asks geotiff.js for its bands alone, and gets the whole read's values", async (t) => {
  const several = cases.filter((item) => !item.refusal && item.dims[0] >= 3);
  assert.ok(several.length >= 20 && several.some(({ name }) => name.includes('sparse')));
  for (const library of [geotiff2, geotiff3]) {
    for (const item of several.filter(({ name }) => library === geotiff3 || !/^zstd|sparse/.test(name))) {
      const image = await open(item, library);
      const raster = rasterFromGeoTiff(image, item.options);
      const all = rasterFromTensor(await raster.read(whole(raster)));
      const reads = t.mock.method(image, 'readRasters');
      const tileOf = (source) => new TileDataset([{ image: source }], [whole(raster)], { bands: [2, 0, 2] }).get(0);
      equal((await tileOf(raster)).image.data, (await tileOf(all)).image.data, item.name);
      // Red, green and blue are each made of all three stored bands.
      if (/jpeg/.test(item.name)) continue;
      for (const call of reads.mock.calls) assert.deepEqual(call.arguments[0].samples.toSorted(), [0, 2], item.name);
    }
  }
});
