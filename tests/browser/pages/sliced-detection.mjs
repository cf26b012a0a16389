import { init } from 'tensorprep';
import { detectInSlices } from '../../../examples/sliced-detection.mjs';
import { sortedRecords } from '../../support/box-cases.mjs';
import { equal, fixture, same, unpack } from '../../support/check.mjs';
import { detectPatches, patchedPhoto } from '../../support/example-cases.mjs';

await init();

async function photoFile() {
  const { data, width, height } = patchedPhoto();
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d').putImageData(new ImageData(data, width, height), 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

export const tests = {
  async "a 12 MP file is decoded once, and its 48 slices give SAHI's boxes"() {
    const twin = (await fixture('examples')).find(({ name }) => name === 'detect_in_slices');
    const [file, decode] = [await photoFile(), globalThis.createImageBitmap];
    const calls = { decodes: 0, slices: 0 };
    globalThis.createImageBitmap = (source, ...rest) => {
      if (source instanceof Blob) calls.decodes++;
      return decode(source, ...rest);
    };
    try {
      const found = await detectInSlices(file, (slice) => (calls.slices++, detectPatches(slice)));
      equal(sortedRecords(found), unpack(twin.records));
    } finally {
      globalThis.createImageBitmap = decode;
    }
    same(calls, { decodes: 1, slices: 48 });
  },
};
