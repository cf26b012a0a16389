// A raster's own nodata, in resampling, tiles and fits, against `make_nodata.py`.
import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { fromArrayBuffer } from 'geotiff';
import { Scaler, TileDataset, init, rasterFromGeoTiff, rasterFromTensor, resampleRaster } from 'tensorprep';
import { close, equal, fails, fixture, unpack } from '../support/check.mjs';
import { skewed } from '../support/seeded.mjs';

await init();

const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });
const row = (data, nodata) => ({ ...rasterFromTensor({ data, dims: [1, data.length] }), nodata });

/** All of a raster, with NaN where it is missing. */
async function masked(image, options) {
  return (await new TileDataset([{ image }], [whole([image].flat()[0])], { imageValue: NaN, ...options }).get(0)).image
    .data;
}

for (const item of await fixture('nodata')) {
  test(`${item.type} with a nodata of ${item.nodata} is masked, resampled and fitted as in Python`, async () => {
    const raster = rasterFromGeoTiff(await (await fromArrayBuffer(unpack(item.file, Uint8Array).buffer)).getImage());
    assert.equal(raster.nodata, item.nodata === null ? undefined : Number(item.nodata));
    equal(await masked(raster), unpack(item.values));
    close(await masked(resampleRaster(raster, { width: 12, height: 10 })), unpack(item.resampled), 1e-4);
    for (const options of [{}, { axes: [0, 2, 3] }, { nodata: NaN, fill: 0 }, { nodata: -1 }]) {
      const { dims, count, mean, variance } = (await new Scaler(options).fit(raster)).toJSON().state;
      equal([...dims, ...count], [1, 2, 1, 1, ...item.count]);
      close([...mean, ...variance], [...item.mean, ...item.variance], 1e-9);
    }
  });
}

test('each raster of a scene has its own nodata, and an option takes its place', async () => {
  const image = [row(Int16Array.of(0, -9999), -9999), row(Int16Array.of(0, -9999), 0)];
  equal(await masked(image), [0, NaN, NaN, -9999]);
  equal(await masked(image, { nodata: 0 }), [NaN, -9999, NaN, -9999]);
  equal(await masked(resampleRaster(image[0], { width: 2, height: 1 }, { nodata: 0 })), [NaN, -9999]);
  await fails(() => masked(row(Int16Array.of(0), '0')), 'invalid-argument', /image\.nodata must be a number/);
});

test('a mean that happens to equal nodata is not missing', async () => {
  close(await masked(resampleRaster(row(Int8Array.of(-4, 4), 0), { width: 1, height: 1 })), [0], 1e-30);
});

test('the fit of a raster counts each pixel once, at full precision', async () => {
  const tensor = skewed(1, 'uint8', 2, 1030, 1100);
  const raster = rasterFromTensor({
    dims: tensor.dims,
    data: Uint32Array.from(tensor.data, (level) => 2 ** 31 + level),
  });
  const onProgress = mock.fn();
  const { count, mean } = (await new Scaler().fit(raster, { onProgress })).toJSON().state;
  const area = 1030 * 1100;
  const means = [0, 1].map(
    (band) => tensor.data.subarray(band * area, (band + 1) * area).reduce((a, b) => a + b) / area,
  );
  close([...count, ...mean.map((value) => value - 2 ** 31)], [area, area, ...means], 1e-4);
  assert.deepEqual(onProgress.mock.calls.at(-1).arguments, [4, 4]);
});

test("a scaler passes its raster's nodata through, and forgets it in the next fit", async () => {
  const [first, second] = [row(Int16Array.of(10, 0, 30), 0), row(Int16Array.of(0, -9999, 4), -9999)];
  const scaler = await new Scaler({ normtype: 'minmax' }).fit(first);
  close(Scaler.fromJSON(scaler.toJSON()).transform({ data: Int16Array.of(20, 0), dims: [1, 1, 2] }).data, [0.5, 0], 0);
  assert.deepEqual((await scaler.fit(second)).stateDict(), { min: [[[[0]]]], max: [[[[4]]]] });
  const other = await new Scaler({ normtype: 'minmax' }).fit(row(Int16Array.of(9), -9999));
  assert.deepEqual(scaler.merge(other).stateDict().max, [[[[9]]]]);
});

test('a fit of several rasters leaves out the nodata of each, and no other', async () => {
  const rasters = [row(Int16Array.of(0, 6), 0), row(Int16Array.of(-9999, 0), -9999), row(Int16Array.of(0))];
  const { options, state } = (await new Scaler().fit(rasters)).toJSON();
  assert.deepEqual([options.nodata, state.count, state.mean], ['NaN', [3], [2]]);
  assert.equal((await new Scaler().fit([rasters[1], rasters[1]])).toJSON().options.nodata, -9999);
});

test('a fit refuses axes that keep rows or columns, and a read of another size', async () => {
  const raster = row(Uint8Array.of(1, 2));
  await fails(() => new Scaler({ axes: [1, 2] }).fit(raster), 'invalid-argument', /axes must have 2 and 3/);
  const short = { ...raster, read: () => raster.read({ x: 0, y: 0, width: 1, height: 1 }) };
  await fails(() => new Scaler().fit(short), 'invalid-argument', /raster\.read\(\)\.dims must be \[1, 1, 2\]/);
});
