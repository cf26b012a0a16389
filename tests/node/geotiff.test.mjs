import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GeoTIFF, fromArrayBuffer } from 'geotiff';
import { DataLoader, TileDataset, gridWindows, init, rasterFromGeoTiff } from 'tensorprep';
import { digest, fails, fixture, fixtureBytes } from '../support/check.mjs';

await init();

const cases = (await fixture('tiles')).filter(({ kind }) => kind === 'geotiff');
assert.equal(cases.length, 24);

const open = async (bytes) => (await fromArrayBuffer(bytes.buffer)).getImage();
const rect = ([x, y, width, height]) => ({ x, y, width, height });

for (const { file, writer, type, dims, reads, tile } of cases) {
  test(`${file} from ${writer} gives the windows that rasterio reads`, async () => {
    const image = rasterFromGeoTiff(await open(await fixtureBytes(`geotiff/${file}`)));
    assert.deepEqual([image.bands, image.height, image.width], dims);
    for (const read of reads) {
      const pixels = await image.read(rect(read));
      assert.deepEqual([pixels.type, pixels.dims], [type, [dims[0], read[3], read[2]]]);
      assert.equal(await digest(pixels.data), read[4]);
    }
    const sample = await new TileDataset([{ image }], [rect(tile)]).get(0);
    assert.equal(await digest(sample.image.data), tile[4]);
  });
}

const TILED = 'geotiff/uint8-12-tiled-deflate-pixel.tif';

test('a read fetches only the blocks under its window', async () => {
  const { buffer } = await fixtureBytes(TILED);
  const offsets = [];
  const fetch = async (slices) =>
    slices.map(({ offset, length }) => (offsets.push(offset), buffer.slice(offset, offset + length)));
  const image = await (await GeoTIFF.fromSource({ fetch })).getImage();
  const blocks = [...(await image.fileDirectory.loadValue('TileOffsets'))];
  offsets.length = 0;
  await rasterFromGeoTiff(image).read(rect([17, 17, 3, 3]));
  assert.deepEqual(offsets, [blocks[4]]);
});

test('a grid over a striped file decodes each strip once, even with overlap and prefetch', async (t) => {
  const striped = cases.filter(({ file }) => file.includes('strip'));
  assert.ok(striped.length >= 4);
  for (const { file } of striped) {
    const tiff = await open(await fixtureBytes(`geotiff/${file}`));
    const [image, decode] = [rasterFromGeoTiff(tiff), t.mock.method(tiff, 'getTileOrStrip')];
    const windows = gridWindows(image, { size: 8, stride: 6 });
    const tiles = [];
    for await (const batch of new DataLoader(new TileDataset([{ image }], windows))) tiles.push(batch.image.data);
    const blocks = decode.mock.calls.map((call) => String(call.arguments.slice(0, 3)));
    assert.deepEqual(blocks, [...new Set(blocks)], file);
    for (const [index, window] of windows.entries()) {
      const alone = await new TileDataset([{ image: rasterFromGeoTiff(tiff) }], [window]).get(0);
      assert.deepEqual(tiles[index], alone.image.data, file);
    }
  }
});

test('a raster keeps no strip that its last window did not touch, nor one that failed', async (t) => {
  const tiff = await open(await fixtureBytes(`geotiff/${cases.find(({ file }) => file.includes('strip')).file}`));
  const [image, decode] = [rasterFromGeoTiff(tiff), t.mock.method(tiff, 'getTileOrStrip')];
  decode.mock.mockImplementationOnce(async () => assert.fail('offline'));
  await fails(() => image.read(rect([0, 0, 1, 1])), 'decode', /offline/);
  for (const y of [0, 0, image.height - 1, 0]) await image.read(rect([0, y, 1, 1]));
  const firstStrips = decode.mock.calls.filter(({ arguments: [, y, sample] }) => y === 0 && sample === 0);
  assert.equal(firstStrips.length, 3);
});

test("a damaged block reaches the loop as 'decode', after the tiles before it", async () => {
  const bytes = await fixtureBytes(TILED);
  const blocks = await (await open(bytes)).fileDirectory.loadValue('TileOffsets');
  const image = rasterFromGeoTiff(await open(bytes.fill(255, blocks[2])));
  const loader = new DataLoader(new TileDataset([{ image }], gridWindows(image, { size: 16, edge: 'pad' })));
  const seen = [];
  const loop = async () => {
    for await (const { window } of loader) seen.push(window[0].x);
  };
  const error = await fails(loop, 'decode', /^the GeoTIFF could not be read for 3x16 at \(32, 0\)/);
  assert.ok(error.cause);
  assert.deepEqual(seen, [0, 16]);
});

test('a file in the place of its image, a read outside it, and bands of several types are refused', async () => {
  const tiff = await fromArrayBuffer((await fixtureBytes(TILED)).buffer);
  await fails(() => rasterFromGeoTiff(tiff), 'invalid-argument', /getImage\(\)/);
  const image = await tiff.getImage();
  const raster = rasterFromGeoTiff(image);
  await fails(() => raster.read(rect([30, 0, 6, 1])), 'invalid-argument', /^window must lie inside the 35x21 raster/);
  image.readRasters = async () => [Uint8Array.of(1), Int8Array.of(1)];
  await fails(() => raster.read(rect([0, 0, 1, 1])), 'unsupported', /^band 1 must read as/);
});
