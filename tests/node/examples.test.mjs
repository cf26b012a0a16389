// Three programs of `examples/` against their Python twins in `make_examples.py`.
import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { fromArrayBuffer } from 'geotiff';
import { init, rasterFromGeoTiff } from 'tensorprep';
import { augmentedLoader } from '../../examples/augmented-loader.mjs';
import { segmentScene } from '../../examples/satellite-segmentation.mjs';
import { detectInSlices } from '../../examples/sliced-detection.mjs';
import { sortedRecords } from '../support/box-cases.mjs';
import { close, digest, equal, fixture, fixtureBytes, unpack } from '../support/check.mjs';
import { detectPatches, labelledSamples, patchedPhoto, segmenter } from '../support/example-cases.mjs';

await init();

const twins = Object.fromEntries((await fixture('examples')).map((twin) => [twin.name, twin]));

test('bands at 10 m and 20 m become the georeferenced map that rasterio, NumPy and torch make', async () => {
  const files = { fine: await fixtureBytes('scene-10m.tif'), coarse: await fixtureBytes('scene-20m.tif') };
  const open = async (buffer) => (await fromArrayBuffer(buffer)).getImage();
  const images = { fine: await open(files.fine.buffer), coarse: await open(files.coarse.buffer) };
  const map = rasterFromGeoTiff(await open(await segmentScene(images, segmenter, { size: 64, stride: 48 })));
  const { type, dims, data } = await map.read({ x: 0, y: 0, width: map.width, height: map.height });
  const expected = twins.segment_scene;
  assert.deepEqual([type, dims, await digest(data)], ['uint8', expected.dims, expected.digest]);
  assert.deepEqual(map.georeference, expected.georeference);
});

test("a 12 MP photo in 48 slices gives SAHI's boxes", async () => {
  const detect = mock.fn(detectPatches);
  equal(sortedRecords(await detectInSlices(patchedPhoto(), detect)), unpack(twins.detect_in_slices.records));
  assert.equal(detect.mock.callCount(), 48);
});

test("an augmented loader gives torchvision's batches, which differ by epoch and repeat by seed", async () => {
  const epochOf = async (loader) => {
    const batches = [];
    for await (const { images, masks, targets } of loader) {
      batches.push({ digests: [await digest(images.data), await digest(masks.data)], targets });
    }
    return batches;
  };
  const options = { side: 24, batchSize: 3, seed: 11 };
  const loader = augmentedLoader(labelledSamples, options);
  const epochs = [await epochOf(loader), await epochOf(loader)];
  twins.augmented_loader.epochs.forEach((batches, epoch) => {
    const digests = epochs[epoch].map((batch) => batch.digests);
    assert.deepEqual(
      digests,
      batches.map(({ images, masks }) => [images, masks]),
    );
    const targets = epochs[epoch].flatMap((batch) => batch.targets);
    batches
      .flatMap((batch) => batch.boxes)
      .forEach((boxes, sample) => {
        close(targets[sample].boxes, boxes, 1e-4);
        assert.equal(4 * targets[sample].labels.length, boxes.length);
      });
  });
  assert.notDeepEqual(epochs[0], epochs[1]);
  assert.deepEqual(await epochOf(augmentedLoader(labelledSamples, options)), epochs[0]);
  assert.notDeepEqual(await epochOf(augmentedLoader(labelledSamples, { ...options, seed: 12 })), epochs[0]);
});
