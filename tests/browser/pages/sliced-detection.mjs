import { init } from 'tensorprep';
import { detectInSlices } from '../../../examples/sliced-detection.mjs';
import { sortedRecords } from '../../support/box-cases.mjs';
import { equal, fixture, same, unpack } from '../../support/check.mjs';
import { countFileReads } from '../../support/elements.mjs';
import { detectPatches, patchedPhoto } from '../../support/example-cases.mjs';

await init();

async function photoFile() {
  const { data, width, height } = patchedPhoto();
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d').putImageData(new ImageData(data, width, height), 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

export const tests = {
  async "a 12 MP file is read once, and its 48 slices give SAHI's boxes"() {
    const twin = (await fixture('examples')).find(({ name }) => name === 'detect_in_slices');
    const [file, calls] = [await photoFile(), { slices: 0 }];
    calls.reads = await countFileReads(async () => {
      const found = await detectInSlices(file, (slice) => (calls.slices++, detectPatches(slice)));
      equal(sortedRecords(found), unpack(twin.records));
    });
    same(calls, { slices: 48, reads: 1 });
  },
};
