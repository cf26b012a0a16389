import { Preprocessor, init, presets, toImageData } from 'tensorprep';
import { equal, fails } from '../../support/check.mjs';
import { noisePixels } from '../../support/seeded.mjs';

await init();
const sources = [noisePixels(1, 90, 70, 4), noisePixels(2, 90, 70, 4)];
const opaque = ({ data }) => data.map((level, i) => (i % 4 === 3 ? 255 : level));

export const tests = {
  async 'toImageData undoes layout, colour, element type and normalisation'() {
    const { normalize } = presets.clip;
    for (const spec of [
      {},
      { normalize, color: 'bgr' },
      { normalize, layout: 'nhwc', dtype: 'float16' },
      { dtype: 'uint8' },
    ]) {
      const batch = await new Preprocessor(spec).runBatch(sources);
      for (const index of [0, 1]) equal(toImageData(batch, spec, { index }).data, opaque(sources[index]));
      await fails(() => toImageData(batch, spec, { index: 2 }), 'invalid-argument', /index .* 0 to 1, but is 2/);
    }
    const gray = { data: Float32Array.of(-5, 7.4, 300), dims: [1, 1, 3] };
    equal(toImageData(gray).data, [0, 0, 0, 255, 7, 7, 7, 255, 255, 255, 255, 255]);
    await fails(() => toImageData({ ...gray, dims: [3] }), 'invalid-argument', /\[3\]/);
  },
};
