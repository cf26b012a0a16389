import { Preprocessor, init, maskToImageData, presets, toImageData } from 'tensorprep';
import { close, equal, fails } from '../../support/check.mjs';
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

  async 'maskToImageData gives a picture that a canvas blends, and transparent pixels for an empty mask'() {
    const context = new OffscreenCanvas(3, 1).getContext('2d');
    context.fillStyle = 'rgb(0 0 255)';
    context.fillRect(0, 0, 3, 1);
    const image = maskToImageData({ data: Float32Array.of(0, 0.2, 1), dims: [1, 1, 3] }, { color: [255, 0, 0] });
    context.drawImage(await createImageBitmap(image), 0, 0);
    close(context.getImageData(0, 0, 3, 1).data, [0, 0, 255, 255, 51, 0, 204, 255, 255, 0, 0, 255], 1);
    equal(maskToImageData({ data: new Uint8Array(), dims: [0, 2] }).data, new Uint8Array(8));
  },
};
