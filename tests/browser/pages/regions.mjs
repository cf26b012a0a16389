import { Preprocessor, init } from 'tensorprep';
import { equal, same } from '../../support/check.mjs';
import { countFileReads } from '../../support/elements.mjs';
import { noiseFrame } from '../../support/frames.mjs';
import { MIXED_REGIONS } from '../../support/map-cases.mjs';

await init();
const prep = new Preprocessor({ resize: { width: 19, height: 17 } });

/** All at once, and each alone, since that changes which part of a frame is copied. */
async function checkRegions(source, rgb, what) {
  for (const regions of [MIXED_REGIONS, ...MIXED_REGIONS.map((region) => [region]), []]) {
    equal((await prep.runRegions(source, regions)).data, (await prep.runRegions(rgb, regions)).data, what);
  }
}

export const tests = {
  async "a frame's regions are those of its pixels"() {
    for (const format of ['I420', 'NV12', 'RGBA']) {
      const { frame, rgb } = noiseFrame(format, 64, 48);
      await checkRegions(frame, rgb, format).finally(() => frame.close());
    }
  },

  async 'so are those of a canvas and a file, which is read once'() {
    const { frame, rgba } = noiseFrame('RGBX', 64, 48);
    frame.close();
    const canvas = new OffscreenCanvas(64, 48);
    canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(rgba.data), 64), 0, 0);
    const file = await canvas.convertToBlob();
    await checkRegions(canvas, rgba, 'a canvas');
    await checkRegions(file, rgba, 'a file');
    same(await countFileReads(() => prep.runRegions(file, MIXED_REGIONS)), 1, 'the number of reads');
  },
};
